package sql

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestReferenceCasesParse(t *testing.T) {
	const root = "../queries/reference"
	var files []string
	for _, pattern := range []string{"*.sql", "*/*.sql", "*/*/*.sql"} {
		found, err := filepath.Glob(filepath.Join(root, pattern))
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, found...)
	}
	if len(files) == 0 {
		t.Fatalf("no query files in %s", root)
	}
	for _, file := range files {
		src := &Source{Name: file, Text: readFile(t, file)}
		for parsed := range Statements(src) {
			if parsed.Err == nil {
				checkStatement(t, parsed.Statement)
				continue
			}
			next, _, _ := strings.Cut(strings.TrimSpace(src.Text[parsed.End:]), "\n")
			wanted, mayFail := strings.CutPrefix(next, "--!")
			if !mayFail || !strings.Contains(Fold(parsed.Err.Error()), Fold(strings.TrimSpace(wanted))) {
				t.Error(Report(parsed.Err))
			}
		}
	}
}
