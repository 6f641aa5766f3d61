-- The equi, lookup, left semi and snapshot joins, alone and in a partition.
from Trades select n, sym, qty::long as moment, note, tags, price insert into Orders;
from Quotes select symbol, lots as moment, quoted, bid, venue insert into Fills;
{{range $name, $join := pairs
  "Equi" "equi join Fills as f on sym == symbol time moment"
  "EquiCollected" "equi join Fills as f on sym == symbol time moment with (garbage_size = 8, max_delayed_time = 3 ms, ttl = 4 sec)"
  "Lookup" "lookup join Fills as f on sym == symbol and o.moment == f.moment"
  "LookupByTime" "lookup join Fills as f on sym == symbol time moment with (is_inner_join = true, ttl = 2 sec)"
  "LookupAll" "lookup join Fills as f on sym == symbol and o.moment == f.moment with (match = 'all')"
  "Semi" "left semi join Fills as f on sym == symbol and o.moment == f.moment"
  "SemiLast" "left semi join Fills as f on o.moment == f.moment with (match = 'last', ttl = 1500 ms)"
  "Snapshot" "snapshot join Fills as f on sym == symbol"
  "SnapshotFull" "full snapshot join Fills as f on o.moment == f.moment with (ttl = 1500 ms)"
  "SnapshotAll" "snapshot join Fills as f on sym == symbol and o.moment == f.moment with (match = 'all')"
  "SnapshotLeft" "snapshot join Fills as f on o.moment == f.moment with (keep_left_duplicates = true, ttl = 2 sec)"}}
from Orders as o {{$join}} select n, note, tags, bid, venue insert into {{$name}};
partition with (sym of Orders, symbol of Fills) begin
  from Orders as o {{$join}} select n, bid insert into {{$name}}BySym;
end;
{{end}}
from Orders as a lookup join Orders[n % 4 == 0] as b on a.sym == b.sym select a.n as x, b.n as y, b.tags insert into SelfLookup;
from Orders as a snapshot join Orders as b on a.moment == b.moment select a.n as x, b.n as y insert into SelfSnapshot;
from Orders as o snapshot join Fills as f on sym == symbol select sym, sum(price) as a, sum(bid) as b group by sym insert into Aggregated;
@purge(idle.period = '900 ms') from Orders as o left semi join Fills as f on o.moment == f.moment select n, bid insert into Purged;
@PrimaryKey('symbol') define table Latest (symbol string, bid double);
from Quotes select symbol, bid update or insert into Latest on Latest.symbol == symbol;
from Orders lookup join Latest on sym == symbol select n, bid insert into FromTable;
from Quotes cross section Board by symbol;
from Orders lookup join Board on sym == symbol select n, venue insert into FromSection;
