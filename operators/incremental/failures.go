package incremental

import (
	"errors"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// Fallible is an operator that may have left out rows on which an expression failed.
type Fallible interface {
	// Failure returns the error of one such row that has not been retracted, or nil.
	Failure() *sql.Error
}

// A failure is an error as text that can be stored: its SQLSTATE, and then its message.
const codeLength = 5

func failureOf(err error) string {
	code := sql.InternalError
	if known, ok := errors.AsType[*sql.Error](err); ok {
		code = known.Code
	}
	return string(code) + operators.DetailOf(err)
}

// failures counts the rows that have failed, by failure. The retraction of such a row fails
// in the same way, and takes it off again. No count is 0.
type failures struct {
	texts  *state.Keys
	counts state.Values[int64]
}

func newFailures(scope state.Scope) *failures {
	f := &failures{texts: state.NewKeys(scope, "failures", []column.Type{column.String})}
	f.counts.Declare(f.texts.Scope(), "rows")
	return f
}

func (f *failures) count(failure string, kind column.Kind) {
	key := column.Batch{Cols: []column.Vector{{Type: column.String, Texts: []string{failure}}}}
	slot := f.texts.Slot(&key, []int{0}, 0)
	count := f.counts.At(slot)
	*count += weightOf(kind)
	if *count == 0 {
		f.texts.Remove(slot)
	}
}

// Failure implements Fallible.
func (f *failures) Failure() *sql.Error {
	for slot := range f.texts.All() {
		text := f.texts.Value(slot, 0).Text
		return sql.Errorf(sql.Pos{}, sql.Code(text[:codeLength]), "%s", text[codeLength:])
	}
	return nil
}

// reject lists a row that has failed, unless it is the retraction of one that has been listed.
func reject(ctx operators.Context, schema column.Schema, b *column.Batch, row int, err error) {
	if !isRetraction(b.Meta[row]) {
		ctx.Reject(operators.Rejection{Schema: schema, Reason: operators.Failed, Detail: operators.DetailOf(err), Row: operators.RowOf(b, row)})
	}
}
