package aggregate

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// userAggregate is what all aggregates of users have in common. The rest is in Call.body.
var userAggregate = function{
	ordered: true, keepsRows: true,
	result:     func(c *Call) column.Type { return c.body.Type },
	accumulate: func(j job) accumulator { return j.listed(listUser(j.body, j.values, j.env)) },
}

// userFunction returns the function that a call of a user's aggregate is checked against.
func userFunction(user *scalar.UserFunction) *function {
	fn := userAggregate
	fn.signature = user.Name + "(" + strings.Join(user.Params.Names(), ", ") + ")"
	for _, field := range user.Params {
		fn.params = append(fn.params, param{natural: field.Type})
	}
	return &fn
}

// userBody returns one result of a user's aggregate, over a row that has an array for each argument.
func userBody(user *scalar.UserFunction, pos sql.Pos, result int) *scalar.Expr {
	var arrays []*scalar.Expr
	for i, field := range user.Params {
		arrays = append(arrays, scalar.Column(i, column.ArrayOf(field.Type)))
	}
	return user.Call(pos, result, arrays...)
}

// listUser hands the rows to a user's aggregate.
func listUser(body *scalar.Expr, arguments int, env *scalar.Env) listing {
	program, err := scalar.Compile(body)
	return func(rows *column.Batch) (column.Value, error) {
		if err != nil {
			return null, err
		}
		arrays := column.Batch{Cols: make([]column.Vector, arguments), Meta: rows.Meta[:1]}
		for i := range arrays.Cols {
			array := arrayOf(&rows.Cols[i])
			arrays.Cols[i] = column.Vector{Type: array.Type, Texts: []string{array.Text}}
		}
		result := program.Eval(&arrays, env)
		if failures := program.Failures(); len(failures) > 0 {
			return null, failures[0].Err
		}
		return result.Value(0), nil
	}
}
