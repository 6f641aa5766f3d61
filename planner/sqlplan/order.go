package sqlplan

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
)

// sortKey orders rows by a value.
type sortKey struct {
	value            *scalar.Expr
	desc, nullsFirst bool
}

func valuesOf(keys []sortKey) []*scalar.Expr {
	return mapped(keys, func(key sortKey) *scalar.Expr { return key.value })
}

// sortKeysAt returns the keys for an operator that has their values at the given places.
func sortKeysAt(keys []sortKey, places []int) []column.SortKey {
	out := make([]column.SortKey, len(keys))
	for i, key := range keys {
		out[i] = column.SortKey{Column: places[i], Desc: key.desc, NullsFirst: key.nullsFirst}
	}
	return out
}

func (b *builder) describeOrder(keys []sortKey) string {
	return strings.Join(mapped(keys, func(key sortKey) string {
		if key.desc {
			return key.value.Describe(b.columns) + " desc"
		}
		return key.value.Describe(b.columns)
	}), ", ")
}

// ordered sorts rows, or takes some of them, or both.
type ordered struct {
	columnsOf
	input node
	keys  []sortKey
	limit
}

// limit says which rows of an order are wanted. Its zero value wants all.
type limit struct {
	count, offset *scalar.Expr
	ties          bool
}

func newOrdered(input node, keys []sortKey, l limit) node {
	if len(keys) == 0 && l == (limit{}) {
		return input
	}
	return &ordered{over([]node{input}, nil, append(valuesOf(keys), l.count, l.offset)...), input, keys, l}
}

func (n *ordered) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	values := valuesOf(n.keys)
	if n.limit == (limit{}) {
		in, places := b.withValues(b.build(n.input, need.plus(readBy(values...)), conditions), need, values)
		out := in.then(func() string { return "sort by " + b.describeOrder(n.keys) })
		out.op = &relational.Sort{Input: in.op, Keys: sortKeysAt(n.keys, places)}
		return out
	}
	reads := need.plus(readBy(conditions...))
	in, places := b.withValues(b.build(n.input, reads.plus(readBy(values...)), nil), reads, values)
	out := in.then(func() string { return n.describeLimit(b) })
	out.op = &relational.Limit{
		Input: in.op, Order: sortKeysAt(n.keys, places), WithTies: n.ties,
		Count: b.compile(n.count, nil, out), Offset: b.compile(n.offset, nil, out),
	}
	return b.filter(out, need, conditions)
}

func (n *ordered) describeLimit(b *builder) string {
	text := "limit all"
	if n.count != nil {
		text = "limit " + n.count.Describe(b.columns)
	}
	if n.ties {
		text += " with ties"
	}
	if n.offset != nil {
		text += " offset " + n.offset.Describe(b.columns)
	}
	if len(n.keys) > 0 {
		text += " by " + b.describeOrder(n.keys)
	}
	return text
}
