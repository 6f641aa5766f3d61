package probe

import "github.com/freshet-sql/freshet/internal/data/column"

// replayedSide returns the side whose own window takes its rows back through the join, or -1.
func (j Join) replayedSide() int {
	for i, s := range j.Sides {
		if s.Window != nil && s.Window.TakesBack() && s.Probes.Has(column.Expired) && s.Probes.Has(column.Current) {
			return i
		}
	}
	return -1
}

// TakesBack reports whether the join has pairs that it will take back.
func (j Join) TakesBack() bool { return j.replayedSide() >= 0 }

// Replay emits the pairs that the held rows now make.
func (j *join) Replay() {
	spec := Join{Sides: [2]Side{j.sides[0].Side, j.sides[1].Side}}
	if i := spec.replayedSide(); i >= 0 {
		j.sides[i].window.Replay()
	}
}

func (j *join) Adjust() {
	for _, w := range j.windows {
		w.Adjust()
	}
}
