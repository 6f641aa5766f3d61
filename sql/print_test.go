package sql

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// queryFiles returns the project's query files, and those of testdata.
func queryFiles(t testing.TB) []*Source {
	sources := goldenFiles(t)
	for _, root := range []string{"../queries", "../examples"} {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".sql" {
				sources = append(sources, &Source{Name: path, Text: readFile(t, path)})
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return sources
}

func sameTree(a, b Statement) bool { return equalValues(reflect.ValueOf(a), reflect.ValueOf(b)) }

// checkPrint wants the printed statement to parse to the same tree, and that to print the same.
func checkPrint(t *testing.T, s Statement) {
	t.Helper()
	printed := Print(s)
	again, err := Parse(&Source{Text: printed})
	if codeOf(err) == StatementTooComplex {
		return // the printer's parentheses count towards the nesting
	}
	if err != nil || len(again) != 1 || !sameTree(s, again[0]) || Print(again[0]) != printed {
		t.Errorf("%s\nis printed as another statement (error: %v):\n%s", s.Text(), err, printed)
	}
}

// checkLayout wants the same statements and comments after the layout, and a second one to change nothing.
func checkLayout(t *testing.T, src *Source) {
	t.Helper()
	after := &Source{Text: Layout(src)}
	if again := Layout(after); again != after.Text {
		t.Errorf("%s: a second layout changes\n%s\nto\n%s", src.Name, after.Text, again)
	}
	if a, b := withoutSpace(src.Text), withoutSpace(after.Text); a != b {
		t.Errorf("%s: the layout changes more than spaces and letter case:\n%s\n%s", src.Name, src.Text, after.Text)
	}
	was, is := slices.Collect(Statements(src)), slices.Collect(Statements(after))
	if len(was) != len(is) {
		t.Fatalf("%s: the layout makes %d statements of %d:\n%s", src.Name, len(is), len(was), after.Text)
	}
	for i := range was {
		a, b := was[i].Statement, is[i].Statement
		if (a == nil) != (b == nil) || a != nil && (Canonical(a) != Canonical(b) || !printedAlike(a, b)) {
			t.Errorf("%s: the layout changes\n%s\nto\n%s", src.Name, src.Text[was[i].Start:was[i].End], after.Text[is[i].Start:is[i].End])
		}
	}
}

func withoutSpace(text string) string {
	return Fold(strings.Join(strings.FieldsFunc(text, isSpace), ""))
}

// printedAlike is stricter than sameTree: names must keep their letter case.
func printedAlike(a, b Statement) bool {
	if create, ok := a.(*CreateTableAs); ok { // its head is text, which is laid out too
		other := b.(*CreateTableAs)
		return create.Name.Text == other.Name.Text && printedAlike(create.Query, other.Query)
	}
	if explain, ok := a.(*Explain); ok && explain.Statement != nil {
		return printedAlike(explain.Statement, b.(*Explain).Statement)
	}
	return Print(a) == Print(b)
}

func TestQueryFilesPrintAndLayOut(t *testing.T) {
	for _, src := range queryFiles(t) {
		checkLayout(t, src)
		for parsed := range Statements(src) {
			if parsed.Err == nil {
				checkStatement(t, parsed.Statement)
			}
		}
	}
}

// TestLayout compares testdata/layout/before.sql, laid out, with after.sql.
func TestLayout(t *testing.T) {
	const afterFile = "testdata/layout/after.sql"
	src := &Source{Text: readFile(t, "testdata/layout/before.sql")}
	checkLayout(t, src)
	got := Layout(src)
	if *rewrite {
		if err := os.WriteFile(afterFile, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got != readFile(t, afterFile) {
		t.Errorf("the layout is not that of %s; see it with go test -rewrite and git diff", afterFile)
	}
	withCRLF := strings.NewReplacer("\n", "\r\n")
	if Layout(&Source{Text: withCRLF.Replace(src.Text)}) != withCRLF.Replace(got) {
		t.Error("a file with Windows line ends does not keep them")
	}
}
