package planner_test

import (
	"strings"
	"testing"
)

// These are too long, or too slow in every mode, for a query file.
func TestLimits(t *testing.T) {
	for name, script := range map[string]string{
		"keys of order by": "from S order by a" + strings.Repeat(", a", 1599) + " insert into Most;\n" +
			"from S order by a" + strings.Repeat(", a", 1600) + " insert into More;\n--! more than 1600 columns",
		"let columns": "from S let c = a" + strings.Repeat(", c = a", 1600) + " insert into Out;\n--! more than 1600 columns",
		"rows that a write handles": "insert into T values (1);\n" +
			"delete from T where exists (select from generate_series(1, 1000000000) n where n < 0);\n--! more than 250000000 rows",
	} {
		if err := runCase(t, "define stream S (a long); define table T (a long);\n"+script+"\n"); err != nil {
			t.Errorf("%s: %.300s", name, err)
		}
	}
}
