package formats

import (
	"errors"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/sql"
)

var releasing = flag.Bool("release", false, "count only recorded samples as cover, not scripts that are yet to be recorded")

// covering returns the statements that lead to each sample, recorded or still a script.
func covering(t *testing.T) (texts []string) {
	if !*releasing {
		for _, name := range scriptNames(t) {
			script, err := ReadScript(root, name)
			must(t, err)
			texts = append(texts, script.Before)
		}
		return texts
	}
	samples, err := Find(root + "/*/*")
	must(t, err)
	for _, sample := range samples {
		text, err := os.ReadFile(sample.Before())
		must(t, err)
		texts = append(texts, string(text))
	}
	return texts
}

func newEngine(t *testing.T) *casefile.Local {
	return casefile.NewEmpty(t.Context(), casefile.Plain, 0)
}

// ask runs one statement, and returns its first column.
func ask(target casefile.Target, text string) (values []string, err error) {
	table, err := casefile.Query(target, text)
	for _, row := range table.Rows {
		values = append(values, row[0].Text)
	}
	return values, err
}

func TestEveryFunctionWithStateHasASample(t *testing.T) {
	local := newEngine(t)
	defer local.Close()
	// Only SQL has "within group", and it stores no state.
	names, err := ask(local, `select name from freshet.functions
		where kind in ('aggregate', 'per row', 'step', 'stream', 'structure', 'window') and signature not like '% within group %'`)
	must(t, err)
	expectCalls(t, "", names)
}

func TestEveryWindowHasASample(t *testing.T) {
	local := newEngine(t)
	defer local.Close()
	_, err := ask(local, "define stream S (n long)")
	must(t, err)
	_, err = ask(local, "from S#window.zzzzzzzzzzzz() insert into Out")
	refusal, ok := errors.AsType[*sql.Error](err)
	if !ok {
		t.Fatalf("an unknown window gave %v", err)
	}
	names, found := strings.CutPrefix(refusal.Hint, "the windows are ")
	if !found {
		t.Fatalf("the hint does not list the windows: %s", refusal.Hint)
	}
	expectCalls(t, `#(window\.)?`, strings.Split(names, ", "))
}

// expectCalls fails for each name that no sample calls. prefix is a regular expression for what precedes it.
func expectCalls(t *testing.T, prefix string, names []string) {
	if len(names) == 0 {
		t.Fatal("nothing is registered")
	}
	called := map[string]bool{}
	call := regexp.MustCompile(prefix + `([\w:]+)\(`)
	for _, text := range covering(t) {
		for _, match := range call.FindAllStringSubmatch(text, -1) {
			called[match[len(match)-1]] = true
		}
	}
	for _, name := range names {
		if !called[name] {
			t.Errorf("%s has no sample; %s/README.md says how to add one", name, Root)
		}
	}
}

// Operators have no registry, so those of all query files stand for it.
func TestEveryOperatorHasASample(t *testing.T) {
	sampled := map[string]bool{}
	for _, text := range covering(t) {
		operators, err := plannedOperators(t, text)
		must(t, err)
		for _, operator := range operators {
			sampled[operator] = true
		}
	}
	paths, err := casefile.Find("../../../queries")
	must(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		operators, _ := plannedOperators(t, string(text)) // a case may expect errors
		for _, operator := range operators {
			if !sampled[operator] {
				t.Errorf("the operator %q of %s has no sample; %s/README.md says how to add one", operator, path, Root)
				sampled[operator] = true
			}
		}
	}
}

var definition = regexp.MustCompile(`(?i)^(@|define\b|partition\b|create\b|from\b[\s\S]*\b(into|update|delete|section)\b)`)

// plannedOperators runs only the definitions of a text, and lists the kinds of operator that they make.
func plannedOperators(t *testing.T, text string) ([]string, error) {
	local := newEngine(t)
	defer local.Close()
	var failures error
	for parsed := range sql.Statements(&sql.Source{Text: text}) {
		if definition.MatchString(text[parsed.Start:parsed.End]) {
			_, err := local.Exec(casefile.Step{Parsed: parsed})
			failures = errors.Join(failures, err)
		}
	}
	operators, err := ask(local, "select distinct operator from freshet.operators")
	must(t, err)
	return operators, failures
}
