package versions

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/sql"
)

func TestTheTableIsInOrderAndInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/durability.md")
	if err != nil {
		t.Fatal(err)
	}
	for i, d := range Formats {
		if d.Format != Format(i+1) {
			t.Errorf("row %d has format %d", i+1, d.Format)
		}
		var kinds []string
		for _, kind := range d.Changes {
			kinds = append(kinds, string(kind))
		}
		row := fmt.Sprintf("| %d | %d | %s | %s | %s |", d.Format, d.Level, strings.Join(kinds, ", "), d.Reason, d.Migration)
		if !strings.Contains(string(manual), row) {
			t.Errorf("docs/durability.md lacks the row\n%s", row)
		}
	}
	if last := Formats[len(Formats)-1]; last.Format != Current || last.Level != sql.Current {
		t.Errorf("the table ends with format %d and level %d", last.Format, last.Level)
	}
}
