package bind

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/sql"
)

// ofWindow binds a function of the window family by whether it sees the whole window or the rows so far.
func ofWindow(whole, soFar func(callSite) (*scalar.Expr, error)) func(callSite) (*scalar.Expr, error) {
	return func(c callSite) (*scalar.Expr, error) {
		isWhole, err := c.whole()
		switch {
		case err != nil:
			return nil, err
		case isWhole:
			return whole(c)
		}
		return soFar(c)
	}
}

func (c callSite) windowLength() (*scalar.Expr, error) {
	if c.until != nil {
		return c.rowNumber()
	}
	return ofWindow(func(c callSite) (*scalar.Expr, error) { return c.plan.Length(c.g), nil }, callSite.rowNumber)(c)
}

func (c callSite) isFirst() (*scalar.Expr, error) {
	number, err := c.rowNumber()
	if err != nil {
		return nil, err
	}
	return c.apply("=", number, longConstant(1))
}

func (c callSite) isFirstOfWhole() (*scalar.Expr, error) {
	first, err := c.isFirst()
	if err != nil {
		return nil, err
	}
	return c.plan.Wait(c.g, first), nil
}

func (c callSite) isLastOfWhole() (*scalar.Expr, error) {
	return c.apply("=", c.plan.Position(c.g), c.plan.Length(c.g))
}

func (callSite) isLast() (*scalar.Expr, error) { return scalar.Constant(column.BoolValue(true)), nil }

func (c callSite) startTime() (*scalar.Expr, error) {
	whole, err := c.whole()
	switch {
	case err != nil:
		return nil, err
	case c.g.Kind == sql.LastRows:
		return c.firstTime()
	}
	return c.plan.Start(c.g, whole), nil
}

// firstTime returns the time of the first row in a sliding window.
func (c callSite) firstTime() (*scalar.Expr, error) {
	rowTime := func(*sql.Column) (*scalar.Expr, error) { return c.plan.RowTime(), nil }
	binder := aggregate.Binder{Rows: &scalar.Binder{Column: rowTime}, Describe: c.plan.Describe}
	if _, err := binder.Bind(c.callOf("first", &sql.Column{Pos: c.Pos})); err != nil {
		return nil, err
	}
	return c.plan.Running(c.g, binder.Calls[0]), nil
}

func (c callSite) endTime() (*scalar.Expr, error) {
	whole, err := c.whole()
	if err != nil {
		return nil, err
	}
	return c.plan.End(c.g, whole), nil
}

func (c callSite) elapsed() (*scalar.Expr, error) {
	if !c.g.Slides() {
		return c.plan.Elapsed(c.g), nil
	}
	first, err := c.firstTime()
	if err != nil {
		return nil, err
	}
	return c.apply("-", c.plan.RowTime(), first)
}

func (c callSite) sinceLast() (*scalar.Expr, error) { return c.plan.SinceLast(c.g), nil }

// rearranging binds reverse or sort. Over the rows so far the current row is the last, so it gets
// what the aggregate pick gives, unless the aggregate isNull says that its value is null.
func rearranging(whole func(*let.Plan, *let.Grouping, *scalar.Expr) *scalar.Expr,
	isNull, pick string) func(callSite) (*scalar.Expr, error) {
	return ofWindow(func(c callSite) (*scalar.Expr, error) {
		value, err := c.binder().Bind(c.Args[0])
		if err != nil {
			return nil, err
		}
		return whole(c.plan, c.g, value), nil
	}, func(c callSite) (*scalar.Expr, error) {
		missing := c.callOf(isNull, &sql.IsNull{Pos: c.Pos, X: c.Args[0]})
		return c.binder().Bind(c.callOf("if", missing, &sql.Literal{Pos: c.Pos}, c.callOf(pick, c.Args...)))
	})
}
