package engine_test

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
)

const definitions = `
define stream A (ts long, k string, n int, x double);
define stream B (ts long, k string, n int, x double);
define stream C (ts long, k string, n int, x double);
define table T (k string, total long);
@PrimaryKey('k') @Index('n') define table U (ts long, k string, n int, x double);
`

var functions = []struct{ name, definition string }{
	{"picky", "define function picky(v int) return int { [5, 3, 4, 1][v ?? 0] };"},
	{"half", "define function half(v double) return double { (v ?? 0) / 2 };"},
	{"spread", "define aggregate spread(vs double) return double { max(vs) - min(vs) };"},
}

// definitionsFor leaves out the functions that a script does not call, since every restore compiles them.
func definitionsFor(script string) string {
	text := definitions
	for _, f := range functions {
		if strings.Contains(script, f.name) {
			text += f.definition + "\n"
		}
	}
	return text
}

// grammar makes valid queries over A and B, which also get what relays make of C.
// Each <name> is replaced by one of its choices.
var grammar = map[string][]string{
	"relays": {"", "<relay>;", "<relay>;", "<relay>; <relay>;", "<relay>; <relay>; <relay>;"},
	"relay": {
		"from C<steps> insert into <next>", "from A<steps> insert into B", "from C<steps><window> insert <events> into <next>",
		"from C#window.delay(<duration>) insert into <next>", "from C select ts, k, n, x <rate> insert into <next>",
		"from C<window> select ts, k, n, avg(x) as x <group> insert into <next>",
		"partition with (<key> of C) begin from C<steps> insert into #I; from #I<window> select ts, k, n, max(x) as x insert into <next>; end",
		"from C as a <join> select a.ts, a.k, b.n, b.x insert into U",
		"from C time ts let m = avg(x) over (<by> <frame>) select ts, k, n, m as x insert into <next>",
		"from every a=C -> b=C[n > a.n] within <duration> select b.ts, a.k, a.n, b.x insert into <next>",
		"from <source> update or insert into U on U.k == k", "from <source> delete U on U.n <= n", "from <source> update U set U.n = U.n + 1 on U.n == n",
		"from C as c join U on U.n > c.n select c.ts, U.k, c.n, U.x insert into <next>",
	},
	"source": {"A<filter>", "B<filter>", "C<steps>"},
	"next":   {"A", "A", "B"},
	"shared": {
		"define window W (ts long, k string, n int, x double) <kind> <shows>; from <source> insert into W; <reader>",
		"<retention> define aggregation G from A<filter> select k, <aggregate> as v, x group by k aggregate by ts every sec ... hour; " +
			"from B as b join G as g on b.k == g.k within 0L, b.ts per 'seconds' select b.ts, g.v insert into Out",
		"from A<steps> cross section S by k trigger per row; from B as b lookup join S as s on b.n == s.n select b.ts, s.x insert into Out",
	},
	"shows":     {"", "output all events", "output current events", "output expired events"},
	"retention": {"", "@purge(@retentionPeriod(sec = '2 sec'))"},
	"reader": {
		"from W<filter> select k, <aggregate> as v <group> <after> <rate> insert <events> into Out",
		"from B<window> as a <outer> join W as b on <on> select a.k, <pair> as v insert <events> into Out",
		"from B[(W.k == k and W.n > n) in W] insert into Out",
	},
	"statement": {
		"<query>", "<query>", "<query>", "<shared>", "@purge(idle.period = '<duration>') <query>",
		"partition with (<key> of A, <key> of B) begin <query>; end",
		"@purge(idle.period = '<duration>') partition with (k of A) begin <query>; end",
		"partition with (n < 3 as 'low' or n > 1 as 'high' of A) begin <query>; end",
	},
	"query": {
		"from A<steps> select <number> as v, <condition> as c insert into Out",
		"from A<steps><window> select k, <aggregate> as v, <aggregate> as w <group> <after> <rate> insert <events> into Out",
		"from A<steps>#window.<kind>[<condition>] select k, <aggregate> as v <group> insert <events> into Out",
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
		"from A<steps> time ts let v = <placed> over (<by> <disjoint>), w = <aggregate> over (by v <frame>), u = w is null select ts, v, w, u insert into Out",
		"from A<steps> let v = <aggregate> over (<by> <frame>), w = <running> over (<by> <disjoint>) where <condition> select ts, k, v, w insert into Out partition by k",
		"from A<steps> time ts let s = <structure> over (by k), v = <aggregate> over (<by> <frame>) select ts, size(s) as c, front(before(s)) as f, back(s) as b, v insert into Out",
		"from A merge B time ts <patience> let v = <running> over (by k <disjoint>) where <condition> select ts, v, source_stream() as s insert into Out",
	},
	"steps":  {"", "", "<filter>", "<reorder>", "<filter><reorder>"},
	"filter": {"", "[<condition>]"},
	"reorder": {
		"#reorder:kslack(ts)", "#reorder:kslack(ts, <duration>, <duration>, true)", "#reorder:bounded(ts, <duration>)",
		"#reorder:akslack(ts, x, 15)", "#reorder:guard(ts, <duration>)", "#reorder:guard(ts, 900, 2)#reorder:bounded(ts, 200, <duration>)",
	},
	"window": {"", "#window.<kind>", "#window.<kind>", "#window.<kind>", "#window.<kind>"},
	"kind": {
		"length(<size>)", "time(<duration>)", "timeLength(<duration>, <size>)", "externalTime(ts, <duration>)",
		"lengthBatch(<size>)", "lengthBatch(<size>, true)", "timeBatch(<duration>)", "externalTimeBatch(ts, <duration>)",
		"externalTimeBatch(ts, <duration>, 0, <duration>)", "sort(<size>, x, 'desc')", "session(<duration>, k)",
		"frequent(<size>, k)", "lossyFrequent(0.3, 0.1, k)", "expression('count() <= 3')",
		"expressionBatch('sum(n) < 9')", "cron('* * * * * ?')",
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
	"reach": {"between -300 ms and 0 ms",
		"between 0 ms and <duration> with (max_delayed_time = 1 sec, timeout_trigger = true)", "since previous"},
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
	"placed":   {"window_end()", "window_length()", "reverse(n)", "sort(x)", "rank(x)", "window_end_time()", "row_number()"},
	"structure": {
		"deque('int', push_back(n), if(size(acc) > 3, pop_front()))", "vector('double', if(<condition>, push_back(x), remove(n)))",
		"hash_set('int', if(<condition>, add(n), remove(n)))", "tree_map('double', 'int', if(n > 0, put(x, n), clear()))",
	},
	"running": {"previous(x)", "prefix(sum(n))", "ema(x, 0.5)", "scan(0, acc + 1)", "delta(ts, <size>)",
		"window_elapsed()", "since_last_window()", "match_pattern(k, 'ab+')", "prefix(<aggregate>)"},
	"patience": {"", "with (max_wait = <duration>)"},
	"aggregate": {
		"count()", "sum(<number>)", "avg(x)", "min(<number>)", "max(x)", "stdDev(x)", "distinctCount(k)",
		"first(x)", "last(n)", "median(x)", "spread(x)", "size(to_array(n))", "wavg(x, n)",
		"minForever(n)", "arg_max(x, n)", "mode(n)", "product(n)", "corr(x, n)", "count(distinct n)", "sum(picky(n))", "bit_or(n)",
	},
	"number": {"n", "x", "n", "x", "(<number> + <number>)", "(x / n)", "(n % 3)", "half(x)",
		"ifThenElse(<condition>, x, 0.5)", "coalesce(n, -1)", "floor(random() * 4)", "picky(n)"},
	"condition": {"n > 1", "x < 2.5", "k != 'b'", "not (x is null)", "(<number> >= <number>)",
		"(<condition> or n == 0)", "(k in U)", "((picky(U.n) > n) in U)"},
	"key":   {"k", "n % 2"},
	"group": {"", "group by k"},
	"after": {"", "", "having v > 1", "order by v desc limit 2"},
	"rate": {"", "", "", "output last every 3 events", "output first every <duration>",
		"output every <duration>", "output snapshot every <duration>"},
	"events": {"", "", "all events", "expired events"},
	"pause":  {"", "", "advance clock by 100 ms", "advance clock by 300 ms", "advance clock by 2 sec", "<flush>", "<upkeep>"},
	"upkeep": {
		"truncate U", "truncate A", "delete from U where n > 2", "update U set n = 0", "drop query if exists late",
		"drop query if exists late; @info(name = 'late') <backfill> from C<window> select ts, k, n, avg(x) as x insert into B",
	},
	"backfill": {"", "@backfill"},
	"flush":    {"", "flush A", "flush B", "flush C", "flush"},
	"size":     {"1", "2", "2", "5", "5", "1000000"},
	"duration": {"50 ms", "200 ms", "200 ms", "700 ms", "700 ms", "2 sec", "2 sec", "999 years"},
}

var placeholder = regexp.MustCompile(`<[a-z]+>`)

func generate(random *rand.Rand, text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		choices := grammar[name[1:len(name)-1]]
		return generate(random, choices[random.IntN(len(choices))])
	})
}

