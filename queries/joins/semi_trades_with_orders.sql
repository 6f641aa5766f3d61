-- A trade may arrive before its order. It waits, and comes out once, with the order.
define stream Trades (order_id long, qty int);
define stream Orders (id long, limit_price double);

from Trades as t left semi join Orders as o on t.order_id == o.id with (match = 'last', ttl = 1 min)
select order_id, qty, limit_price insert into Fills;

insert into Trades values (1, 10), (2, 20), (null, 30);
insert into Orders values (1, 9.5), (1, 9.75);
insert into Trades values (1, 40);
advance clock by 1 min;
select * from Fills;
--| order_id | qty | limit_price
--| 1        | 10  | 9.5
--| 1        | 40  | 9.75

select reason, data->>'qty' as qty from freshet.rejected;
--| reason    | qty
--| null key  | 30
--| unmatched | 20
