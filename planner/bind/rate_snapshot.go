package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

// plainColumnsOfSnapshot returns rate.Definition.Plain for a snapshot of aggregates over a window, whose
// first width columns come out. It warns of a column that will not be what its reader is likely to expect.
func plainColumnsOfSnapshot(b *queryBinder, q *sql.StreamQuery, r rows, width int) []int {
	selector, ok := r.node.Op.(aggregate.Selector)
	if !ok {
		return nil
	}
	var plain []int
	warned := false
	for i, value := range selector.Columns[:width] {
		if !variesInGroup(&selector.Selection, value) {
			continue
		}
		followsNewest := selector.Removal == aggregate.OldestFirst && !readsCall(&selector.Selection, value)
		if followsNewest {
			plain = append(plain, i)
		}
		if warned || followsNewest && len(selector.GroupBy) > 0 {
			continue
		}
		warned = true
		if len(selector.GroupBy) == 0 {
			b.warn(q.Rate.Pos, "this snapshot has one row, with %s of a single row, where Siddhi's has each row of the window", r.fields[i].Name).
				WithHint("take one snapshot of the rows and another of the aggregates")
		} else {
			b.warn(q.Rate.Pos, "this snapshot can take %s from a row that has left the window", r.fields[i].Name).
				WithHint("read the row's columns through an aggregate, such as last")
		}
	}
	return plain
}

// variesInGroup reports whether a selected value reads an input column other than through a key of group by.
func variesInGroup(s *aggregate.Selection, value *scalar.Expr) bool {
	if slices.ContainsFunc(s.GroupBy, func(key *scalar.Expr) bool { return scalar.Equal(key, value) }) {
		return false
	}
	if col, isColumn := value.AsColumn(); isColumn {
		return col < len(s.Input)
	}
	_, args := value.AsCall()
	return slices.ContainsFunc(args, func(arg *scalar.Expr) bool { return variesInGroup(s, arg) })
}

// readsCall reports whether a selected value reads the result of an aggregate.
func readsCall(s *aggregate.Selection, value *scalar.Expr) bool {
	firstResult := len(s.Input) + len(s.GroupBy) + len(s.Extras)
	return slices.ContainsFunc(value.Columns(), func(col int) bool { return col >= firstResult })
}
