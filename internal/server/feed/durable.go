package feed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/format"
)

// CanAppend reports whether an output is a stream that goes to one plain file of lines, which a later run can go on with.
func (f File) CanAppend() bool {
	if info, err := os.Stat(f.Path); err == nil && !info.Mode().IsRegular() {
		return false
	}
	hasEnd := f.Options.Compression != format.Plain || f.Options.Format == format.Parquet || f.Options.Format == format.JSON
	return f.Relation.IsStream() && f.Path != Standard && !strings.Contains(f.Path, partitionMark) && !hasEnd
}

// moveAside gives a file that has rows the first free number: bars.csv.gz becomes bars.1.csv.gz.
func moveAside(path string) (movedTo string, err error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return "", nil
	}
	dir, name := filepath.Split(path)
	stem, _, _ := strings.Cut(name, ".")
	for n := 1; ; n++ {
		numbered := fmt.Sprint(dir, stem, ".", n, name[len(stem):])
		if _, err := os.Lstat(numbered); err != nil {
			return numbered, os.Rename(path, numbered)
		}
	}
}
