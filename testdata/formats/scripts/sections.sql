-- Each trigger of a cross-section, for groups, for keys and in a partition.
from Trades select (n + 2) / 5 * 1000 as moment, n, sym, qty, flag, note, tags, price insert into Ticks;
{{range $name, $clause := pairs
  "Batch" "trigger per batch"
  "Row" "trigger per row"
  "Clock" "trigger every 1300 ms"
  "Event" "time moment trigger every 2 sec with (event_time = true)"
  "Count" "time moment trigger key count 3"
  "Next" "time moment trigger key count 5 or next 3"
  "Wait" "time moment trigger key count 5 or wait 700 ms"
  "LastBatch" "time moment trigger key count 4 last batch only"
  "Updated" "trigger every 900 ms with (updated_context_groups_only = true)"
  "Where" "time moment trigger every 900 ms where qty > avg(qty) and moment > section_time() - 4 sec"}}
from Ticks cross section by qty {{$clause}} select section_time() as moment, sym, sum(n) as total, first(note) as note group by sym insert into {{$name}}Groups;
from Ticks cross section by qty {{$clause}} select n, tags, rank(price) as place order by n desc limit 2 insert into {{$name}}Keys;
partition with (flag of Ticks) begin
  from Ticks cross section by qty {{$clause}} select to_array(n) as members insert into {{$name}}ByFlag;
end;
{{end}}
from Trades cross section Latest by sym, qty;
from Trades cross section Named by note select max(n) as newest, min(n) as oldest insert into Ages;
@purge(idle.period = '1200 ms') from Trades cross section by qty select count() as held insert into Purged;
