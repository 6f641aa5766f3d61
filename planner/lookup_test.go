package planner_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const lookupRelations = `
define stream S (a int, b long, c double, d string);
define stream R (a int, b long, c double, d string);
@PrimaryKey('a') @Index('b', 'c') define table T (a int, b long, c double, d string);
define window W (a int, b long, c double, d string) length(9);
`

func TestLookupsUseIndexes(t *testing.T) {
	for query, want := range map[string]string{
		"from S join T on T.d == S.d and S.b == T.a select T.a insert into O":                         "T by primary key (a)",
		"from S join T on T.d == S.d and T.b == S.a + 1 select T.a insert into O":                     "T by index (b, d)",
		"from S join T on S.a < T.c select T.a insert into O":                                         "T by range (c)",
		"from S join T on T.d > S.d select T.a insert into O":                                         "T by scan",
		"from S join T on T.a == S.a or T.b == S.b select T.a insert into O":                          "T by scan",
		"from S join W on W.d == S.d select W.a insert into O":                                        "W by index (d)",
		"from S join R#window.length(2) on lower(R.d) == S.d select R.a insert into O":                "by index (lower(d))",
		"from S delete T on T.b < currentTimeMillis() - 1000":                                         "T by range (b)",
		"from S update T on T.b between a and b":                                                      "T by range (b)",
		"from S update or insert into T on T.a == a":                                                  "T by primary key (a)",
		"from S[(T.a == a) in T] insert into O":                                                       "T by primary key (a)",
		"from S join T on T.c == random() select T.a insert into O":                                   "T by scan",
		"from S join T on T.c == random() * currentTimeMillis() and T.a > 0 select T.a insert into O": "T by range (a)",
	} {
		var details string
		for _, node := range mustPlan(t, lookupRelations+query).Nodes {
			details += node.Detail + "\n"
		}
		if !strings.Contains(details, want) {
			t.Errorf("%s\nis not planned with %q:\n%s", query, want, details)
		}
	}
}

func TestWindowWarnings(t *testing.T) {
	for query, want := range map[string]string{
		"from S#window.lengthBatch(3) select sum(a) as n having n < 9 insert into O":                           "partial aggregates",
		"from S#window.timeBatch(3) select d having avg(a) > 9 insert into O":                                  "partial aggregates",
		"from S#window.lengthBatch(3) select d, count() as n having n > 1 and d != '' insert into O":           "",
		"from S#window.length(3) select sum(a) as n having n < 9 insert into O":                                "",
		"from S#window.expression('sum(a) < 9') insert into O":                                                 "no bound",
		"from S#window.expression('sum(a) < 9 and count() < 99') insert into O":                                "",
		"from S select d group by d output snapshot every 1 sec insert into O":                                 "no bound",
		"from S#window.length(3) select a, count() as n output snapshot every 1 sec insert into O":             "each row of the window",
		"from S#window.length(3) select a, count() as n group by d output snapshot every 1 sec insert into O":  "",
		"from S#window.length(3) select a + count() as n group by d output snapshot every 1 sec insert into O": "has left",
		"from S#window.sort(3, a) select a, count() as n group by d output snapshot every 1 sec insert into O": "has left",
		"from S#window.sort(3, a) select d, last(a) as n group by d output snapshot every 1 sec insert into O": "",
		"from S join R select S.a insert into O":                                                               "finds no pairs",
	} {
		var got string
		d := mustPlan(t, lookupRelations+query)
		for _, warning := range append(d.Warnings, d.Unbounded...) {
			got += warning.Message
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\nwarns %q, want %q", query, got, want)
		}
	}
}

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomJoinCondition(r *rand.Rand) string {
	parts := make([]string, 1+r.IntN(2))
	for i := range parts {
		held, probing := oneOf(r, "y.a", "y.b", "y.c", "y.a + 1"), oneOf(r, "x.a", "x.b", "x.c", "x.b - 1", "2")
		if r.IntN(4) == 0 {
			held, probing = "y.d", "x.d"
		}
		if r.IntN(2) == 0 {
			held, probing = probing, held
		}
		parts[i] = held + oneOf(r, " == ", " == ", " < ", " >= ") + probing
	}
	return strings.Join(parts, " and ")
}

// Each join is planned twice, once behind an "or" that no index can serve.
func TestIndexedJoinsEqualScans(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		other := oneOf(r, "T", "T", "W", "R#window.length(7)", "R#window.lengthBatch(4)", "R#window.sort(5, c)")
		kind, condition := oneOf(r, "", "left outer", "full outer"), randomJoinCondition(r)
		script := lookupRelations + "from R update or insert into T on T.a == a; from S delete T on T.c == c and T.d == d; from R insert into W;\n"
		for i, on := range []string{condition, "(" + condition + ") or false"} {
			script += fmt.Sprintf(`from S#window.length(3) as x %s join %s as y on %s select x.b, y.a, y.c insert all events into Pairs%d;
				from Pairs%[4]d select count() as place, b, a, c insert into Out%[4]d;`, kind, other, on, i)
		}
		for range 80 {
			script += fmt.Sprintf("insert into %s values (%d, %s, %s, %s);\n", oneOf(r, "S", "R", "R"), r.IntN(9),
				oneOf(r, "0", "1", "2", "3", "null"), oneOf(r, "0", "1", "2", "2.5", "'NaN'", "null"), oneOf(r, "'p'", "'q'", "null"))
		}
		script += "(select * from Out0 except select * from Out1) union all (select * from Out1 except select * from Out0);\n--| place | b | a | c\n"
		if err := runCase(t, script); err != nil {
			t.Errorf("seed %d, %s on %s: %v", seed, other, condition, err)
		}
	}
}
