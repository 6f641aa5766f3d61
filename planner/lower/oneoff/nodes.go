package oneoff

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// query returns a step that has exactly the outputs of q.
func (l *lowering) query(q relation.Query) *step { return l.arrange(l.lower(q.Root), q.Outputs) }

// lower returns a step that has at least the columns of n.
func (l *lowering) lower(n relation.Node) *step {
	switch n := n.(type) {
	case *relation.OneRow:
		return l.oneRow()
	case *relation.Scan:
		return l.scan(n)
	case *relation.Values:
		return l.values(n)
	case *relation.Filter:
		in := l.lower(n.Input)
		l.boundScan(in, n)
		return l.filter(in, n.Columns(), n.Conditions)
	case *relation.Extend:
		return l.project(l.lower(n.Input), n.Columns(), n.ValueOf)
	case *relation.Expand:
		return l.expand(n)
	case *relation.Sort:
		return l.sort(n)
	case *relation.Limit:
		return l.limit(n)
	case *relation.Aggregate:
		return l.aggregate(n)
	case *relation.Distinct:
		return l.distinct(n)
	case *relation.Window:
		return l.window(n)
	case *relation.Join:
		return l.join(n)
	case *relation.MultiJoin:
		return l.lower(n.Chain(column.Sequence(len(n.Joined))))
	case *relation.Lateral:
		return l.lateral(n)
	case *relation.SetOp:
		return l.setOp(n)
	case *relation.Shared:
		return l.share(n)
	case *relation.Recursive:
		return l.recursive(n)
	case *relation.LastRound:
		return &step{op: l.workingTable(n.Round), layout: n.IDs, outer: n.Outer(), rows: 1, label: l.title(n)}
	case *relation.Target:
		return l.target(n)
	case *relation.Conflicts:
		return l.conflicts(n)
	}
	panic(fmt.Sprintf("no lowering for %T", n))
}

func (l *lowering) oneRow() *step {
	return &step{op: relational.OneRow{}, layout: []int{l.newColumn(column.Bool)}, rows: 1}
}

func (l *lowering) scan(n *relation.Scan) *step {
	layout := kept(append(slices.Clip(n.IDs), n.RowID, n.Arrival), n.Columns())
	columns := lists.Map(layout, func(id int) int {
		switch id {
		case n.RowID:
			return relational.RowIDColumn
		case n.Arrival:
			return relational.ArrivalColumn
		}
		return slices.Index(n.IDs, id)
	})
	return &step{
		op:     &relational.Scan{Rows: l.Snapshots.Of(n), Columns: columns},
		layout: layout,
		rows:   l.Snapshots.Count(n),
		label:  func() string { return fmt.Sprintf("scan %s (%s)", n.Source.Name, l.names().Columns(layout)) },
	}
}

func (l *lowering) values(n *relation.Values) *step {
	op := &relational.Values{Rows: n.Rows}
	out := &step{op: op, layout: n.IDs, rows: n.Rows.Len(), label: l.title(n)}
	if len(n.Computed) > 0 {
		// The operator writes the computed cells into its rows, and a plan never changes.
		op.Rows = column.NewBatch(l.columns.Pick(n.IDs))
		op.Rows.AppendAll(n.Rows)
	}
	for _, cell := range n.Computed {
		value := l.compile(cell.Value, nil, out)
		op.Computed = append(op.Computed, relational.ComputedCell{Row: cell.Row, Column: cell.Column, Expr: value})
	}
	return out
}

// filter applies conditions. Those that compare a column with an outer one search an index of the rows, which is built once.
func (l *lowering) filter(in *step, needed relation.Columns, conditions []*scalar.Expr) *step {
	if len(conditions) == 0 {
		return in
	}
	columns := in.columns()
	own, correlated := lists.Split(conditions, func(e *scalar.Expr) bool { return relation.ReadBy(e).Within(columns) })
	if reads := relation.ReadBy(correlated...); reads.Meets(columns) && !reads.Meets(in.outer) {
		indexed := l.filter(in, needed.Plus(reads), own)
		return l.pair(pairing{probe: l.oneRow(), build: indexed, conditions: correlated}, needed)
	}
	out := in.then(func() string { return "filter " + l.names().Conditions(conditions) })
	out.layout = kept(in.layout, needed)
	out.rows = (in.rows + 2) / 3
	out.op = &relational.Filter{
		Input: in.op, Conditions: l.compileAll(conditions, in.layout, out), Output: l.places(in.layout, out.layout),
	}
	return out
}

