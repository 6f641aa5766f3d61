package queries_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/internal/testkit/formats"
	"github.com/freshet-sql/freshet/sql"
)

// The tests of this file give each example a new process, where it cannot profit from what an earlier one has set up.

var (
	isExample  = flag.Bool("example", false, "run the example on stdin; other tests set this for the processes that they start")
	exampleDir = flag.String("example-data", "", "the data `directory` that has what the page's earlier examples did")
)

var sqlBlock = regexp.MustCompile("(?ms)^```sql\n(.*?)^```")

func TestEachExampleInItsOwnProcess(t *testing.T) {
	for _, path := range manualPages(t) {
		t.Run(strings.TrimPrefix(path, "../"), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			page, dir := string(text), t.TempDir()
			for _, block := range sqlBlock.FindAllStringSubmatchIndex(page, -1) {
				start, end := block[2], block[3]
				example := strings.Repeat("\n", strings.Count(page[:start], "\n")) + page[start:end] // at its own line
				runInNewProcess(t, example)
				runInNewProcess(t, example, "-example-data", dir)
			}
		})
	}
}

// functionUses puts an example into SQL, a streaming select list and a streaming query's clauses. It fits some of them.
const functionUses = `
	define stream t (sym string, price double, qty long);
	insert into t values ('A', 10, 1), ('B', 20, 3);
	select %[1]s;
	select %[1]s from t;
	from t#window.length(2) select %[1]s as v;
	from t %[1]s select v;`

// The tables of functions in the manual are written from freshet.functions.
func TestEachFunctionInItsOwnProcess(t *testing.T) {
	target := casefile.NewEmpty(t.Context(), casefile.Plain, 0)
	defer target.Close()
	examples, err := casefile.Query(target, "select name, example from freshet.functions where result is not null")
	if err != nil || len(examples.Rows) == 0 {
		t.Fatal("found no examples:", err)
	}
	for _, row := range examples.Rows {
		t.Run(row[0].Text, func(t *testing.T) {
			t.Parallel()
			runInNewProcess(t, fmt.Sprintf(functionUses, row[1].Text))
		})
	}
}

func runInNewProcess(t *testing.T, example string, flags ...string) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	process := exec.CommandContext(t.Context(), self, append(flags, "-example", "-test.run", "^TestOneExample$")...)
	process.Stdin = strings.NewReader(example)
	if said, err := process.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
}

// TestOneExample is that process. With a data directory the example must give its results. Without one it may
// lack the definitions of earlier examples, so it fails only by a panic or an internal error.
func TestOneExample(t *testing.T) {
	if !*isExample {
		t.Skip("other tests run this")
	}
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		t.Fatal(err)
	}
	source := &sql.Source{Name: "example", Text: string(text)}
	if *exampleDir == "" {
		expectNoInternalError(t, source)
		return
	}
	file, err := casefile.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	target, _ := formats.Open(t, *exampleDir)
	if err := file.Run(target); err != nil {
		t.Fatal(err)
	}
}

func expectNoInternalError(t *testing.T, source *sql.Source) {
	target := casefile.NewEmpty(t.Context(), casefile.Plain, 0)
	defer target.Close()
	for parsed := range sql.Statements(source) {
		_, err := target.Exec(casefile.Step{Parsed: parsed})
		if failure, ok := errors.AsType[*sql.Error](err); ok && failure.Code == sql.InternalError {
			t.Fatal(sql.Report(err))
		}
	}
}
