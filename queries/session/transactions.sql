-- Drivers wrap their work in transactions. Freshet accepts them, but every
-- statement takes effect at once, and a rollback says so when it comes too late.
define stream Readings (sensor string, value double);

begin;
select count(*) from Readings;
--| count
--| 0
rollback;

begin;
insert into Readings values ('a', 1.5);
savepoint before_b;
rollback to before_b;
insert into Readings values ('b', 2.5);
rollback to before_b;
--! cannot undo a write
rollback;
--! cannot undo a write

select * from Readings;
--| sensor | value
--| a      | 1.5
--| b      | 2.5

-- An error does not spoil the rest of a transaction.
begin read only;
insert into Readings values ('c', 3.5);
--! read-only transaction
show transaction_read_only;
--| transaction_read_only
--| on
commit;

savepoint outside;
--! only in a transaction
