-- In an outer join, `side is null` tells whether that side has no row.
-- Rows are from Siddhi 5.1.
define stream Bookings (seat int);
define stream Boarded (seat int);
from Boarded as b unidirectional left outer join Bookings#window.length(10) as r on b.seat == r.seat
select b.seat, r is null as stowaway insert into Checked;

insert into Bookings values (14);
insert into Boarded values (14), (15);
select * from Checked;
--| seat | stowaway
--| 14   | false
--| 15   | true
