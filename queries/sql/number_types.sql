-- nullif of a whole number and a fraction gives a fraction, so x / nullif(n, 0.0) keeps its decimals.
create table Tests (passed int, total int);
insert into Tests values (3, 4), (0, 0);

select passed / nullif(total, 0) as whole from Tests order by total;
--| whole
--| NULL
--| 0

select passed / nullif(total, 0.0) as rate from Tests order by total;
--| rate
--| NULL
--| 0.75

-- The sum of bigints "divides like a numeric" (sql.md), however it reaches the division.
create table Ads (campaign text, clicks int, views bigint);
insert into Ads values ('spring', 3, 40), ('spring', 4, 60), ('autumn', 1, 8), ('idle', 0, 0);

select sum(clicks) / sum(views) as rate from Ads where campaign = 'autumn';
--| rate
--| 0.125

select campaign, sum(clicks) / nullif(sum(views), 0) as rate from Ads group by campaign order by campaign;
--| campaign | rate
--| autumn   | 0.125
--| idle     | NULL
--| spring   | 0.07

select campaign, sum(clicks) / case when sum(views) = 0 then null else sum(views) end as rate
from Ads group by campaign order by campaign;
--| campaign | rate
--| autumn   | 0.125
--| idle     | NULL
--| spring   | 0.07

select total / 16 as share from (select 4 as total union all select sum(views) from Ads) q order by 1;
--| share
--| 0.25
--| 6.75
