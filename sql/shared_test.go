package sql

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestReferenceCases parses the query files in the folder that FRESHET_CASES names.
func TestReferenceCases(t *testing.T) {
	root := os.Getenv("FRESHET_CASES")
	if root == "" {
		root = "../../shared/cases"
	}
	var files []string
	for _, pattern := range []string{"*.sql", "*/*.sql", "*/*/*.sql"} {
		found, err := filepath.Glob(filepath.Join(root, pattern))
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, found...)
	}
	if len(files) == 0 {
		t.Skipf("no query files in %s; set FRESHET_CASES", root)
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
