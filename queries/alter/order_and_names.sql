-- An altered query keeps its place among the readers of its stream, also if it comes to use a later definition.
define stream S (n long);
@info(name = 'first') from S select 'first' as who insert into Out;
@info(name = 'second') from S select 'second' as who insert into Out;
create table Names (n bigint primary key, name text);
insert into Names values (1, 'one');

alter query first as from S join Names on S.n == Names.n select name as who insert into Out;
insert into S values (1);
select * from Out;
--| who
--| one
--| second

alter query first as @info(name = 'second') from S select 'x' as who insert into Out;
--! already exists
alter query third as from S select 'x' as who insert into Out;
--! does not exist
alter query first as from S select n as who insert into Out;
--! convert
alter query first as from Out select who insert into Out;
--! would come back

-- One query of a partition is altered by its name, and a suspended query stays so.
@info(name = 'by_n') partition with (n of S) begin
  @info(name = 'inner') from S select n, count() as seen insert into Seen;
end;
insert into S values (1);
alter partition by_n suspend;
insert into S values (1);
alter query `inner` as from S select n, 10 * count() as seen insert into Seen;
alter partition by_n resume;
select seen from Seen;
--| seen
--| 1
--| 20
