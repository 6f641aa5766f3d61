-- A unique column refuses a second equal value, allows many nulls, and can be the target of on conflict.
create table Users (id int primary key, email text unique, logins int default 0);
insert into Users (id, email) values (1, 'a@example.com'), (2, null), (3, null);

insert into Users (id, email) values (4, 'a@example.com');
--!

insert into Users (id, email) values (5, 'a@example.com') on conflict (email) do update set logins = Users.logins + 1;
select * from Users order by id;
--| id | email         | logins
--| 1  | a@example.com | 1
--| 2  | NULL          | 0
--| 3  | NULL          | 0

-- A check constraint refuses a statement that would make it false. Null passes.
create table Limits (sym text primary key, low int check (low >= 0), high int, constraint ordered check (low <= high));
insert into Limits values ('A', 1, 5), ('B', null, 3);

insert into Limits values ('C', 1, 2), ('D', -1, 2);
--!

update Limits set high = 0;
--!

select * from Limits order by sym;
--| sym | low  | high
--| A   | 1    | 5
--| B   | NULL | 3

-- Intervals that are equal are one value, for distinct and for a key as for = and group by.
create table Plans (period interval);
insert into Plans values ('1 day'), ('24 hours'), ('1 month'), ('30 days');

select count(*) as n from (select period from Plans group by period) q;
--| n
--| 2

select count(distinct period) as n from Plans;
--| n
--| 2

create table Rates (period interval primary key);
insert into Rates values ('1 day');
insert into Rates values ('24 hours') on conflict do nothing;
select count(*) as n from Rates;
--| n
--| 1

-- Without a target, do nothing is for every key, also among the rows of the statement.
insert into Users (id, email) values (6, 'b@example.com'), (7, 'b@example.com'), (7, null), (8, null), (1, 'c@example.com')
on conflict do nothing returning id, email;
--| id | email
--| 6  | b@example.com
--| 7  | NULL
--| 8  | NULL

insert into Users (id, email) values (9, 'b@example.com') on conflict on constraint users_email_key do update set logins = 9 returning id;
--| id
--| 6

update Users set email = 'same' where email is null;
--! duplicate key

insert into Users (id) values (1) on conflict (logins) do nothing;
--! on conflict needs

select conname, contype, pg_get_constraintdef(oid) as definition from pg_constraint where conrelid = 'Limits'::regclass order by contype, conname;
--| conname          | contype | definition
--| Limits_low_check | c       | CHECK ((low >= 0))
--| ordered          | c       | CHECK ((low <= high))
--| Limits_pkey      | p       | PRIMARY KEY (sym)

-- A streaming query's rows are rejected one by one.
create table Bids (id int primary key, tag text unique, price int check (100 / price > 0));
define stream NewBids (id int, tag string, price int);
from NewBids select * insert into Bids;
insert into NewBids values (1, 'a', 5), (2, 'a', 5), (3, 'b', -5), (4, 'c', 0), (5, null, null);
select id from Bids;
--| id
--| 1
--| 5

select reason from freshet.rejected;
--| reason
--| duplicate key
--| failed
--| failed
