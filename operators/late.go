package operators

import (
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// LateRun is how many late rows in a row suggest that a wild time came before them.
const LateRun = 10

// WarnOfLateRun names the row that made such a run late, by the word in its time column.
func WarnOfLateRun(ctx Context, time column.Field, word int64) {
	ctx.Warn(fmt.Sprintf("%d rows were late since the row with %s = %s moved time on; "+
		"#reorder:guard rejects a wild time, and #reorder:bounded waits for stragglers",
		LateRun, time.Name, column.Value{Type: time.Type, Word: word}))
}
