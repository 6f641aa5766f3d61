package let

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// checkLateForGroup reports whether a row of the input has missed its own group's window in some grouping.
// If the answer depends on the rows that were kept before it, it admits those first.
func (o *operator) checkLateForGroup(p *progress, row int, t int64) bool {
	for _, a := range o.assigners {
		if t < p.closedEarly && a.hasClosedEarly(o.incoming, row, t) {
			return true
		}
		if !a.takesStragglers() || t+a.Size > p.newest {
			continue
		}
		o.admit()
		if a.hasMissed(o.incoming, row, t) {
			return true
		}
	}
	return false
}

func (o *operator) rejectLate(p *progress, row int) {
	o.reject(o.incoming, row, operators.Late, "its window has closed")
	o.lateRun++
	if o.lateRun == operators.LateRun && o.Time != byClock {
		field := o.input[o.Time]
		operators.WarnOfLateRun(o.ctx, field, o.Unit().To(field.Type.Unit(), p.newest))
	}
}

// groupOf finds the group of a row that is not yet admitted.
func (a *assigner) groupOf(f *frame, row int) (g group, found bool) {
	slot := a.keys.FindRow(a.key.of(f, row, row+1), a.keyColumns, 0)
	if slot == column.NoSlot {
		return group{}, false
	}
	return a.groups[slot], true
}

// hasMissed reports whether a row that is a whole window behind its partition has no place in its group's window either.
func (a *assigner) hasMissed(f *frame, row int, t int64) bool {
	if !a.pureKeys {
		return true // its group is not known yet
	}
	g, found := a.groupOf(f, row)
	if a.Kind == sql.LastDuration {
		return found && t+a.Size <= a.windows[g.window].last
	}
	return !found || g.window == column.NoSlot || t+a.Size <= a.windows[g.window].first
}

// hasClosedEarly reports whether a row's interval is closed for its group, though not for others.
func (a *assigner) hasClosedEarly(f *frame, row int, t int64) bool {
	if a.Kind != sql.EveryDuration || !a.pureKeys {
		return false
	}
	g, found := a.groupOf(f, row)
	return found && g.window == column.NoSlot && t < g.due
}
