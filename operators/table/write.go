package table

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/probe"
)

// Write is a query's delete, update, or update or insert. Each row that it gets
// sees the changes of the one before, and makes all of its own or is rejected.
type Write struct {
	Table  *operators.Node
	Lookup probe.Lookup
	// Update gives every column of a matched row. It reads the selected columns and
	// then the table's. With none, matched rows are deleted.
	Update []*scalar.Expr
	// Insert gives every column of the row to add if none matched, from the selected ones.
	Insert []*scalar.Expr
}

// New returns the operator.
func (w Write) New(ctx operators.Context) (operators.Operator, error) {
	pair := slices.Concat(w.Lookup.Probing, w.Lookup.Held)
	op := &writer{Write: w, ctx: ctx, pairs: column.NewBatch(pair)}
	var err error
	op.finder, err = w.Lookup.NewFinder(ctx, 0)
	if err != nil {
		return nil, err
	}
	op.update, err = operators.NewEvaluator(ctx, w.Update...)
	if err != nil {
		return nil, err
	}
	op.update.Schema = pair
	op.insert, err = operators.NewEvaluator(ctx, w.Insert...)
	return op, err
}

type writer struct {
	Write
	ctx            operators.Context
	finder         *probe.Finder
	update, insert *operators.Evaluator
	pairs          *column.Batch // scratch: a row beside each that it found
	one            column.Batch  // scratch
}

func (w *writer) Push(_ int, b *column.Batch) {
	t := w.ctx.Peer(w.Table).(*Table)
	w.finder.Begin(b)
	for row := range b.Len() {
		w.finder.Find(t, row, row+1)
		changes := w.changes(t, b, row)
		changes.Insert, _ = t.numbered(changes.Insert) // without a number, the row is rejected for its null
		broken := t.tryApply(changes)
		if broken != nil {
			w.ctx.Reject(broken.rejection(w.Lookup.Probing, b, row))
		}
	}
}

// changes returns what a row does to the rows that it found.
func (w *writer) changes(t *Table, b *column.Batch, row int) Changes {
	found := w.finder.Handles
	switch {
	case len(found) == 0 && len(w.Insert) > 0:
		return Changes{Insert: w.insert.Eval(w.one.View(b, row, row+1))}
	case len(found) == 0 || len(w.Update) == 0:
		return Changes{Delete: found}
	}
	w.pairs.Reset()
	w.pairs.Gather(b, w.finder.Rows)
	t.store.Gather(w.pairs.Cols[len(b.Cols):], found)
	updated := w.update.Eval(w.pairs)
	if updated.Len() < len(found) {
		return Changes{} // the evaluator has rejected it
	}
	return Changes{Update: found, Updated: updated}
}

// Insert is a query's insert into a table. The rows that break a constraint are rejected in the query's name.
type Insert struct{ Table *operators.Node }

// New returns the operator.
func (i Insert) New(ctx operators.Context) (operators.Operator, error) {
	return &inserter{Insert: i, ctx: ctx}, nil
}

type inserter struct {
	Insert
	ctx operators.Context
}

func (i *inserter) Push(_ int, b *column.Batch) { i.ctx.Peer(i.Table).(*Table).insertEach(i.ctx, b) }
