-- Incremental aggregations, by event time and by arrival, with purges and readers.
define aggregation ByEvent from Trades[qty > 1] select sym, note, sum(qty) as total, avg(price) as mean group by sym aggregate by sent every sec ... year;
define aggregation ByArrival from Quotes select count() as quotes, max(bid) - min(bid) as spread aggregate every sec, min;
@purge(enable = 'true', @retentionPeriod(sec = '2 sec', min = 'all'))
define aggregation Purged from Trades select sym, flag, sum(n) as total group by sym, flag aggregate by sent every sec, min;
from Quotes join ByEvent on symbol == sym within '2024-03-04 **:**:**' per 'minutes' select lots, total, note insert into Joined;
