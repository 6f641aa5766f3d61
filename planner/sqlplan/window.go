package sqlplan

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

type windowFunction struct {
	function     relational.WindowFunction
	signature    string
	fewest, most int
	result       column.Type // Unknown for that of the first argument
}

var windowFunctions = map[string]windowFunction{
	"rownumber":   {relational.RowNumber, "row_number()", 0, 0, column.Long},
	"rank":        {relational.Rank, "rank()", 0, 0, column.Long},
	"denserank":   {relational.DenseRank, "dense_rank()", 0, 0, column.Long},
	"percentrank": {relational.PercentRank, "percent_rank()", 0, 0, column.Double},
	"cumedist":    {relational.CumeDist, "cume_dist()", 0, 0, column.Double},
	"ntile":       {relational.Ntile, "ntile(n)", 1, 1, column.Int},
	"lag":         {relational.Lag, "lag(x [, offset [, default]])", 1, 3, column.Unknown},
	"lead":        {relational.Lead, "lead(x [, offset [, default]])", 1, 3, column.Unknown},
	"firstvalue":  {relational.FirstValue, "first_value(x)", 1, 1, column.Unknown},
	"lastvalue":   {relational.LastValue, "last_value(x)", 1, 1, column.Unknown},
	"nthvalue":    {relational.NthValue, "nth_value(x, n)", 2, 2, column.Unknown},
}

// windowCall is a bound call with over.
type windowCall struct {
	relation.WindowCall
	spelling
	partition []*scalar.Expr
	order     []relation.SortKey
}

func (w *windowCall) sortsLike(other *windowCall) bool {
	sameKey := func(a, b relation.SortKey) bool {
		return a.Desc == b.Desc && a.NullsFirst == b.NullsFirst && scalar.Equal(a.Value, b.Value)
	}
	return slices.EqualFunc(w.partition, other.partition, scalar.Equal) && slices.EqualFunc(w.order, other.order, sameKey)
}

// withWindows adds the results of some calls, with one node for all that sort alike.
func withWindows(n relation.Node, pending []*windowCall) relation.Node {
	for len(pending) > 0 {
		first := pending[0]
		var alike []*windowCall
		alike, pending = lists.Split(pending, first.sortsLike)
		calls := lists.Map(alike, func(w *windowCall) relation.WindowCall { return w.WindowCall })
		n = relation.New(&relation.Window{Input: n, Partition: first.partition, Order: first.order, Calls: calls})
	}
	return n
}

// window returns the result of a call with over.
func (c *clause) window(call *sql.Call) (*scalar.Expr, error) {
	if c.allowed&windows == 0 {
		return nil, sql.Errorf(call.Pos, sql.WindowingError, "window functions are not allowed in %s", c.name).
			WithHint("compute it in a subquery, and use its column here")
	}
	w := &windowCall{spelling: spell(call)}
	for _, earlier := range c.found.windows {
		if w.is(earlier.spelling) {
			return c.readAt(earlier.ID, call.Pos), nil
		}
	}
	inner := c.within("a window function", aggregates)
	result, err := inner.windowFunction(w)
	if err != nil {
		return nil, err
	}
	if err := inner.windowSpec(w, call.Over); err != nil {
		return nil, err
	}
	name := call.Name.Text + "()"
	switch {
	case w.Aggregate != nil:
		w.ID = c.resultOf(w.Aggregate, name)
	case len(w.Args) > 0 && w.Args[0].Type == result:
		w.ID = c.columnLike(w.Args[0], name)
	default:
		w.ID = c.newColumn(name, result)
	}
	c.found.windows = append(c.found.windows, w)
	return c.readAt(w.ID, call.Pos), nil
}

// windowFunction sets the function and the arguments of w, and returns the type of its result.
func (c *clause) windowFunction(w *windowCall) (column.Type, error) {
	call := w.syntax
	f, known := windowFunctions[sql.FoldCall(call.Name.Text)]
	switch {
	case !known && c.isAggregate(call):
		bound, err := c.bindAggregate(call, 1)
		if err != nil {
			return 0, err
		}
		w.Aggregate = bound[0]
		w.Args = bound[0].Args
		return w.Aggregate.Type, nil
	case !known && scalar.IsFunction(call.Name.Text):
		return 0, sql.Errorf(call.Pos, sql.WrongObjectType,
			"over specified, but %s is not a window function nor an aggregate function", call.Name.Text)
	case !known:
		return 0, sql.Errorf(call.Pos, sql.UndefinedFunction, "there is no window function %s", call.Name.Text).
			Suggest(call.Name.Text, windowNames())
	case len(call.Args) < f.fewest || len(call.Args) > f.most || call.Star || call.Distinct || call.Filter != nil || len(call.OrderBy) > 0:
		return 0, sql.Errorf(call.Pos, sql.UndefinedFunction, "wrong arguments for %s", call.Name.Text).
			WithHint("write %s over (...)", f.signature)
	}
	args, err := c.binder.BindAll(call.Args...)
	if err != nil {
		return 0, err
	}
	w.Function = f.function
	w.Args, err = c.completeArguments(f.function, args)
	if err != nil || f.result != column.Unknown {
		return f.result, err
	}
	return w.Args[0].Type, nil
}

func windowNames() (names []string) {
	for _, f := range windowFunctions {
		name, _, _ := strings.Cut(f.signature, "(")
		names = append(names, name)
	}
	for _, f := range aggregate.Functions() {
		names = append(names, f.Name)
	}
	return names
}

// completeArguments converts the arguments of a function, and adds those that may be left out.
func (c *clause) completeArguments(f relational.WindowFunction, args []*scalar.Expr) ([]*scalar.Expr, error) {
	switch f {
	case relational.Ntile:
		return assignAll(c.binder, args, column.Int)
	case relational.NthValue:
		n, err := c.binder.Assign(args[1], column.Int)
		return []*scalar.Expr{args[0], n}, err
	case relational.Lag, relational.Lead:
		defaults := []*scalar.Expr{nil, scalar.Constant(column.IntValue(1)), scalar.Constant(column.NullOf(column.Unknown))}
		args = append(args, defaults[len(args):]...)
		values, err := c.binder.Unify(args[0], args[2])
		if err != nil {
			return nil, err
		}
		offset, err := c.binder.Assign(args[1], column.Int)
		return []*scalar.Expr{values[0], offset, values[1]}, err
	}
	return args, nil
}
