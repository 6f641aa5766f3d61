package engine

import (
	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/sql"
)

// change runs an update, a delete or an insert ... on conflict at its place among the entries.
func (e *Engine) change(statement sql.Statement, _ []column.Value) (Result, error) {
	return Result{}, sql.Errorf(statement.Position(), sql.FeatureNotSupported, "this statement is not supported")
}
