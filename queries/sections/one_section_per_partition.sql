-- In a partition each key has its own section, and its own ticks from its first row on.
define stream Meters (site string, meter int, kw double);
partition with (site of Meters) begin
  from Meters cross section by meter trigger every 10 sec
  select section_time() as at, first(site) as site, sum(kw) as load insert into Out;
end;

insert into Meters values ('north', 1, 5), ('north', 2, 7);
advance clock by 3 sec;
insert into Meters values ('south', 1, 1), ('north', 1, 6);
advance clock by 1 min;

select * from Out;
--| at                  | site  | load
--| 2020-01-01 00:00:10 | north | 13
--| 2020-01-01 00:00:13 | south | 1
