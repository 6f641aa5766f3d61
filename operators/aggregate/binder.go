package aggregate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// Binder checks the aggregate calls of one query, and collects the different ones.
type Binder struct {
	// Rows binds the arguments, and gives the dialect and the user's aggregates.
	Rows *scalar.Binder
	// CountNulls makes count and distinct_count take null for a value, as Siddhi does.
	CountNulls bool
	// PerRow allows calls whose result depends on the row that asks.
	PerRow bool
	// Describe writes a bound argument for Call.Meaning. It is nil where no state is stored.
	Describe func(*scalar.Expr) string

	Calls   []*Call
	written map[string][]boundCall // by outline
}

type boundCall struct {
	call   *sql.Call
	places []int
}

// Is reports whether a call names an aggregate. It pays no heed to over.
// A user's function hides an aggregate of the library, and bit_or(a, b) is the scalar function.
func (b *Binder) Is(call *sql.Call) bool {
	if user := b.user(call); user != nil {
		return user.Aggregate
	}
	fn := lookup(call)
	return fn != nil && (len(call.Args) <= len(fn.params) || !scalar.IsFunction(call.Name.Text))
}

// Contains reports whether an expression calls an aggregate without over, outside subqueries.
func (b *Binder) Contains(e sql.Expr) (found bool) {
	sql.Walk(e, func(e sql.Expr) bool {
		call, ok := e.(*sql.Call)
		found = found || ok && call.Over == nil && b.Is(call)
		return !found
	})
	return found
}

func (b *Binder) user(call *sql.Call) *scalar.UserFunction {
	if b.Rows.User == nil || call.Namespace.Text != "" {
		return nil
	}
	if defined := b.Rows.User(call.Name.Text); defined != nil {
		return defined
	}
	return scalar.RegisteredAggregate(call.Name.Text)
}

// Bind checks a call for which Is holds, and returns its place in Calls.
func (b *Binder) Bind(call *sql.Call) (int, error) {
	places, err := b.BindResults(call, 1)
	if err != nil {
		return 0, err
	}
	return places[0], nil
}

// BindResults is Bind for a call that is given n names, as in extremes(x) as (low, high).
func (b *Binder) BindResults(call *sql.Call, n int) ([]int, error) {
	results := []*function{lookup(call)}
	if user := b.user(call); user != nil {
		results = userFunctions(user)
	}
	if len(results) != n {
		return nil, sql.Errorf(call.Pos, sql.DatatypeMismatch, "the number of results of %s is %d, not %d",
			call.Name.Text, len(results), n).
			WithHint("select it on its own, with a name for each result: %s(...) as (a, b)", call.Name.Text)
	}
	key := outline(call)
	for _, earlier := range b.written[key] {
		if sql.Equal(earlier.call, call) && !b.Calls[earlier.places[0]].volatile() {
			return earlier.places, nil
		}
	}
	var places []int
	for i, fn := range results {
		c, err := b.bind(call, fn)
		if err != nil {
			return nil, err
		}
		c.Meaning = sql.Fold(c.Name)
		if b.Describe != nil {
			c.Meaning = c.describe(i, b.Describe)
		}
		places = append(places, len(b.Calls))
		b.Calls = append(b.Calls, c)
	}
	if b.written == nil {
		b.written = map[string][]boundCall{}
	}
	b.written[key] = append(b.written[key], boundCall{call, places})
	return places, nil
}

// outline is the same for equal calls, and seldom for others.
func outline(call *sql.Call) string {
	var text []byte
	sql.Walk(call, func(e sql.Expr) bool {
		switch e := e.(type) {
		case *sql.Column:
			text = append(text, sql.Fold(e.Name.Text)...)
		case *sql.Literal:
			text = strconv.AppendInt(text, e.Int, 10)
		}
		return true
	})
	return string(text)
}

func (c *Call) volatile() bool { return slices.ContainsFunc(c.Args, (*scalar.Expr).Volatile) }

func (b *Binder) bind(call *sql.Call, fn *function) (*Call, error) {
	c := &Call{Name: fn.name(), fn: fn, pos: call.Pos, inSQL: b.Rows.Dialect == scalar.SQL, distinct: call.Distinct || fn.distinct}
	args, err := c.writtenArguments(call)
	if err != nil {
		return nil, err
	}
	for i, arg := range args {
		if err := b.bindArgument(c, fn.params[i], arg); err != nil {
			return nil, err
		}
	}
	if fn.check != nil {
		if err := fn.check(c, b.Rows); err != nil {
			return nil, err
		}
	}
	c.values = len(c.Args)
	c.strict = max(c.values-fn.nullable, 0)
	if fn.countsNulls && b.CountNulls && !call.Distinct {
		c.strict = 0
	}
	c.Type, c.PerRow = fn.result(c), c.PerRow || fn.perRow
	if c.PerRow && (!b.PerRow || c.distinct || len(call.OrderBy) > 0) {
		return nil, sql.Errorf(call.Pos, sql.GroupingError, "%s gives each row a value of its own, which has no meaning here", c.Name).
			WithHint("use it without distinct or order by in a cross section, a let column or a sliding window")
	}
	return c, b.bindClauses(c, call)
}

