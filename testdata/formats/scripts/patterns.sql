-- Each form of pattern and sequence, alone and in a partition.
{{range $name, $pattern := pairs
  "Once" "a=Trades[n == 3] -> b=Trades[n == 45] select a.note, a.tags, b.n"
  "Done" "a=Trades -> b=Trades select a.n as x, b.n as y"
  "Overlapping" "every a=Trades -> b=Trades[price > a.price + 15] select a.n as x, a.note, a.doc, b.n as y, eventTimestamp(a) as stamp"
  "Indexed" "every a=Trades -> b=Quotes[symbol == a.sym and lots == a.qty] within 3 sec select a.n, a.tags, b.bid"
  "Grouped" "every (a=Trades[qty > 5] -> b=Quotes[lots > 5] -> c=Trades[qty < 4]) select a.n as x, b.venue, c.n as y"
  "EveryInside" "a=Trades[n > 5] -> every b=Quotes[lots > 4] -> c=Trades[qty == b.lots] select a.n as x, b.bid, c.n as y"
  "Counted" "every a=Trades[qty > 3]<3:6> -> b=Quotes[lots > 6] select a[0].n as x, a[1].note, a[last].n as y, a[last - 1].n as z, b.bid"
  "CountedOpen" "every a=Quotes[lots > 6] -> b=Trades[qty > 2]<4:> -> c=Quotes[lots < 4] within 4 sec select a.bid, b[0].n as x, b[last].n as y"
  "CountedUpTo" "every a=Quotes[lots > 5] -> b=Trades<:3> -> c=Quotes[lots < 3] select a.bid, b[2].n as x, b is null as none"
  "Both" "every s=Trades[qty > 6] -> a=Trades[qty < 3] and b=Quotes[lots < 3] select s.n as x, a.n as y, b.venue"
  "BothFirst" "every (a=Trades[qty == 1] and b=Quotes[lots > 3]) select a.n, b.bid"
  "Either" "every s=Trades[qty > 4] -> a=Trades[qty == 1] or b=Quotes[lots == 1] select s.n as x, a.n as y, b.bid"
  "Absent" "every a=Trades -> not Quotes[lots == a.qty] for 1500 ms select a.n, a.note"
  "AbsentFirst" "every not Trades[qty == 2] for 900 ms -> b=Quotes[lots > 5] select b.bid"
  "AbsentAnd" "every a=Trades -> not Quotes[lots == a.qty] and b=Trades[qty == a.qty] select a.n as x, b.n as y"
  "AbsentForAnd" "every a=Trades -> not Quotes[lots == a.qty] for 1 sec and b=Trades[qty > 7] select a.n as x, b.n as y"
  "AbsentForOr" "every a=Trades -> not Quotes[lots == a.qty] for 1 sec or b=Trades[qty == a.qty] select a.n as x, b.n as y"
  "Sequence" "every a=Trades, b=Trades[n > a.n], c=Trades[qty > 2] select a.n as x, a.tags, b.note, c.n as y"
  "SequenceOnce" "a=Trades, b=Trades[n < 45]+, c=Trades[n >= 45] select a.n as x, b[0].n as y, b[last].n as z"
  "SequencePlus" "every a=Trades, b=Trades[qty > 2]+, c=Trades[qty <= 2] select a.n as x, b[0].n as y, b[last].n as z"
  "SequenceStar" "every a=Trades[qty > 4], b=Trades[qty > 1]*, c=Trades[qty == 1] within 3 sec select a.n as x, b[last].n as y"
  "SequenceOptional" "every a=Trades, b=Trades[qty > 4]?, c=Quotes select a.n as x, b[0].n as y, c.bid"
  "SequenceEither" "every a=Trades, b=Trades[qty > 4] or c=Quotes[lots > 2] select a.n as x, b.n as y, c.bid"
  "SequenceAbsent" "every a=Quotes, not Trades[qty > 6] for 300 ms select a.bid"}}
from {{$pattern}} insert into {{$name}};
partition with (sym of Trades, symbol of Quotes) begin
  from {{$pattern}} insert into {{$name}}BySym;
end;
{{end}}
