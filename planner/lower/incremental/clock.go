package incremental

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/incremental"
	"github.com/freshet-sql/freshet/sql"
)

// trend is how a value changes as something rises. To rise or to fall includes staying the same.
type trend int

const (
	stays trend = iota
	rises
	falls
	unknown
)

func (t trend) reversed() trend { return [...]trend{stays, falls, rises, unknown}[t] }

// plus returns the trend of a sum.
func (t trend) plus(other trend) trend {
	switch {
	case t == stays:
		return other
	case other == stays || other == t:
		return t
	}
	return unknown
}

// trendOf says how e changes as its parts for which isVariable holds rise.
func trendOf(e *scalar.Expr, isVariable func(*scalar.Expr) bool) trend {
	if isVariable(e) {
		return rises
	}
	name, args := e.AsCall()
	trends := make([]trend, len(args))
	for i, arg := range args {
		trends[i] = trendOf(arg, isVariable)
	}
	varying := slices.IndexFunc(trends, func(t trend) bool { return t != stays })
	if varying < 0 {
		return stays
	}
	if len(args) == 2 {
		switch name {
		case "+":
			return keepingOrder(e, trends[0].plus(trends[1]))
		case "-":
			return keepingOrder(e, trends[0].plus(trends[1].reversed()))
		case ">", ">=":
			return trends[0].plus(trends[1].reversed())
		case "<", "<=":
			return trends[1].plus(trends[0].reversed())
		}
	}
	if slices.ContainsFunc(trends[varying+1:], func(t trend) bool { return t != stays }) {
		return unknown
	}
	switch name := sql.FoldCall(name); {
	case name == "not":
		return trends[0].reversed()
	case name == "::" && len(args) == 1 && (isInstant(e.Type) && isInstant(args[0].Type) || e.Type == column.Long && args[0].Type == column.Int),
		slices.Contains(roundingFunctions, name) && isInstant(args[varying].Type) && varying <= 1,
		name == "*" && e.Type.IsInteger() && isPositive(args[1-varying]),
		name == "/" && e.Type.IsInteger() && isPositive(args[1]):
		return trends[varying]
	}
	return unknown
}

// roundingFunctions keep the order of the instants that they are given.
var roundingFunctions = []string{sql.FoldCall("date_trunc"), sql.FoldCall("date_bin"), sql.FoldCall("time_bucket"), sql.FoldCall("epoch_ms")}

// keepingOrder is the trend of a sum, unless it is one that wraps around at midnight, or is not compared by its words.
func keepingOrder(sum *scalar.Expr, t trend) trend {
	if isInstant(sum.Type) || sum.Type.IsInteger() || sum.Type == column.Interval {
		return t
	}
	return unknown
}

func isInstant(t column.Type) bool { return t.InMicros() == column.Timestamp || t == column.Date }

func isPositive(e *scalar.Expr) bool {
	value, known := e.AsConstant()
	return known && value.Type.IsInteger() && !value.Null && value.Word > 0
}

func isClock(e *scalar.Expr) bool {
	_, args := e.AsCall()
	return e.ReadsClock() && len(args) == 0
}

func misuseOfClock(e *scalar.Expr) error {
	return sql.Errorf(e.Pos, sql.FeatureNotSupported, "a materialized view cannot use the clock here, where it has no stable answer").
		WithHint("it can compare a column with the clock in where, as in ts > now() - interval '1 hour'; a plain view can use it anywhere")
}

func (l *lowering) refuseClock(list []*scalar.Expr) {
	for _, e := range list {
		if e != nil && e.ReadsClock() {
			l.fail(misuseOfClock(e))
		}
	}
}

// filterByClock lowers a condition whose outcome for a row changes once, as the clock passes some value of the row.
func (l *lowering) filterByClock(s *step, condition *scalar.Expr) *step {
	if name, args := condition.AsCall(); name == string(sql.Eq) {
		s = l.filterByClock(s, l.apply(string(sql.Ge), args...))
		return l.filterByClock(s, l.apply(string(sql.Le), args...))
	}
	value, test, ok := splitAtClock(condition)
	byClock, byValue := trendOf(test, isClock), trendOf(test, isBare)
	if !ok || byClock == unknown || byValue == unknown {
		l.fail(misuseOfClock(condition))
		return s
	}
	s, ids := l.withValues(s, s.columns(), []*scalar.Expr{value})
	spec := incremental.ClockFilter{
		Input: l.inputOf(s, nil), Column: s.places(ids)[0], Condition: test, Leaves: byClock == falls, Descending: byClock == byValue,
	}
	out := l.add("follow the clock", "where "+condition.Describe(l.columns), spec, s.layout, s)
	out.order = s.order
	out.isConstant = false
	out.appends = s.appends && !spec.Leaves
	out.grows = s.grows && !spec.Leaves
	return out
}

// splitAtClock returns the one value that a condition takes from the row, and the condition with that value as its column 0.
func splitAtClock(condition *scalar.Expr) (value, test *scalar.Expr, ok bool) {
	ok = true
	test = condition.Replace(func(part *scalar.Expr) *scalar.Expr {
		if isClock(part) && !isInstant(part.Type) && !part.Type.IsInteger() { // the time of day falls at midnight
			ok = false
		}
		if part.ReadsClock() || len(part.Columns()) == 0 {
			return nil
		}
		ok = ok && (value == nil || scalar.Equal(value, part)) && (isInstant(part.Type) || part.Type.IsInteger())
		value = part
		return scalar.Column(0, part.Type)
	})
	if value == nil {
		value = scalar.Constant(column.LongValue(0))
	}
	return value, test, ok
}
