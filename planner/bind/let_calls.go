package bind

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/sql"
)

// maxBack is how many rows previous looks back.
const maxBack = 1 << 24

// letScope is a place in an expression of a let clause.
type letScope struct {
	*letBinder
	column *letColumn    // whose over clause applies, if any
	until  *let.Grouping // in whose condition it is
	soFar  bool          // inside prefix

	acc      *scalar.Expr // inside the step of a scan
	updating *structure   // inside an update
}

// letCall is a call that has been bound, so that it need not be again.
type letCall struct {
	call        *sql.Call
	grouping    *let.Grouping
	soFar       bool
	value       *scalar.Expr
	keepsValues bool // its state grows with every row
}

func (s letScope) binder() *scalar.Binder {
	binder := intercepting(s.b.binder(s.r), s.special)
	binder.Column = func(c *sql.Column) (*scalar.Expr, error) {
		switch {
		case isAcc(c) && s.acc != nil:
			return s.acc, nil
		case isAcc(c) && s.updating != nil:
			return nil, notAValue(c)
		}
		return s.resolve(c)
	}
	return binder
}

func isAcc(e sql.Expr) bool {
	c, ok := e.(*sql.Column)
	return ok && c.Qualifier.Text == "" && c.Name.Is("acc")
}

func (s letScope) grouping() (g *let.Grouping, err error) {
	switch {
	case s.until != nil:
		return s.until, nil
	case s.column == nil:
		return s.groupingOf(nil)
	}
	s.column.grouping, err = s.groupingOf(s.column.Over)
	return s.column.grouping, err
}

// callSite is a call with the window that it is under.
type callSite struct {
	letScope
	*sql.Call
	g *let.Grouping
}

// special binds the calls that look beyond one row.
func (s letScope) special(e sql.Expr) (*scalar.Expr, error) {
	call, ok := e.(*sql.Call)
	if !ok {
		return nil, nil
	}
	if s.readsStructure(call) {
		return s.read(call)
	}
	bind, err := s.howToBind(call)
	if bind == nil {
		return nil, err
	}
	g, err := s.grouping()
	if err != nil {
		return nil, err
	}
	alone := s.acc == nil && s.updating == nil && s.until == nil // it means the same wherever it is written
	for _, c := range s.calls {
		if alone && c.value != nil && c.grouping == g && c.soFar == s.soFar && sql.Equal(c.call, call) {
			return c.value, nil
		}
	}
	value, err := bind(callSite{s, call, g})
	if err == nil && alone {
		s.calls = append(s.calls, letCall{call: call, grouping: g, soFar: s.soFar, value: value})
	}
	return value, err
}

// howToBind returns nil for a scalar function.
func (s letScope) howToBind(call *sql.Call) (func(callSite) (*scalar.Expr, error), error) {
	if f := s.builtIn(call); f != nil && f.bind != nil {
		if len(call.Args) < f.fewest || len(call.Args) > f.most {
			if scalar.IsFunction(call.Name.Text) {
				return nil, nil
			}
			return nil, f.misuse(call)
		}
		return f.bind, nil
	} else if f != nil && f.structure != nil {
		return nil, sql.Errorf(call.Pos, sql.SyntaxError, "%s must be a column of its own", f.name()).
			WithHint("write let s = %s", f.signature)
	}
	if user := s.b.function(call.Name.Text); (user == nil || user.Aggregate) && (&aggregate.Binder{Rows: s.b.binder(s.r)}).Is(call) {
		return callSite.aggregateOfEnough, nil
	}
	return nil, nil
}

// whole reports whether a window function sees the whole window, and not the rows so far.
func (c callSite) whole() (bool, error) {
	switch {
	case c.soFar || c.g.Slides():
		return false, nil
	case c.until != nil:
		return false, sql.Errorf(c.Pos, sql.WindowingError, "%s needs the whole window, whose end this condition decides", c.Name.Text).
			WithHint("write prefix(%s) for the rows so far", sql.Format(c.Call))
	case !c.g.Closes():
		return false, sql.Errorf(c.Pos, sql.WindowingError, "%s needs a window; for all rows so far write prefix(%s)",
			c.Name.Text, sql.Format(c.Call)).
			WithHint("or add one, as in over (every 1 min) or over (last 10 rows)")
	}
	return true, nil
}

// aggregateOfEnough is aggregate under min_periods, which makes it null while it has too few values.
func (c callSite) aggregateOfEnough() (*scalar.Expr, error) {
	value, err := c.aggregate()
	if err != nil || c.column == nil || c.column.Over == nil || c.column.Over.MinPeriods == nil {
		return value, err
	}
	counting := c
	counting.Call = c.callOf("count", c.Args[:min(len(c.Args), 1)]...)
	counting.Filter = c.Filter
	count, err := counting.aggregate()
	if err != nil {
		return nil, err
	}
	isEnough, err := c.apply(string(sql.Ge), count, longConstant(c.column.Over.MinPeriods.Int))
	if err != nil {
		return nil, err
	}
	return c.apply("if", isEnough, value, scalar.Constant(column.NullOf(value.Type)))
}

func (c callSite) aggregate() (*scalar.Expr, error) {
	whole, err := c.whole()
	if err != nil {
		return nil, err
	}
	binder := aggregate.Binder{Rows: c.binder(), PerRow: true, Describe: c.plan.Describe}
	place, err := binder.Bind(c.Call)
	if err != nil {
		return nil, err
	}
	call := binder.Calls[place]
	if whole {
		return c.plan.Whole(c.g, call), nil
	}
	if c.g.Kind == sql.NoWindow && call.KeepsRows() {
		c.calls = append(c.calls, letCall{call: c.Call, keepsValues: true})
	}
	return c.plan.Running(c.g, call), nil
}

