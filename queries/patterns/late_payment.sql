-- An order that is not paid within an hour. The attempts wait in an index by order id.
define stream Orders (id int, amount double);
define stream Payments (orderId long);
@info(name = 'unpaid')
from every o=Orders -> not Payments[orderId == o.id] for 1 hour select o.id, o.amount insert into Unpaid;

insert into Orders values (1, 10.0), (2, 20.0), (null, 30.0);
insert into Payments values (1), (null);
select detail, waiting_rows, waiting_for from freshet.operators where operator = 'pattern';
--| detail                                                         | waiting_rows | waiting_for
--| o=Orders -> not Payments (indexed by orderId)                  | 2            | no Payments

advance clock by 1 hour;
select * from Unpaid;
--| id   | amount
--| 2    | 20
--| NULL | 30
