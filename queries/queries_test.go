// Package queries_test runs the example query files, and the examples in the manual.
package queries_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/sql"
)

func TestQueryFiles(t *testing.T) {
	files, err := casefile.Find(".")
	if err != nil {
		t.Fatal(err)
	}
	runInEveryMode(t, files)
}

func TestManual(t *testing.T) { runInEveryMode(t, manualPages(t)) }

func manualPages(t *testing.T) (pages []string) {
	for _, pattern := range []string{"../README.md", "../docs/*.md", "../docs/*/*.md"} {
		found, err := filepath.Glob(pattern)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, found...)
	}
	return pages
}

func runInEveryMode(t *testing.T, paths []string) {
	if len(paths) == 0 {
		t.Fatal("found no files")
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(filepath.ToSlash(path), "../"), func(t *testing.T) {
			t.Parallel()
			file, err := casefile.Read(path)
			if err != nil {
				t.Fatal(sql.Report(err))
			}
			for _, mode := range casefile.Modes {
				if err := file.RunLocal(t.Context(), mode, 1); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}
