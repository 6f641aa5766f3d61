package format

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestValuesStayInTheirFolder(t *testing.T) {
	long, seen := strings.Repeat("é/", 500), map[string]bool{}
	for _, value := range []string{"", ".", "..",
		"../x", "/etc", `a\b`, "a/b", "a%2Fb", "%", "-rf", "a\x00", "1.5", "Köln", long, long + "x"} {
		name := EscapeName(value)
		if seen[name] || !filepath.IsLocal(name) || len(name) > maxNameBytes ||
			strings.ContainsAny(name, "/\\\x00") || strings.ContainsAny(name[:1], ".-") {
			t.Errorf("%q becomes %q", value, name)
		}
		seen[name] = true
	}
	if !seen["1.5"] || !seen["Köln"] {
		t.Error("harmless values are changed")
	}
}
