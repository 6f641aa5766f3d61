package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

func (w *windowCall) values() []*scalar.Expr { return slices.Concat(w.args, w.limits) }

func (w *windowCall) sortsLike(other *windowCall) bool {
	return w.partitioned == other.partitioned && slices.EqualFunc(w.keys, other.keys, func(a, b sortKey) bool {
		return a.desc == b.desc && a.nullsFirst == b.nullsFirst && scalar.Equal(a.value, b.value)
	})
}

// window adds the results of calls that sort alike.
type window struct {
	columnsOf
	input node
	calls []*windowCall
}

func withWindows(n node, pending []*windowCall) node {
	for len(pending) > 0 {
		w := &window{input: n}
		w.calls, pending = split(pending, pending[0].sortsLike)
		reads := valuesOf(w.calls[0].keys)
		for _, call := range w.calls {
			reads = slices.Concat(reads, call.values(), call.offsets[:])
		}
		w.columnsOf = over([]node{n}, mapped(w.calls, func(call *windowCall) int { return call.id }), reads...)
		n = w
	}
	return n
}

func (n *window) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	reads := need.plus(readBy(conditions...))
	calls, _ := split(n.calls, func(call *windowCall) bool { return reads.has(call.id) })
	if len(calls) == 0 {
		return b.build(n.input, need, conditions)
	}
	keys, partitioned := calls[0].keys, calls[0].partitioned
	below, above := split(conditions, n.only(bareColumns(valuesOf(keys[:partitioned]))))
	reads, values := need.plus(readBy(above...)), valuesOf(keys)
	for _, call := range calls {
		values = append(values, call.values()...)
	}
	in, places := b.withValues(b.build(n.input, reads.plus(readBy(values...)), below), reads, values)
	results, order := mapped(calls, func(call *windowCall) int { return call.id }), sortKeysAt(keys, places)
	op := &relational.Window{Input: in.op, Partition: order[:partitioned], Order: order[partitioned:]}
	out := in.then(func() string { return "window " + b.names(results) + " over (" + b.describeOrder(keys) + ")" })
	places = places[len(keys):]
	for _, call := range calls {
		op.Calls, places = append(op.Calls, b.windowCall(call, places, out)), places[len(call.values()):]
	}
	out.op, out.layout = op, slices.Concat(in.layout, results)
	return b.filter(out, need, above)
}

func bareColumns(values []*scalar.Expr) ids {
	bare, _ := split(values, func(e *scalar.Expr) bool {
		_, ok := e.AsColumn()
		return ok
	})
	return readBy(bare...)
}

// windowCall takes the places of the call's values.
func (b *builder) windowCall(w *windowCall, places []int, reader *stream) *relational.WindowCall {
	call := &relational.WindowCall{Function: w.function, Aggregate: w.aggregate, Args: places[:len(w.args)], Type: b.columns[w.id].Type}
	call.Frame = relational.Frame{Unit: w.frame.Unit, Start: relational.FrameBound{Kind: w.frame.Start.Kind},
		End: relational.FrameBound{Kind: w.frame.End.Kind}, Exclude: w.frame.Exclude}
	places = places[len(w.args):]
	for i, bound := range []*relational.FrameBound{&call.Frame.Start, &call.Frame.End} {
		bound.Offset = b.compile(w.offsets[i], nil, reader)
		if bound.Offset != nil && w.frame.Unit == sql.RangeFrame {
			bound.Key, bound.Limit, places = places[0], places[1], places[2:]
		}
	}
	return call
}
