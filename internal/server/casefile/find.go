package casefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/sql"
)

// Find returns the given files, and the .sql files at any depth in the given directories.
func Find(paths ...string) ([]string, error) {
	var files []string
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, root)
			continue
		}
		// The separator makes the walk enter a root that is a symbolic link.
		err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if !entry.IsDir() && filepath.Ext(path) == ".sql" {
				files = append(files, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Read parses the case at path. The case of a Markdown page is its fenced sql blocks.
func Read(path string) (*File, error) {
	text, err := format.ReadTextFile(path)
	if err != nil {
		return nil, err
	}
	if IsMarkdown(path) {
		text = sqlBlocks(text)
	}
	return Parse(&sql.Source{Name: path, Text: text})
}

// IsMarkdown reports whether Read takes path for a Markdown page.
func IsMarkdown(path string) bool { return filepath.Ext(path) == ".md" }

// sqlBlocks empties the lines outside sql blocks, so that the others keep their numbers.
func sqlBlocks(page string) string {
	var text strings.Builder
	inside := false
	for line := range strings.Lines(page) {
		language, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		if isFence {
			inside = language == "sql"
		}
		if isFence || !inside {
			line = "\n"
		}
		text.WriteString(line)
	}
	return text.String()
}
