-- A flush releases all rows and moves the watermark to the highest time, so timers beyond it stay.
@watermark(column = 'ts', delay = '1 min') define stream S (ts long, k string);
partition with (k of S) begin
  from every a=S -> not S for 10 sec select a.k insert into Silent;
end;

insert into S values (15000, 'late'), (1000, 'early');
flush S;
select * from Silent;
--| k
--| early

insert into S values (14999, 'behind'), (15000, 'level');
select data ->> 'k' as k, reason from freshet.rejected;
--| k      | reason
--| behind | late