// writtenArguments returns the arguments in the order of the function's parameters.
func (c *Call) writtenArguments(call *sql.Call) ([]sql.Expr, error) {
	fn, args := c.fn, call.Args
	if call.WithinGroup {
		if !fn.sorts || len(call.OrderBy) != 1 {
			return nil, c.misuse(call.Pos, "%s does not take this within group", c.Name)
		}
		args, c.descending = append([]sql.Expr{call.OrderBy[0].Expr}, args...), call.OrderBy[0].Desc
	}
	if len(args) > len(fn.params) || len(args) < len(fn.params)-fn.optional || call.Distinct && len(args) == 0 {
		return nil, c.misuse(call.Pos, "wrong number of arguments for %s: %d", call.Name.Text, len(args))
	}
	if fn.needsWithinGroup && !call.WithinGroup {
		return nil, c.misuse(call.Pos, "%s needs within group", c.Name)
	}
	return args, nil
}

func (c *Call) misuse(pos sql.Pos, format string, args ...any) error {
	return sql.Errorf(pos, sql.UndefinedFunction, format, args...).WithHint("write %s", c.fn.signature)
}

func (b *Binder) bindArgument(c *Call, p param, written sql.Expr) error {
	arg, err := b.Rows.Bind(written)
	if err != nil {
		return err
	}
	_, quoted := written.(*sql.Literal)
	_, parameter := written.(*sql.Param)
	if p.accepts == nil || arg.Type == column.Unknown || (parameter || quoted && arg.Type == column.String) && !p.accepts(arg.Type) {
		if arg, err = b.Rows.Assign(arg, p.natural); err != nil {
			return err
		}
	}
	if p.accepts != nil && !p.accepts(arg.Type) {
		return c.misuse(written.Position(), "%s needs %s, not %s of type %s", c.Name, p.what, sql.Format(written), arg.Type)
	}
	if p.valid == nil {
		c.Args = append(c.Args, arg)
		return nil
	}
	var known bool
	if c.setting, known = arg.AsConstant(); known && p.valid(c.setting) {
		return nil
	}
	if params := b.Rows.Params; !known && params != nil && params.Values == nil && len(arg.Columns()) == 0 {
		c.setting = column.NullOf(arg.Type) // the statement is only being described
		return nil
	}
	return sql.Errorf(written.Position(), sql.InvalidParameterValue, "%s needs %s", c.Name, p.what).WithHint("write %s", c.fn.signature)
}

func (b *Binder) bindClauses(c *Call, call *sql.Call) error {
	for _, item := range call.OrderBy {
		if call.WithinGroup {
			break
		}
		key, err := b.Rows.Bind(item.Expr)
		if err != nil {
			return err
		}
		if c.fn.ordered {
			nullsFirst := item.Nulls == sql.NullsFirst || item.Nulls != sql.NullsLast && item.Desc && c.inSQL
			c.orderBy = append(c.orderBy, column.SortKey{Column: len(c.Args), Desc: item.Desc, NullsFirst: nullsFirst})
			c.Args = append(c.Args, key)
		}
	}
	if call.Filter == nil {
		return nil
	}
	filter, err := b.Rows.Condition(call.Filter)
	c.Args, c.filtered = append(c.Args, filter), true
	return err
}

// userFunctions returns a function for each result of a user's aggregate.
func userFunctions(user *scalar.UserFunction) []*function {
	var params []param
	var arrays []*scalar.Expr
	for i, field := range user.Params {
		params = append(params, param{natural: field.Type})
		arrays = append(arrays, scalar.Column(i, column.ArrayOf(field.Type)))
	}
	var results []*function
	for i, field := range user.Results {
		results = append(results, &function{
			signature: user.Name + "(" + strings.Join(user.Params.Names(), ", ") + ")",
			params:    params, result: gives(field.Type), ordered: true, keepsRows: true,
			state: func(j job) state { return j.listed(listUser(user.Call(j.pos, i, arrays...), len(arrays), j.env)) },
		})
	}
	return results
}
