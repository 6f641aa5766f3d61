package sqlplan

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/sql"
)

// build returns the stream of the statement, and then those of its subqueries.
func (p *Plan) build(in Input, target *table.Table) ([]*stream, error) {
	x := &p.planner.exec
	x.Env, x.MaxBytes = cmp.Or(in.Env, &scalar.Env{}), cmp.Or(in.MaxBytes, DefaultMaxBytes)
	b := &builder{planner: p.planner, snapshots: in.Snapshots, table: target,
		cells: map[int]*column.Value{}, shared: map[*commonTable]*stream{}}
	streams := append([]*stream{b.exactly(p.node, p.columns)}, mapped(b.subqueries, b.buildSubquery)...)
	if lost := streams[0].outer; len(lost) > 0 && b.err == nil {
		b.places(nil, lost)
	}
	return streams, b.err
}

// run is the one place where a fault of ours becomes an error of the statement.
func (p *Plan) run(in Input, target *table.Table, use func(relational.Operator) error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = sql.Errorf(sql.Pos{}, sql.InternalError, "internal error: %v", fault)
		}
	}()
	streams, err := p.build(in, target)
	if err != nil {
		return err
	}
	return use(streams[0].op)
}

func (p *Plan) collect(ctx context.Context, in Input, target *table.Table) (all *column.Batch, err error) {
	p.planner.exec.Context = ctx
	err = p.run(in, target, func(op relational.Operator) error {
		all, err = relational.Collect(&p.planner.exec, op, p.planner.columns.Pick(p.columns))
		return err
	})
	return all, err
}

// Explain describes the operators, one a line, without running them.
func (p *Plan) Explain(in Input) (string, error) {
	streams, err := p.build(in, nil)
	if p.Target != nil {
		streams[0] = streams[0].then(label("write " + p.Target.Name))
	}
	var out strings.Builder
	seen := map[*stream]bool{}
	for _, s := range streams {
		s.explain(&out, 0, seen)
	}
	return cmp.Or(out.String(), "one row\n"), err
}

// Rows is a running query. It works only during Next, and must be closed.
type Rows struct {
	exec *relational.Exec
	next func() (*column.Batch, bool)
	stop func()
	err  error
}

var errClosed = errors.New("the query is closed")

// Query starts a select.
func (p *Plan) Query(in Input) *Rows {
	r := &Rows{exec: &p.planner.exec}
	r.next, r.stop = iter.Pull(func(yield func(*column.Batch) bool) {
		r.err = p.run(in, nil, func(op relational.Operator) error {
			return op.Run(r.exec, func(b *column.Batch) error {
				if !yield(b) {
					return errClosed
				}
				return nil
			})
		})
	})
	return r
}

// Next returns some rows, which are valid until the next call, or nil at the end.
// If ctx ends, so does the query: with its cause if that is a *sql.Error, else with 57014.
func (r *Rows) Next(ctx context.Context) (*column.Batch, error) {
	r.exec.Context = ctx
	if err := r.exec.Interrupted(); err != nil {
		r.stop()
		r.err = err
	}
	b, _ := r.next()
	return b, r.err
}

// Close ends the query. It may be called more than once.
func (r *Rows) Close() { r.stop() }

// Insert returns the rows that a plain insert adds to Target, in its schema, and
// those of its returning clause, if it has one. The caller owns both.
func (p *Plan) Insert(ctx context.Context, in Input) (rows, returned *column.Batch, err error) {
	if written, ok := p.node.(*values); ok && p.Schema == nil && len(written.computed) == 0 && written.isAll(p.columns) {
		return written.rows, nil, p.checkGivenNulls(written.rows)
	}
	all, err := p.collect(ctx, in, nil)
	if err != nil {
		return nil, nil, err
	}
	rows, returned = p.splitReturned(all.Cols)
	return rows, returned, p.checkGivenNulls(rows)
}

func (p *Plan) splitReturned(columns []column.Vector) (rows, returned *column.Batch) {
	n := len(columns) - len(p.Schema)
	if p.Schema != nil {
		returned = &column.Batch{Cols: columns[n:]}
	}
	return &column.Batch{Cols: columns[:n:n]}, returned
}

// maxWriteSteps bounds the rows that Changes handles in all its operators. The
// engine waits for it, and a timeout would not give the same outcome on a replay.
const maxWriteSteps = 250_000_000

// Changes works out what a plan that is InEngine does to the table of its Target,
// and the rows of its returning clause. It changes nothing but the counters of serial columns.
func (p *Plan) Changes(target *table.Table, in Input) (_ table.Changes, returned *column.Batch, err error) {
	p.planner.exec.MaxSteps = maxWriteSteps
	in.Env = cmp.Or(in.Env, &scalar.Env{})
	p.provideNumbers(in.Env, target)
	all, err := p.collect(context.Background(), in, target)
	if err != nil {
		return table.Changes{}, nil, err
	}
	rows, returned := p.splitReturned(all.Cols[1:])
	return p.sortOut(&all.Cols[0], rows), returned, nil
}

// sortOut inserts the rows that have no handle.
func (p *Plan) sortOut(handles *column.Vector, rows *column.Batch) table.Changes {
	var held, updated, inserted []int32
	for row, handle := range handles.Words {
		if handles.IsNull(row) {
			inserted = append(inserted, int32(row))
		} else {
			held, updated = append(held, int32(handle)), append(updated, int32(row))
		}
	}
	if p.deletes {
		return table.Changes{Delete: held}
	}
	c := table.Changes{Update: held, Updated: column.NewBatch(p.Target.Schema), Insert: column.NewBatch(p.Target.Schema)}
	c.Updated.Gather(rows, updated)
	c.Insert.Gather(rows, inserted)
	return c
}