// expandedRows stands in for the unknown number of rows of a function. It is large, so that they are streamed and not indexed.
const expandedRows = 1 << 20

func (l *lowering) expand(n *relation.Expand) *step {
	in, places := l.withValues(l.lower(n.Input), n.Columns(), n.Exprs())
	layout, _ := lists.Split(in.layout, n.Columns().Has)
	op := &relational.Expand{Input: in.op, Keep: l.places(in.layout, layout)}
	for _, call := range n.Calls {
		generator := &relational.Generator{Function: call.Function, Args: places[:len(call.Args)], Types: l.types(call.IDs)}
		op.Generators = append(op.Generators, generator)
		places = places[len(call.Args):]
		layout = append(layout, call.IDs...)
	}
	ordinal := n.Ordinal
	if ordinal == relation.NoColumn {
		ordinal = l.newColumn(column.Long)
	}
	out := in.then(l.title(n))
	out.op = op
	out.layout = append(layout, ordinal)
	out.rows = max(in.rows, expandedRows)
	return out
}

// sortKeysAt returns the keys for an operator that has their values at the given places.
func sortKeysAt(order []relation.SortKey, places []int) []column.SortKey {
	keys := make([]column.SortKey, len(order))
	for i, key := range order {
		keys[i] = key.At(places[i])
	}
	return keys
}

func (l *lowering) sort(n *relation.Sort) *step {
	in, places := l.withValues(l.lower(n.Input), n.Columns(), n.Exprs())
	out := in.then(l.title(n))
	out.op = &relational.Sort{Input: in.op, Keys: sortKeysAt(n.Order, places)}
	return out
}

func (l *lowering) limit(n *relation.Limit) *step {
	in, places := l.withValues(l.lower(n.Input), n.Columns(), relation.ValuesOf(n.Order))
	out := in.then(l.title(n))
	out.op = &relational.Limit{
		Input: in.op, Order: sortKeysAt(n.Order, places), WithTies: n.WithTies,
		Count: l.compile(n.Count, nil, out), Offset: l.compile(n.Offset, nil, out),
	}
	return out
}

func (l *lowering) aggregate(n *relation.Aggregate) *step {
	if len(n.Keys) == 0 && len(n.Calls) == 0 {
		return l.oneRow()
	}
	in, places := l.withValues(l.lower(n.Input), n.Keys, n.Exprs())
	out := in.then(l.title(n))
	out.op = &relational.Group{Input: in.op, Keys: l.places(in.layout, n.Keys), Calls: n.Aggregates(), Args: places}
	out.layout = slices.Concat(n.Keys, n.Results())
	out.rows = min(in.rows, 1+column.BatchRows*len(n.Keys))
	return out
}

func (l *lowering) distinct(n *relation.Distinct) *step {
	in := l.lower(n.Input)
	out := in.then(l.title(n))
	out.op = &relational.Distinct{Input: in.op, Keys: l.places(in.layout, n.Keys)}
	return out
}

func (l *lowering) window(n *relation.Window) *step {
	order := n.SortKeys()
	values := relation.ValuesOf(order)
	for _, call := range n.Calls {
		values = append(values, call.RowValues()...)
	}
	in, places := l.withValues(l.lower(n.Input), n.Columns(), values)
	keys := sortKeysAt(order, places)
	places = places[len(keys):]

	op := &relational.Window{Input: in.op, Partition: keys[:len(n.Partition)], Order: keys[len(n.Partition):]}
	out := in.then(l.title(n))
	for _, call := range n.Calls {
		op.Calls = append(op.Calls, l.windowCall(call, places, out))
		places = places[len(call.RowValues()):]
	}
	out.op = op
	out.layout = slices.Concat(in.layout, n.Results())
	return out
}

// windowCall takes the places of the call's RowValues.
func (l *lowering) windowCall(call relation.WindowCall, places []int, reader *step) *relational.WindowCall {
	args, places := places[:len(call.Args)], places[len(call.Args):]
	nextBound := func(bound relation.FrameBound) relational.FrameBound {
		lowered := relational.FrameBound{Kind: bound.Kind, Offset: l.compile(bound.Offset, nil, reader)}
		if bound.Key != nil {
			lowered.Key, lowered.Limit = places[0], places[1]
			places = places[2:]
		}
		return lowered
	}
	frame := relational.Frame{Unit: call.Frame.Unit, Exclude: call.Frame.Exclude}
	frame.Start = nextBound(call.Frame.Start)
	frame.End = nextBound(call.Frame.End)
	return &relational.WindowCall{
		Function: call.Function, Aggregate: call.Aggregate, Args: args, Type: l.columns[call.ID].Type, Frame: frame,
	}
}