// randomScript has one or two statements, each with outputs of its own, behind some relays.
func randomScript(random *rand.Rand) string {
	script := generate(random, "<relays> <statement>")
	if random.IntN(3) == 0 {
		script += "; " + ownNames.ReplaceAllString(generate(random, "<statement>"), "${0}2")
	}
	return script
}

var ownNames = regexp.MustCompile(`\b(Out|W|G|S)\b`)

var wildTimes = []int64{math.MinInt64, math.MaxInt64, 1 << 52, -1 << 52, math.MaxInt64 / 1000, math.MinInt64 / 1000, -1}

var rowSchema = column.Schema{{Type: column.Long}, {Type: column.String}, {Type: column.Int}, {Type: column.Double}}

// randomRows are mostly in order of time, with ties, stragglers, nulls and odd numbers.
func randomRows(random *rand.Rand, now *int64, wild bool) *column.Batch {
	b := column.NewBatch(rowSchema)
	for range 1 + random.IntN(12) {
		*now += 50 * random.Int64N(3)
		x := float64(random.IntN(10)) / 2
		if random.IntN(25) == 0 {
			x = []float64{math.NaN(), math.Inf(1), 1e300, math.Copysign(0, -1)}[random.IntN(4)]
		}
		row := []column.Value{column.LongValue(*now - 100*random.Int64N(9)*(random.Int64N(5)/4)),
			column.StringValue(string(rune('a' + random.IntN(3)))), column.IntValue(random.Int32N(5)), column.DoubleValue(x)}
		if wild && random.IntN(30) == 0 {
			row[0].Word = wildTimes[random.IntN(len(wildTimes))]
		}
		row[random.IntN(len(row))].Null = random.IntN(8) == 0
		b.AppendRow(row...)
	}
	return b
}
