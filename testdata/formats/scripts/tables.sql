-- Tables with each kind of index, written by queries and by SQL.
define table Plain (n long, note string, tags string[], doc object);
@PrimaryKey('sym', 'flag') @Index('total') define table Totals (sym string, flag bool, total long);
@PrimaryKey('qty') define table Firsts (qty int, n long);
create table Venues (venue string primary key, fee double not null default 0.5, opened date, closes time, pause interval, small real);
insert into Venues values ('north', 0.1, '2020-02-29', '17:30', '90 minutes', 1.5), ('south', 0.2, null, null, null, null);
create table Copied as select venue, fee * 2 as fee from Venues;

from Trades select n, note, tags, doc insert into Plain;
from Quotes[lots > 6] select lots delete Plain on Plain.n % 9 == lots;
from Trades select sym, flag, qty::long as total update or insert into Totals set Totals.total = Totals.total + total on Totals.sym == sym and Totals.flag == flag;
from Trades select qty, n insert into Firsts;
from Trades#window.length(9) select n delete Firsts for expired events on Firsts.n == n;
from Quotes select venue, bid update Venues set Venues.fee = Venues.fee + bid on Venues.venue == venue;
from Quotes[(Totals.sym == symbol and Totals.total > lots * 6) in Totals] select bid insert into Covered;
from Trades[qty + 1 in Firsts]#window.length(3) select sum(n) as total insert into Known;
from Quotes join Totals on total between lots * 4 and lots * 6 select lots, sym, total insert into InRange;
from Quotes#window.length(3) as q left outer join Venues as v on q.venue == v.venue select q.venue, sum(fee) as fees insert into Fees;
from Trades as t join Plain as p on t.note == p.note and p.n > t.n - 9 select t.n as x, p.n as y insert into ByIndex;
{{define "logged"}}
insert into Venues (venue) values ('west'), ('gone');
update Venues set small = 2.5, opened = '2024-01-01' where venue = 'south';
delete from Venues where venue = 'gone';
insert into Venues (venue, fee) values ('north', 9) on conflict (venue) do update set fee = Venues.fee + 1000;
truncate Copied;
insert into Copied select venue, fee from Venues;
update Totals set Totals.total = 1 on Totals.sym == 'A';
{{end}}
{{define "continued"}}
insert into Venues (venue) values ('far');
insert into Venues (venue) values ('west');
--! duplicate key
{{end}}
