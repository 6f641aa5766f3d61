package format

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTextFilesAsEditorsSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "query.sql")
	for _, saved := range []string{"é\r\n", "\uFEFFé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00\r\x00\n"} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if text, err := ReadTextFile(path); text != "é\r\n" || err != nil {
			t.Errorf("%q is read as %q, %v", saved, text, err)
		}
	}
}
