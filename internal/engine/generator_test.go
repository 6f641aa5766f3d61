package engine_test

import (
	"math"
	"math/rand/v2"
	"regexp"

	"github.com/freshet-sql/freshet/internal/column"
)

const definitions = `
define stream A (ts long, k string, n int, x double);
define stream B (ts long, k string, n int, x double);
define table T (k string, total long);
define function half(v double) return double { (v ?? 0) / 2 };
define aggregate spread(vs double) return double { max(vs) - min(vs) };
`

// grammar makes valid queries over A and B. Each <name> is replaced by one of its choices.
var grammar = map[string][]string{
	"statement": {
		"<query>", "<query>", "@purge(idle.period = '<duration>') <query>",
		"partition with (<key> of A, <key> of B) begin <query>; end",
		"@purge(idle.period = '<duration>') partition with (k of A) begin <query>; end",
		"partition with (n < 3 as 'low' or n > 1 as 'high' of A) begin <query>; end",
	},
	"query": {
		"from A<steps> select <number> as v, <condition> as c insert into Out",
		"from A<steps><window> select k, <aggregate> as v, <aggregate> as w <group> <after> <rate> insert <events> into Out",
		"from A<steps><window> select k, <number> as v <after> <rate> insert <events> into Out",
		"from A<steps>#window.<interval> select window_start_time() as t, <aggregate> as v <group> <after> insert into Out",
		"from A<steps> cross section by <key> time ts trigger <trigger> select <aggregate> as v, <aggregate> as w <group> <after> insert into Out",
		"from A<steps> cross section by k time ts trigger <trigger> select k, rank(x) as v, <aggregate> as w <after> insert into Out",
		"from A<steps> as a <join> select a.ts, a.k, b.n, b.x insert into Out",
		"from A<steps> as a window join B<steps> as b on a.k == b.k time ts <reach> select a.ts, count(b.n) as v, max(b.x) as w, sum(b.n * a.n) as u insert into Out",
		"from A<filter><window> as a <outer> join B<filter><window> as b on <on> select a.k, <pair> as v insert <events> into Out",
		"from <pattern> select a.ts, a.k, b.x, count() as v insert into Out",
		"from A<steps> select k, count() as total group by k update or insert into T set T.total = T.total + total on T.k == k; " +
			"from B left outer join T on B.k == T.k select B.k, total insert into Out",
		"from A<steps> time ts let v = <aggregate> over (<by> <frame>), w = <running> over (by k) select ts, v, w insert into Out",
		"from A merge B time ts <patience> let v = <running> over (by k <disjoint>) where <condition> select ts, v, source_stream() as s insert into Out",
	},
	"steps":  {"", "", "<filter>", "<reorder>", "<filter><reorder>"},
	"filter": {"", "[<condition>]"},
	"reorder": {
		"#reorder:kslack(ts)", "#reorder:kslack(ts, <duration>, <duration>, true)", "#reorder:bounded(ts, <duration>)",
		"#reorder:akslack(ts, x, 15)", "#reorder:guard(ts, 900, 2)#reorder:bounded(ts, 200, <duration>)",
	},
	"window": {
		"", "#window.length(<size>)", "#window.time(<duration>)", "#window.timeLength(<duration>, <size>)", "#window.externalTime(ts, <duration>)",
		"#window.lengthBatch(<size>)", "#window.lengthBatch(<size>, true)", "#window.timeBatch(<duration>)", "#window.externalTimeBatch(ts, <duration>)",
		"#window.externalTimeBatch(ts, <duration>, 0, <duration>)", "#window.sort(<size>, x, 'desc')", "#window.session(<duration>, k)",
		"#window.frequent(<size>, k)", "#window.lossyFrequent(0.3, 0.1, k)", "#window.expression('count() <= 3')",
		"#window.expressionBatch('sum(n) < 9')", "#window.cron('* * * * * ?')",
	},
	"interval": {"tumble(ts, <duration>)", "hop(ts, 900, 300)", "tumble(ts, 300) with (fill = true, timeout = <duration>)"},
	"trigger":  {"per row", "every <duration>", "every <duration> with (event_time = true)"},
	"join": {
		"asof join B<steps> as b on a.k == b.k time ts", "asof join B as b on a.k == b.k time ts with (delayed_time = <duration>, ttl = 3 sec)",
		"asof join B<steps> as b on a.n == b.n time ts with (sort_by_time = true, tolerance = <duration>)", "asof join A as b on a.k == b.k",
		"equi join B<steps> as b on a.k == b.k time ts with (garbage_size = <size>, max_delayed_time = <duration>)",
		"lookup join B as b on a.k == b.k with (match = 'all', ttl = <duration>)", "left semi join B<steps> as b on a.n == b.n with (ttl = <duration>)",
		"full snapshot join B<steps> as b on a.k == b.k",
	},
	"reach": {"between -300 ms and 0 ms", "between 0 ms and <duration> with (max_delayed_time = 1 sec, timeout_trigger = true)", "since previous"},
	"outer": {"", "left outer", "full outer", "unidirectional"},
	"on":    {"a.k == b.k", "a.n < b.n", "a.k == b.k and a.x != b.x"},
	"pair":  {"a.n + b.n", "sum(b.n)", "max(a.x)"},
	"pattern": {
		"every a=A<filter> -> b=B[k == a.k] within <duration>", "every (a=A -> c=A[n >= a.n]<1:3>) -> b=B<filter>",
		"every a=A, b=B<filter>+, c=A", "every a=A<filter> -> b=B[x > a.x] or not A[k == a.k] for <duration>",
		"a=A -> every b=B<filter> and c=A within 9 sec", "every not B[n == 0] for <duration> -> a=A -> b=A[abs(n - a.n) > 1]",
	},
	"frame":    {"<disjoint>", "<disjoint>", "last <size> rows", "last <duration>"},
	"disjoint": {"every <duration>", "every <size> rows", "until n == 0", "gap <duration>", "every 4 rows timeout <duration>"},
	"by":       {"", "by k", "by k, n"},
	"running":  {"previous(x)", "prefix(sum(n))", "ema(x, 0.5)", "scan(0, acc + 1)"},
	"patience": {"", "with (max_wait = <duration>)"},
	"aggregate": {
		"count()", "sum(<number>)", "avg(x)", "min(<number>)", "max(x)", "stdDev(x)", "distinctCount(k)",
		"first(x)", "last(n)", "median(x)", "spread(x)", "size(to_array(n))", "wavg(x, n)",
	},
	"number":    {"n", "x", "n", "x", "(<number> + <number>)", "(x / n)", "(n % 3)", "half(x)", "ifThenElse(<condition>, x, 0.5)", "coalesce(n, -1)", "floor(random() * 4)"},
	"condition": {"n > 1", "x < 2.5", "k != 'b'", "not (x is null)", "(<number> >= <number>)", "(<condition> or n == 0)"},
	"key":       {"k", "n % 2"},
	"group":     {"", "group by k"},
	"after":     {"", "", "having v > 1", "order by v desc limit 2"},
	"rate":      {"", "", "", "output last every 3 events", "output first every <duration>", "output every <duration>", "output snapshot every <duration>"},
	"events":    {"", "", "all events", "expired events"},
	"pause":     {"", "", "advance clock by 100 ms", "advance clock by 300 ms", "advance clock by <duration>", "<flush>"},
	"flush":     {"", "flush A", "flush B", "flush"},
	"size":      {"1", "2", "5"},
	"duration":  {"200 ms", "700 ms", "2 sec"},
}

var placeholder = regexp.MustCompile(`<[a-z]+>`)

func generate(random *rand.Rand, text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		choices := grammar[name[1:len(name)-1]]
		return generate(random, choices[random.IntN(len(choices))])
	})
}

var rowSchema = column.Schema{{Type: column.Long}, {Type: column.String}, {Type: column.Int}, {Type: column.Double}}

// randomRows are mostly in order of time, with ties, stragglers, nulls and odd numbers.
func randomRows(random *rand.Rand, now *int64) *column.Batch {
	b := column.NewBatch(rowSchema)
	for range 1 + random.IntN(12) {
		*now += 50 * random.Int64N(3)
		x := float64(random.IntN(10)) / 2
		if random.IntN(25) == 0 {
			x = []float64{math.NaN(), math.Inf(1), 1e300, math.Copysign(0, -1)}[random.IntN(4)]
		}
		row := []column.Value{column.LongValue(*now - 100*random.Int64N(9)*(random.Int64N(5)/4)),
			column.StringValue(string(rune('a' + random.IntN(3)))), column.IntValue(random.Int32N(5)), column.DoubleValue(x)}
		row[random.IntN(len(row))].Null = random.IntN(8) == 0
		b.AppendRow(row...)
	}
	return b
}
