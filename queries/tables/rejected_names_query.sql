-- A row whose primary key is taken is rejected in the name of the query that brought it.
define stream Early (id int);
define stream Late (id int);
@PrimaryKey('id') define table Seen (id int);
@info(name = 'early') from Early insert into Seen;
@info(name = 'late') from Late insert into Seen;

insert into Early values (1);
insert into Late values (1), (2);
insert into Early values (2);

select query, stream, reason, data->>'id' as id from freshet.rejected;
--| query | stream | reason        | id
--| late  | Late   | duplicate key | 1
--| early | Early  | duplicate key | 2