// callOf returns a call to stand in the place of this one.
func (c callSite) callOf(name string, args ...sql.Expr) *sql.Call {
	return &sql.Call{Pos: c.Pos, Name: sql.Name{Pos: c.Pos, Text: name}, Args: args}
}

func (c callSite) apply(name string, args ...*scalar.Expr) (*scalar.Expr, error) {
	return (&scalar.Binder{Dialect: scalar.Streaming}).Apply(c.Pos, name, args...)
}

func longConstant(n int64) *scalar.Expr { return scalar.Constant(column.LongValue(n)) }

// asAggregate binds the call as an aggregate of another name.
func asAggregate(name string) func(callSite) (*scalar.Expr, error) {
	return func(c callSite) (*scalar.Expr, error) {
		c.Call = c.callOf(name, c.Args...)
		return c.aggregate()
	}
}

func (c callSite) prefix() (*scalar.Expr, error) {
	c.soFar = true
	return c.binder().Bind(c.Args[0])
}

// rowNumber counts the rows of the window up to the current one.
func (c callSite) rowNumber() (*scalar.Expr, error) {
	if !c.g.Slides() {
		return c.plan.Position(c.g), nil
	}
	return c.special(c.callOf("count"))
}

func (c callSite) previous() (*scalar.Expr, error) {
	back := int64(1)
	if len(c.Args) > 1 {
		var err error
		back, err = c.b.constants().integer(c.Args[1], "the number of rows of previous")
		if err != nil {
			return nil, err
		}
		if back < 0 || back > maxBack {
			return nil, sql.Errorf(c.Args[1].Position(), sql.InvalidParameterValue,
				"previous looks back from 0 to %d rows, not %d", maxBack, back)
		}
	}
	values, err := c.binder().BindAll(append(c.Args[:1:1], c.Args[min(len(c.Args), 2):]...)...)
	if err == nil {
		values, err = c.binder().Unify(values...)
	}
	if err != nil {
		return nil, err
	}
	earlier := c.plan.Previous(c.g, values[0], int(back))
	if len(values) == 1 && !c.g.Slides() {
		return earlier, nil
	}
	values = append(values, scalar.Constant(column.NullOf(earlier.Type)))
	number, err := c.rowNumber()
	if err != nil {
		return nil, err
	}
	exists, err := c.apply(">", number, longConstant(back))
	if err != nil {
		return nil, err
	}
	return c.apply("if", exists, earlier, values[1])
}

func (c callSite) delta() (*scalar.Expr, error) {
	value, err := c.binder().Bind(c.Args[0])
	if err != nil {
		return nil, err
	}
	earlier, err := c.previous()
	if err != nil {
		return nil, err
	}
	return c.apply("-", value, earlier)
}

// remembering refuses a sliding window for a function whose state cannot forget a row.
func remembering(bind func(callSite) (*scalar.Expr, error)) func(callSite) (*scalar.Expr, error) {
	return func(c callSite) (*scalar.Expr, error) {
		if c.g.Slides() {
			return nil, sql.Errorf(c.Pos, sql.WindowingError,
				"%s carries on from row to row, so it cannot have a sliding window", c.Name.Text).
				WithHint("give it a column of its own, with only by in its over")
		}
		return bind(c)
	}
}

func (c callSite) ema() (*scalar.Expr, error) {
	alpha, err := c.b.constants().value(c.Args[1], "the alpha of ema")
	if err != nil {
		return nil, err
	}
	if a := alpha.Float(); !alpha.Type.IsNumber() || !(a > 0 && a <= 1) {
		return nil, wrongArgument(c.Args[1], "the alpha of ema", "above 0 and at most 1")
	}
	value, err := c.binder().BindAs(c.Args[0], column.Double)
	if err != nil {
		return nil, err
	}
	return c.plan.Smooth(c.g, value, alpha.Float()), nil
}

// scan gives acc the type of init, and starts again with a wider one if step has that.
func (c callSite) scan() (*scalar.Expr, error) {
	init, err := c.binder().Bind(c.Args[0])
	if err != nil {
		return nil, err
	}
	for {
		inner := c.letScope
		var carry func(*scalar.Expr) *scalar.Expr
		inner.acc, carry = c.plan.Scan(c.g, init)
		if init.Type == column.Unknown {
			inner.acc = init
		}
		step, err := inner.binder().Bind(c.Args[1])
		if err != nil {
			return nil, err
		}
		if init.Type.IsDecimal() && step.Type.IsDecimal() && step.Type.Scale() > max(init.Type.Scale(), mostScanPlaces) {
			// Each product has more places than the last, so the value has to be rounded somewhere.
			step, err = c.binder().Assign(step, column.DecimalOf(decimal.MaxDigits, max(init.Type.Scale(), mostScanPlaces)))
			if err != nil {
				return nil, err
			}
		}
		both, err := c.binder().Unify(init, step)
		if err != nil {
			return nil, err
		}
		if both[0].Type == init.Type {
			return carry(both[1]), nil
		}
		init = both[0]
	}
}

// mostScanPlaces is the scale up to which the value of a scan grows.
const mostScanPlaces = 18

func (c callSite) matchPattern() (*scalar.Expr, error) {
	pattern, err := c.b.constants().text(c.Args[1], "the pattern of match_pattern")
	if err != nil {
		return nil, err
	}
	label, err := c.binder().BindAs(c.Args[0], column.String)
	if err != nil {
		return nil, err
	}
	matches, err := c.plan.Match(c.g, label, pattern)
	if err != nil {
		return nil, sql.Errorf(c.Args[1].Position(), sql.InvalidParameterValue, "the pattern of match_pattern is wrong: %v", err)
	}
	return matches, nil
}
