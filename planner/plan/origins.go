package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/join"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/operators/rollup"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/operators/section"
)

// Origins says for each column which input column it is a copy of in every row, or that it is Computed.
// A column of a join's right side is no such copy: a row may lack that side, or have many of it.
func (n *Node) Origins() []Origin {
	origins := slices.Repeat([]Origin{Computed}, len(n.Schema))
	copy(origins, n.leadingOrigins())
	return origins
}

func (n *Node) leadingOrigins() []Origin {
	if n.Copies != nil || len(n.Inputs) == 0 {
		return n.Copies
	}
	switch op := n.Op.(type) {
	case row.Project:
		return originsOf(op)
	case aggregate.Selector:
		return selectedOrigins(&op.Selection)
	case aggregate.Windows:
		if op.Fill {
			return nil // an empty window has no row to copy from
		}
		return selectedOrigins(&op.Selection)
	case aggregate.Gap:
		return selectedOrigins(&op.Selection)
	case section.Definition:
		return selectedOrigins(&op.Selection)
	case rollup.Spec, let.Merge:
		return nil
	case probe.Join:
		port := slices.Index(op.Ports, 0)
		if port < 0 || op.Sides[1].Outer {
			return nil
		}
		return allOf(port, n.Inputs[port].From)
	case join.Engine:
		if snapshot, ok := op.(join.Snapshot); ok && snapshot.Full {
			return nil
		}
		var origins []Origin
		for _, col := range op.Common().Sides[join.Left].Output {
			origins = append(origins, Origin{Port: len(n.Inputs) - 1, Column: col})
		}
		return origins
	}
	return allOf(0, n.Input())
}

func allOf(port int, input *Node) []Origin {
	origins := make([]Origin, len(input.Schema))
	for col := range origins {
		origins[col] = Origin{Port: port, Column: col}
	}
	return origins
}

// OriginOf returns the column of the first input that an expression is, or Computed.
func OriginOf(e *scalar.Expr) Origin {
	if col, bare := e.AsColumn(); bare {
		return Origin{Column: col}
	}
	return Computed
}

func originsOf(values []*scalar.Expr) []Origin {
	origins := make([]Origin, len(values))
	for i, value := range values {
		origins[i] = OriginOf(value)
	}
	return origins
}

// selectedOrigins sees through the keys of the groups, which a selection reads as columns after those of its input.
func selectedOrigins(s *aggregate.Selection) []Origin {
	origins := originsOf(s.Columns[:s.Width])
	for i, origin := range origins {
		switch key := origin.Column - len(s.Input); {
		case origin == Computed || key < 0:
		case key < len(s.GroupBy):
			origins[i] = OriginOf(s.GroupBy[key])
		default:
			origins[i] = Computed
		}
	}
	return origins
}

// ColumnsOf returns the columns that some expressions read, sorted and distinct.
func ColumnsOf(list ...*scalar.Expr) []int {
	var columns []int
	for _, e := range list {
		columns = append(columns, e.Columns()...)
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}
