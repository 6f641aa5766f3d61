-- Equal keys of different streams share a copy, whatever their types. A null key is listed.
define stream A (id int);
define stream B (id long);
@info(name = 'byId')
partition with (id of A, id of B) begin
  @info(name = 'pairs') from every a=A -> b=B within 1 min select a.id insert into #Pairs;
  from #Pairs select id, count() as n insert into Out;
end;

insert into A values (1), (2), (null), (2);
insert into B values (2), (3);
select * from Out;
--| id | n
--| 2  | 1
--| 2  | 2
select query, stream, reason from freshet.rejected;
--| query | stream | reason
--| byId  | A      | null key

from #Pairs insert into Leak;
--! private to a partition
drop query pairs;
--! drop partition byId
drop partition byId;
select count(*) as n from freshet.queries;
--| n
--| 0
