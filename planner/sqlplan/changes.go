package sqlplan

import (
	"cmp"
	"context"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/sql"
)

// maxWriteSteps bounds the rows that Changes handles in all its operators. The
// engine waits for it, and a timeout would not give the same outcome on a replay.
const maxWriteSteps = 250_000_000

// Changes works out what a plan that is InEngine does to the table of its Target,
// and the rows of its returning clause. It changes nothing but the counters of serial columns.
func (p *Plan) Changes(target *table.Table, in Input) (_ table.Changes, returned *column.Batch, err error) {
	p.exec.MaxSteps = maxWriteSteps
	in.Env = cmp.Or(in.Env, &scalar.Env{})
	p.provideNumbers(in.Env, target)
	all, err := p.collect(context.Background(), in, target)
	if err != nil {
		return table.Changes{}, nil, err
	}
	rows, returned := p.splitReturned(all.Cols[1:])
	changes, err := p.changesOf(&all.Cols[0], rows)
	return changes, returned, err
}

// changesOf inserts the rows that have no handle, and updates or deletes the others.
func (p *Plan) changesOf(handles *column.Vector, rows *column.Batch) (table.Changes, error) {
	isDeleted := func(int) bool { return p.deletes }
	if p.merge != nil {
		if err := p.checkOnce(handles); err != nil {
			return table.Changes{}, err
		}
		width := len(p.Target.Schema)
		deleted := &rows.Cols[width]
		isDeleted = func(row int) bool { return deleted.Value(row).True() }
		rows = &column.Batch{Cols: rows.Cols[:width]}
	}
	var c table.Changes
	var updated, inserted []int32
	for row, handle := range handles.Words {
		switch {
		case handles.IsNull(row):
			inserted = append(inserted, int32(row))
		case isDeleted(row):
			c.Delete = append(c.Delete, int32(handle))
		default:
			c.Update = append(c.Update, int32(handle))
			updated = append(updated, int32(row))
		}
	}
	if !p.deletes {
		c.Updated = column.NewBatch(p.Target.Schema)
		c.Updated.Gather(rows, updated)
		c.Insert = column.NewBatch(p.Target.Schema)
		c.Insert.Gather(rows, inserted)
	}
	return c, nil
}

// checkOnce refuses a merge that changes a row twice.
func (p *Plan) checkOnce(handles *column.Vector) error {
	seen := map[int64]bool{}
	for row, handle := range handles.Words {
		if handles.IsNull(row) {
			continue
		}
		if seen[handle] {
			return sql.Errorf(p.merge.Position(), sql.CardinalityViolation, "merge cannot affect a row a second time").
				WithHint("see to it that no two rows of the source match the same row of %s", p.Target.Name)
		}
		seen[handle] = true
	}
	return nil
}
