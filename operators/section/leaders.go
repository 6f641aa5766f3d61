package section

import (
	"cmp"
	"slices"

	"github.com/tidwall/btree"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// leaders keeps the keys in the order of order by, so that a top N need not look at the rest.
// A key leaves its tree before its row changes, and comes back after.
type leaders struct {
	less  func(a, b int32) bool
	trees []*btree.BTreeG[int32] // by partition
}

// bytesPerLeader is what a key takes in a tree whose nodes are half full.
const bytesPerLeader = 10

// rankedBy returns the order by of a selection that is the first few keys in an order
// which only their own rows decide, and otherwise nil.
func (d *Definition) rankedBy() []*scalar.Expr {
	if !d.perKey() || d.Limit == aggregate.NoLimit || d.Having != nil || d.Where != nil || len(d.GroupBy) > 0 {
		return nil
	}
	var keys []*scalar.Expr
	for _, key := range d.OrderBy {
		e := d.Columns[key.Column]
		if !d.isOfRow(e) {
			return nil
		}
		keys = append(keys, e)
	}
	return keys
}

func (s *section) newLeaders(columns []int) *leaders {
	order := slices.Clone(s.OrderBy)
	for i := range order {
		order[i].Column = columns[i]
	}
	return &leaders{less: func(a, b int32) bool {
		return cmp.Or(column.CompareRows(order, s.latest, int(a), s.latest, int(b)),
			cmp.Compare(s.latest.Meta[a].ID, s.latest.Meta[b].ID)) < 0
	}}
}

func (l *leaders) of(part int32) *btree.BTreeG[int32] {
	tree := column.At(&l.trees, part)
	if *tree == nil {
		*tree = btree.NewBTreeGOptions(l.less, btree.Options{NoLocks: true})
	}
	return *tree
}

func (l *leaders) appendFirst(dst []int32, part int32, n int) []int32 {
	tree := l.of(part)
	for i := range min(n, tree.Len()) {
		slot, _ := tree.GetAt(i)
		dst = append(dst, slot)
	}
	return dst
}
