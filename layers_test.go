package freshet_test

import (
	"go/build"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

const modulePath = "github.com/freshet-sql/freshet"

// layers has the row of each directory in the table of packages, counted from the top.
type layers map[string]int

func documentedLayers(t *testing.T) layers {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := layers{".": 0}
	quoted := regexp.MustCompile("`(.+?)`")
	for row, firstCell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(section, -1) {
		for _, name := range quoted.FindAllStringSubmatch(firstCell, -1) {
			rows[name[1]] = row
		}
	}
	return rows
}

// rowOf returns the row of a directory, or else of the nearest one around it but the root.
func (l layers) rowOf(dir string) (int, bool) {
	if row, listed := l[dir]; listed || !strings.Contains(dir, "/") {
		return row, listed
	}
	return l.rowOf(path.Dir(dir))
}

func TestImportsPointDownTheTableOfPackages(t *testing.T) {
	rows := documentedLayers(t)
	err := fs.WalkDir(os.DirFS("."), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if dir != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		pkg, _ := build.ImportDir(dir, 0) // the compiler reports what is wrong with it
		row, listed := rows.rowOf(dir)
		if !listed && len(pkg.GoFiles) > 0 {
			t.Errorf("docs/architecture.md does not list %s", dir)
		}
		for _, imported := range pkg.Imports {
			rest, ours := strings.CutPrefix(imported, modulePath)
			if other, known := rows.rowOf(path.Join(".", rest)); ours && known && other < row {
				t.Errorf("%s imports %s, which is above it in docs/architecture.md", dir, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
