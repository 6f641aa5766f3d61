-- A subscription gives a view's rows, and then the net change of each statement.
define stream Votes (choice string);
create materialized view Tally as select choice, count(*) as n from Votes group by choice;
insert into Votes values ('tea'), ('tea');

declare feed cursor for subscribe Tally;
fetch 100 from feed;
--| choice | n | diff
--| tea    | 2 | 1

insert into Votes values ('tea'), ('milk'), ('tea');
fetch 100 from feed;
--~ choice | n | diff
--~ tea    | 2 | -1
--~ tea    | 4 | 1
--~ milk   | 1 | 1
