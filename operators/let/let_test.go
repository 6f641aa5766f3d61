package let_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/sql"
)

func read(t *testing.T, script string) *casefile.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "case.sql")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := casefile.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func check(t *testing.T, script string, seed uint64, modes ...casefile.Mode) {
	t.Helper()
	file := read(t, script)
	for _, mode := range modes {
		if err := file.RunLocal(t.Context(), mode, seed); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, script)
		}
	}
}

// trial is a random query with its input.
type trial struct {
	columns             []modelColumn
	input               []record
	nested, partitioned bool
	script              string // up to the last insert
}

func newTrial(seed uint64, afterInsert string) trial {
	r := rand.New(rand.NewPCG(seed, 6))
	kinds, disorder := []string{"", "every", "every", "rows", "until", "volume", "last rows"}, r.Int64N(2)*4
	if disorder == 0 {
		kinds = append(kinds, "gap", "gap", "last")
	}
	t := trial{nested: r.IntN(3) > 0, partitioned: r.IntN(2) == 0}
	t.columns = randomColumns(r, kinds, t.nested)
	var written []string
	for _, i := range r.Perm(len(t.columns)) {
		c := t.columns[i]
		written = append(written, fmt.Sprintf("%s = %s over (%s)", c.name, strings.ReplaceAll(c.function.text, "@", c.argument), c.over))
	}
	query := "from S time ts let " + strings.Join(written, ",\n  ") + " insert into Out;"
	if t.partitioned {
		query = "partition with (p of S) begin " + query + " end;"
	}
	t.script = "define stream S (id long, ts long, p long, k long, x long);\n" + query + "\n"
	maybe := func(below int64) cell { return pick([]int64{r.Int64N(below)}, -r.IntN(8)/7, of) }
	for now := int64(10); len(t.input) < 50; {
		var values []string
		for range 1 + r.IntN(20) {
			now += r.Int64N(3)
			row := record{"id": of(int64(len(t.input))), "ts": of(now - r.Int64N(disorder+1)), "p": of(0), "k": maybe(3), "x": maybe(9)}
			if t.partitioned {
				row["p"] = of(r.Int64N(3))
			}
			t.input = append(t.input, row)
			values = append(values, "("+line(row, []string{"id", "ts", "p", "k", "x"}, ", ")+")")
		}
		t.script += "insert into S values " + strings.Join(values, ", ") + ";\n" + afterInsert
	}
	return t
}

func line(row record, names []string, separator string) string {
	var cells []string
	for _, name := range names {
		cells = append(cells, show(row[name]))
	}
	return strings.Join(cells, separator)
}

func (t trial) expect(rows []record) string {
	names, order := []string{"id"}, ""
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	if t.partitioned {
		order = " order by id"
		slices.SortFunc(rows, func(a, b record) int { return cmp.Compare(*a["id"], *b["id"]) })
	}
	text := fmt.Sprintf("select %s from Out%s;\n--| %s\n", strings.Join(names, ", "), order, strings.Join(names, " | "))
	for _, row := range rows {
		text += "--| " + line(row, names, " | ") + "\n"
	}
	return text
}

func TestLetAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(120) {
		trial := newTrial(seed, "")
		var all, beforeFlush []record
		for p := range int64(3) {
			rows, early := evaluate(slices.DeleteFunc(slices.Clone(trial.input), func(r record) bool { return *r["p"] != p }),
				trial.columns)
			all = append(all, rows...)
			beforeFlush = append(beforeFlush, rows[:early]...)
		}
		script := trial.script
		if !trial.nested {
			script += trial.expect(beforeFlush)
		}
		script += "flush;\n" + trial.expect(all)
		script += fmt.Sprintf("select count(*) as n from freshet.rejected where reason = 'late';\n--| n\n--| %d\n",
			len(trial.input)-len(all))
		check(t, script, seed, casefile.Modes...)
	}
}

