package formats

import (
	"fmt"
	"os"
	"strings"

	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/sql"
)

// Run executes statements, and returns their text with the results that they gave.
func Run(target casefile.Target, statements string) (string, error) {
	file, err := casefile.Parse(&sql.Source{Name: "script", Text: statements})
	if err != nil {
		return "", err
	}
	return file.Update(target)
}

// RecordAfter writes the sample's case file: the statements, and then all that each stream and table holds.
func (s Sample) RecordAfter(target casefile.Target, statements string) error {
	continued, err := Run(target, statements)
	if err != nil {
		return err
	}
	relations, err := casefile.Query(target, `select table_name from information_schema.tables
		where table_schema = 'public' and table_name not in ('Trades', 'Quotes') and table_name not like '!%' order by 1`)
	if err != nil {
		return err
	}
	var selects strings.Builder
	for _, row := range relations.Rows {
		fmt.Fprintf(&selects, "\nselect * from \"%s\";\n", row[0].Text)
	}
	// The detail is left out, since its wording may change.
	selects.WriteString("\nselect at, query, stream, reason from freshet.rejected;\n")
	results, err := Run(target, selects.String())
	if err != nil {
		return err
	}
	if s.isServer() { // shards and brokers keep no order between keys
		results = strings.ReplaceAll(results, "\n--|", "\n--~")
	}
	return os.WriteFile(s.After(), []byte(continued+results), 0o666)
}
