package aggregate

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the list in docs/aggregates.md")

func TestFunctionsPage(t *testing.T) {
	const path, marker = "../../docs/aggregates.md", "-run FunctionsPage -update -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), marker)
	want += marker + "\n| Function | Gives | Example | Result |\n|---|---|---|---|\n"
	for _, f := range library {
		names := strings.Join(append([]string{f.signature}, f.aliases...), "`, `")
		want += fmt.Sprintf("| `%s` | %s | `%s` | `%s` |\n", names, f.help, f.example, f.exampleResult)
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if want != string(page) {
		t.Error("docs/aggregates.md is out of date; run this test with -update")
	}
}