// The model does not say how the rows of partitions interleave, or what timers do, but batches must not show there either.
func TestRowsComeOutAtTheSamePointHoweverTheyAreCut(t *testing.T) {
	t.Parallel()
	for seed := range uint64(60) {
		script := newTrial(seed, "advance clock by 3 ms;\nselect * from Out;\n--| ?\n").script
		if seed%3 == 0 {
			script = strings.NewReplacer("every 3 ms", "every 3 ms timeout 2 ms", "every 4 rows",
				"every 4 rows timeout 5 ms", "from S time", "@purge(idle.period = '6 ms') from S time").Replace(script)
		}
		if seed%4 == 0 {
			script = strings.Replace(script, "S time ts", "S", 1)
		}
		plain, _, err := read(t, script).UpdateLocal(t.Context())
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, script)
		}
		check(t, plain, seed, casefile.Cuts, casefile.Restore)
	}
}

func TestExamplesOfFunctions(t *testing.T) {
	const exampleRows = "('A', 10.0, 1), ('B', 20.0, 3), ('A', 60.0, 4), ('C', 30.0, 2)"
	examples := 0
	for _, f := range planner.Functions(catalog.New()) {
		if f.Group != "stream" && f.Group != "window" && f.Group != "structure" {
			continue
		}
		examples++
		check(t, fmt.Sprintf("define stream t (sym string, price double, qty long);\nfrom t %s select v insert into Out;\n"+
			"insert into t values %s;\nflush;\nfrom Out let last = window_end() over (every 100 rows) where last select v;\n--| v\n--| %s\n",
			f.Example, exampleRows, f.Result), 1, casefile.Modes...)
	}
	if examples < 30 {
		t.Errorf("only %d functions are listed", examples)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	const rejected = "select count(*) as n from freshet.rejected where reason = 'failed' and detail like '%%%s%%';\n--| n\n--| 1\n"
	check(t, fmt.Sprintf("define stream S (n long);\nfrom S let s = deque('long', push_back(n)) where false insert into Out;\n"+
		"insert into S select * from generate_series(0, %d);\n"+rejected, let.MaxElements, "s already has"), 0, casefile.Plain)
	check(t, fmt.Sprintf("define stream S (s string);\nfrom S insert into Out partition by s;\ninsert into S values (repeat('x', %d));\n"+rejected,
		let.MaxPartitionName+1, "bytes"), 0, casefile.Plain)
	check(t, fmt.Sprintf("define stream S (n long);\nfrom S insert into Out partition by n;\ninsert into S select * from generate_series(0, %d);\n"+rejected,
		let.MaxPartitions, "partitions"), 0, casefile.Plain)
	check(t, "define stream S (n long);\nfrom S"+strings.Repeat(" merge S", let.MaxMerged)+" time n insert into Out;\n--! at most\n",
		0, casefile.Plain)
}

func TestParallelWarnsOfColumnsThatReachAcrossSlices(t *testing.T) {
	c, warned := catalog.New(), []string{}
	for parsed := range sql.Statements(&sql.Source{Text: `define stream S (ts timestamp, x long);
		@parallel(30 min) from S time ts between '2024-01-01 09:00' and '2024-01-01 12:00'
		let plain = x + 1, fits = sum(x) over (every 15 min), long = sum(x) over (every 1 hour), prior = previous(x),
			shifted = sum(x) over (every 15 min aligned '09:05'), pair = sum(x) over (every 2 rows) insert into Out;`}) {
		definitions, err := planner.Define(c, parsed.Statement, nil)
		if err != nil {
			t.Fatal(err)
		}
		c = c.With(definitions...)
		for _, warning := range definitions[len(definitions)-1].Warnings {
			warned = append(warned, strings.Fields(warning.Message)[1])
		}
	}
	if want := []string{"long", "prior", "shifted", "pair"}; !slices.Equal(warned, want) {
		t.Errorf("warned of %v, not %v", warned, want)
	}
}
