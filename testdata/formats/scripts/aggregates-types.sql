-- The aggregates whose state depends on the type of their argument.
from Trades select ts, sym, qty, n, price::real as small, ts::date + qty as day, sent::time as moment, ts - sent as delay, flag, note, tags, doc,
  ifThenElse(n % 17 == 0, 'NaN'::double, ifThenElse(n % 13 == 0, 'Infinity'::double, price * pow(10.0, qty * 9 - 40))) as wild
insert into Typed;
{{range $name, $window := pairs "Running" "" "Sliding" "#window.length(5)" "Sorted" "#window.sort(5, qty)" "Tumbling" "#window.tumble(ts, 4 sec)"}}
from Typed{{$window}}
select sum(qty) as a, sum(n) as b, sum(small) as c, sum(wild) as d, avg(qty) as e, avg(wild) as f, stddev(wild) as g, max(wild) as h,
  median(qty) as i, median(wild) as j, min(small) as k, distinct_count(wild) as l
insert into {{$name}}Numbers;
from Typed{{$window}}
select max(ts) as a, min(day) as b, max(moment) as c, min(delay) as d, max(flag) as e, min(note) as f, max(tags) as g, first(tags) as h,
  last(doc) as i, arg_max(note, ts) as j, arg_min(doc, note) as k, mode(note) as l, distinct_count(tags) as m, top_k(note, 2) as o
insert into {{$name}}Others;
{{end}}
