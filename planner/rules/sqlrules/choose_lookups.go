package sqlrules

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// chooseLookups finds the rows to change by a key or an index, if their filter compares it with constants.
func chooseLookups(p *relation.Plan) *relation.Plan {
	return p.Rewrite(func(n relation.Node) relation.Node {
		filter, ok := n.(*relation.Filter)
		if !ok {
			return n
		}
		target, ok := filter.Input.(*relation.Target)
		if !ok {
			return n
		}
		narrowed := *target
		narrowed.Lookup = lookupBy(target.Source, boundsOf(target, filter.Conditions))
		return relation.WithInputs(filter, &narrowed)
	})
}

// OnlyLookup returns how an index could find all the rows that a plan needs, if it has only one scan.
func OnlyLookup(p *relation.Plan) (lookup relation.Lookup) {
	scans := 0
	p.Walk(func(n relation.Node) {
		if _, isScan := n.(*relation.Scan); isScan {
			scans++
		}
		filter, isFilter := n.(*relation.Filter)
		if !isFilter {
			return
		}
		if scan, isScan := filter.Input.(*relation.Scan); isScan {
			lookup = lookupBy(scan.Source, boundsOf(&relation.Target{Source: scan.Source, IDs: scan.IDs}, filter.Conditions))
		}
	})
	if scans != 1 {
		return relation.Lookup{}
	}
	return lookup
}

// bounds are the constants that a column is compared with. Each is null if there is none.
type bounds struct{ equal, low, high column.Value }

func boundsOf(target *relation.Target, conditions []*scalar.Expr) []bounds {
	byColumn := lists.Map(target.Source.Schema, func(f column.Field) bounds {
		null := column.NullOf(f.Type)
		return bounds{null, null, null}
	})
	for _, condition := range conditions {
		c, ok := plan.AsComparison(condition, relation.Columns(target.IDs).Has)
		if !ok {
			continue
		}
		id, bare := c.Indexed.AsColumn()
		value, known := c.Given.AsConstant()
		if !bare || !known || value.Type == column.Interval {
			continue
		}
		b := &byColumn[slices.Index(target.IDs, id)]
		switch c.Op {
		case sql.Eq:
			b.equal = value
		case sql.Gt, sql.Ge:
			b.low = value
		case sql.Lt, sql.Le:
			b.high = value
		}
	}
	return byColumn
}

func lookupBy(target *relation.Source, byColumn []bounds) relation.Lookup {
	unique := lists.Map(target.Unique, func(u table.Unique) []int { return u.Columns })
	for _, index := range slices.Concat([][]int{target.Key}, unique, target.Indexes) {
		equal := lists.Map(index, func(col int) column.Value { return byColumn[col].equal })
		if len(index) > 0 && !slices.ContainsFunc(equal, func(v column.Value) bool { return v.Null }) {
			return relation.Lookup{By: index, Equal: equal}
		}
	}
	for _, index := range target.Indexes {
		if b := byColumn[index[0]]; !b.low.Null || !b.high.Null {
			return relation.Lookup{By: index[:1], Low: b.low, High: b.high}
		}
	}
	return relation.Lookup{}
}
