-- A cursor reads a result piece by piece, as it stood when the cursor was declared.
define stream Orders (id int, amount double);
insert into Orders values (1, 10), (2, 250), (3, 30), (4, 400);

declare old cursor for select id from Orders;
declare large cursor for subscribe Orders where amount > 100;
insert into Orders values (5, 500), (6, 60), (7, 700);

fetch 2 from old;
--| id
--| 1
--| 2
move old;
fetch all from old;
--| id
--| 4
fetch old;
--| id

-- A subscription has only the rows that came after it. Fetch takes those that are there.
fetch 100 from large;
--| id | amount
--| 5  | 500
--| 7  | 700

-- With none there it waits, here until the timeout.
set statement_timeout = '10 ms';
fetch large;
--! statement timeout
reset statement_timeout;

close large;
fetch large;
--! does not exist

-- A transaction ends its cursors, unless they are declared with hold.
begin;
declare brief cursor for select 1 as one;
declare kept cursor with hold for select 2 as two;
commit;
fetch brief;
--! does not exist
fetch kept;
--| two
--| 2
