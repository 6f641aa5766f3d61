package incremental

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/incremental"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// A stream with a watermark has no more rows below its latest time. This file works out what follows
// from that for other columns, and so which state can be freed. A list of floors stands for the lowest of them.

// maxFloors bounds a list, which could double with each join.
const maxFloors = 16

// lowestOf returns the floors of changes that come from either of two places, or nil if one has none.
func lowestOf(a, b []incremental.Floor) []incremental.Floor {
	if len(a) == 0 || len(b) == 0 || len(a)+len(b) > maxFloors {
		return nil
	}
	return slices.Concat(a, b)
}

// floorsOf returns those of a value, if it rises with a column that has some.
func (s *step) floorsOf(value *scalar.Expr) []incremental.Floor {
	columns := value.Columns()
	if len(columns) != 1 || s.floors[columns[0]] == nil || value.Volatile() || addsMonths(value) || trendOf(value, isBare) != rises {
		return nil
	}
	return lists.Map(s.floors[columns[0]], func(floor incremental.Floor) incremental.Floor {
		floor.Value = substitute(value, map[int]*scalar.Expr{columns[0]: floor.Value})
		return floor
	})
}

// addsMonths finds the one sum that can fall as a time rises: 23:00 on 30 January and 01:00 on the 31st end on the same day.
func addsMonths(e *scalar.Expr) bool {
	name, args := e.AsCall()
	return slices.ContainsFunc(args, func(arg *scalar.Expr) bool {
		value, known := arg.AsConstant()
		hasMonths := known && value.Type == column.Interval && !value.Null && calendar.UnpackSpan(value.Text).Months != 0
		return hasMonths && (name == "+" || name == "-") || addsMonths(arg)
	})
}

func substitute(e *scalar.Expr, values map[int]*scalar.Expr) *scalar.Expr {
	return e.Replace(func(part *scalar.Expr) *scalar.Expr {
		if id, bare := part.AsColumn(); bare {
			return values[id]
		}
		return nil
	})
}

func floorsAmong(s *step, key []int) map[int][]incremental.Floor {
	floors := map[int][]incremental.Floor{}
	for _, id := range key {
		floors[id] = s.floors[id]
	}
	return floors
}

// expiryBy frees a key once one of its columns has no more changes. It names that column by its place in a layout.
func expiryBy(s *step, key, layout []int) incremental.Expiry {
	for _, id := range key {
		if s.floors[id] != nil {
			return incremental.Expiry{Column: slices.Index(layout, id), Floors: s.floors[id]}
		}
	}
	return incremental.Expiry{}
}

// deadlineOf finds a value of the rows of one side that is at least some value of their partners, which has floors.
// A row whose deadline is below those can get no new partner, and lose none.
func deadlineOf(side, other *step, conditions []*scalar.Expr) (*scalar.Expr, []incremental.Floor) {
	for _, c := range lowerBounds(side, conditions) {
		floors := other.floorsOf(c.Given)
		if !side.appends { // the row must also stay while it may be retracted
			floors = lowestOf(floors, side.floorsOf(c.Indexed))
		}
		if floors != nil {
			return c.Indexed, floors
		}
	}
	return nil, nil
}

// lowerBounds returns the conditions under which a value of one side is at least a value of the other.
func lowerBounds(side *step, conditions []*scalar.Expr) []plan.Comparison {
	var found []plan.Comparison
	for _, condition := range conditions {
		c, ok := plan.AsComparison(condition, side.columns().Has)
		if ok && (c.Op == sql.Eq || c.Op == sql.Ge || c.Op == sql.Gt) {
			found = append(found, c)
		}
	}
	return found
}

// floorsOfPairs gives a column floors if neither its own side nor the other can change a pair in which it is below them.
func floorsOfPairs(p pairing) map[int][]incremental.Floor {
	floors := map[int][]incremental.Floor{}
	for i, side := range p.sides {
		other := p.sides[1-i]
		for id, own := range side.floors {
			if other.isConstant && !p.outer[1-i] {
				floors[id] = own
			}
		}
		for _, c := range lowerBounds(side, p.conditions) {
			if id, bare := c.Indexed.AsColumn(); bare && floors[id] == nil && !p.outer[1-i] {
				floors[id] = lowestOf(side.floors[id], other.floorsOf(c.Given))
			}
		}
	}
	return floors
}
