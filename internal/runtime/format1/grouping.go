package format1

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/rollup"
)

func readSelector(r *reader, spec aggregate.Selector) {
	if len(spec.GroupBy) == 0 {
		aggregates := r.aggregates("", spec.Calls, false)
		r.eachPartition(func(part int32) {
			r.ints(r.table("size"), part, "rows")
			aggregates.read(part)
		})
		return
	}
	groups := r.table("groups")
	aggregates := r.aggregates("groups", spec.Calls, false)
	r.eachKey(groups, func(group int32) {
		r.ints(r.table("groups/size"), group, "rows")
		aggregates.read(group)
	})
	r.idle(groups, r.table("groups/idle"))
}

// readEventWindows reads for each partition its progress, its groups with their panes, and the panes of each open window.
func readEventWindows(r *reader, spec aggregate.Windows) {
	overlap := int32(spec.Overlap())
	progress := r.table("progress")
	groups := r.table("groups")
	panes := r.table("groups/panes")
	lastRows := r.table("groups/last row")
	aggregates := r.aggregates("groups", spec.Calls, false)

	readPanes := func(group int32) {
		for pane := group * overlap; pane < (group+1)*overlap; pane++ {
			if !r.Bool() {
				continue
			}
			aggregates.read(pane)
			for _, c := range lastRows.Columns {
				r.cell(lastRows, pane, c.Name)
			}
		}
	}
	readOpenWindow := func(part, position int32) {
		r.repeat(func() {
			pane := r.key(groups)*overlap + position
			r.table("open windows").push(part*overlap+position, pane)
			panes.set(pane, "stamp", r.Word())
			panes.set(pane, "id", r.Int())
			panes.setBool(pane, "has rows", true)
		})
	}

	r.table("warned").setBool(0, "value", r.Bool())
	r.eachPartition(func(part int32) {
		progress.setBool(part, "started", r.Bool())
		r.ints(progress, part, "oldest open window", "newest open window", "last row at", "late run", "moved by")
		r.eachKey(groups, readPanes)
		for position := range overlap {
			readOpenWindow(part, position)
		}
	})
	r.idle(groups, r.table("groups/idle"))
}

func readRollup(r *reader, spec rollup.Spec) {
	r.table("progress").set(0, "newest", r.Word())
	cells := r.table("cells")
	latest := r.table("cells/latest")
	aggregates := r.aggregates("cells", spec.Calls, false)
	r.repeat(func() {
		cell := r.keyOf(cells, 0)
		latest.set(cell, "time", r.Word())
		latest.set(cell, "row", int64(r.row(r.table("latest rows"))))
		aggregates.read(cell)
	})

	// A key began with the place of its unit in the definition, where it now has the unit.
	units := cells.Rows().Cols[cells.ColumnIndex("key 1")].Words
	for i, level := range units {
		if level < 0 || level >= int64(len(spec.Levels)) {
			r.Fail(column.ErrDamaged)
			return
		}
		units[i] = int64(spec.Levels[level].Unit)
	}
}
