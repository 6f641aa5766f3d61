

   -- Keywords go to lower case, and names keep theirs.
@App:name( 'Demo' )
@source(type='file',idle.Period=1 MIN,@map(type=CSV)) DEFINE  STREAM Trades(ts TIMESTAMP,Sym STRING,price DOUBLE,xs INT [ ]);



define stream Quotes (
    ts timestamp,   -- of the exchange
    /* both in cents */
    bid long, ask long);   select 1;
--| ?column?
--|   1
define function half ( x double ) return double {
    x / 2
};
FROM Trades [ price>-1 AND Sym!="A" ] # window . time ( 5 SEC ) SELECT Sym , avg ( price ) AS Mean INSERT INTO Out ;
from Ordered as t asof join Quotes#reorder:bounded(ts,500 ms) as q on t.sym==q.sym and t.venue==q.venue time ts with (sort_by_time=true) select t.ts,t.sym,price,size,round(price-(bid+ask)/2,3) as cost,math:abs(-price) as magnitude,[1,2][0] as one insert into Costs;
from every (a = Trades[price > 100] -> b = Trades[price > a.price and Sym == a.Sym] <2 : 5>) -> not Quotes[bid > b[last].price] for 1 sec within 1 min select a.Sym insert into Runs;
partition with (Sym of Trades) begin from Trades select Sym insert into #Inner;

-- The second query.
@info(name='q') from #Inner insert into Seen; end;
insert into Trades values ('2020-01-01 09:30:00','ACME',101.25,array[1]),('2020-01-01 09:30:01','BOLT',- 7.5,null);
WITH recent AS (SELECT Sym, count ( * ) AS n, max(price) :: numeric (10,2) AS top FROM Trades WHERE ts > now() - INTERVAL '1 hour' GROUP BY 1)
SELECT r.*, CASE WHEN n > 1000 THEN 'busy, with more than a thousand' WHEN n > 100 THEN 'active, with more than a hundred' ELSE 'quiet' END AS kind FROM recent r LEFT OUTER JOIN Symbols s USING (Sym) WHERE - - n IS DISTINCT FROM 0 ORDER BY n DESC;
SELEC   'a statement that does not parse stays' ;  --! syntax error