func (l *lowering) setOp(n *relation.SetOp) *step {
	left := l.query(relation.Query{Root: n.Left, Outputs: n.IDs})
	right := l.query(relation.Query{Root: n.Right, Outputs: n.IDs})
	out := &step{
		layout: n.IDs, outer: left.outer.Plus(right.outer), rows: left.rows + right.rows,
		label: l.title(n), inputs: []*step{left, right},
	}
	if n.Op == sql.Union {
		out.op = relational.Concat{left.op, right.op}
	} else {
		out.op = &relational.Match{Left: left.op, Right: right.op, Keys: column.Sequence(len(n.IDs)), Except: n.Op == sql.Except}
	}
	return out
}

func (l *lowering) share(n *relation.Shared) *step {
	if l.shared[n] == nil {
		in := l.query(relation.Query{Root: n.Input, Outputs: n.IDs})
		out := in.then(l.title(n))
		out.op = &relational.Shared{Input: in.op, Dependencies: l.dependencies(in)}
		l.shared[n] = out
	}
	return l.shared[n]
}

func (l *lowering) recursive(n *relation.Recursive) *step {
	working := l.workingTable(n.Round)
	start, next := l.query(n.Start), l.query(n.Step)
	op := &relational.Recursive{Start: start.op, Step: next.op, Working: working}
	if n.Distinct {
		op.Keys = column.Sequence(len(n.IDs))
	}
	return &step{op: op, layout: n.IDs, outer: n.Outer(), rows: start.rows + next.rows, label: l.title(n), inputs: []*step{start, next}}
}

// workingTable returns the rows that a recursion and the readers of its last round have in common.
func (l *lowering) workingTable(round int) *relational.WorkingTable {
	if l.rounds[round] == nil {
		l.rounds[round] = &relational.WorkingTable{Round: l.cell(round)}
	}
	return l.rounds[round]
}

// subquery makes the function that expressions call by the subquery's name.
func (l *lowering) subquery(sub *relation.Subquery) *step {
	in := l.query(sub.Query)
	op := &relational.Subquery{Kind: sub.Kind, Pos: sub.Pos, Input: in.op}
	for i, id := range sub.Params {
		op.Passes = append(op.Passes, relational.Pass{Column: i, Outer: l.cell(id)})
	}
	exec := l.Exec
	exec.Env.Provide(sub.Name, func(args []column.Vector, rows int, out *column.Vector) error {
		return op.Eval(exec, args, rows, out)
	})
	return in.then(func() string { return sub.Name })
}

func (l *lowering) target(n *relation.Target) *step {
	columns, _ := lists.Split(n.IDs, n.Columns().Has)
	layout := append([]int{n.Handle}, columns...)
	op := &relational.TableRows{Table: l.Target, Handles: l.lookUp(n), Columns: l.places(n.IDs, columns), Types: l.types(layout)}
	return &step{op: op, layout: layout, rows: len(op.Handles), label: l.title(n)}
}

func (l *lowering) lookUp(n *relation.Target) (handles []int32) {
	lookup := n.Lookup
	switch {
	case l.Target == nil:
		return nil
	case lookup.By == nil:
		return l.Target.Scan(nil)
	case lookup.Equal == nil:
		return l.Target.Between(nil, lookup.By[0], lookup.Low, lookup.High)
	}
	key := column.NewBatch(n.Source.Schema.Pick(lookup.By))
	key.AppendRow(lookup.Equal...)
	return l.Target.Equal(nil, 0, lookup.By, key, 0)
}

func (l *lowering) conflicts(n *relation.Conflicts) *step {
	in := l.query(n.Proposed)
	held := append([]int{n.Handle}, n.IDs...)
	out := in.then(l.title(n))
	out.op = &relational.Conflicts{Input: in.op, Table: l.Target, Keys: n.Keys, Types: l.types(held), Skip: n.Skip, Pos: n.Pos}
	out.layout = slices.Concat(in.layout, held)
	return out
}
