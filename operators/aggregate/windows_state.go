package aggregate

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// Save writes for each partition its progress, its groups, and the cells of each open window.
func (w *windows) Save(e *column.Encoder) {
	e.Bool(w.warned)
	operators.SavePartitions(w.ctx, e, func(part int32) {
		p := column.At(&w.parts, part)
		e.Bool(p.started)
		for _, n := range p.numbers() {
			e.Int(*n)
		}
		e.Count(w.known.Len(part))
		for slot := w.known.First(part); slot != column.NoRow; slot = w.known.Next(slot) {
			w.keys.SaveKey(e, slot)
			for turn := range w.overlap {
				w.saveCell(e, slot*w.overlap+turn)
			}
		}
		for turn := range w.overlap {
			list := part*w.overlap + turn
			e.Count(w.members.Len(list))
			for at := w.members.First(list); at != column.NoRow; at = w.members.Next(at) {
				w.keys.SaveKey(e, at/w.overlap)
				e.Word(w.cells[at].stamp)
				e.Int(w.cells[at].id)
			}
		}
	})
	w.purger.Save(e, w.keys)
}

func (p *progress) numbers() [5]*int64 {
	return [...]*int64{&p.open, &p.newest, &p.seen, &p.late, &p.mover}
}

// Load reads what Save wrote.
func (w *windows) Load(d *column.Decoder) {
	w.warned = d.Bool()
	operators.LoadPartitions(d, func(part int32) {
		p := column.At(&w.parts, part)
		p.started = d.Bool()
		for _, n := range p.numbers() {
			*n = d.Int()
		}
		w.locate(p)
		for range d.Count() {
			slot := w.loadGroup(d, part)
			for turn := range w.overlap {
				w.loadCell(d, slot*w.overlap+turn)
			}
		}
		for turn := range w.overlap {
			for range d.Count() {
				at := w.loadGroup(d, part)*w.overlap + turn
				if !w.cells[at].used {
					w.use(part, at)
				}
				w.cells[at] = cell{d.Word(), d.Int(), true}
			}
		}
	})
	w.purger.Load(d, w.keys)
}

func (w *windows) loadGroup(d *column.Decoder, part int32) int32 {
	slot := w.keys.LoadKey(d)
	w.reserve()
	w.meet(part, slot)
	return slot
}

func (w *windows) saveCell(e *column.Encoder, at int32) {
	matters := w.cells[at].used || w.lasting
	if e.Bool(matters); !matters {
		return
	}
	w.set.Save(e, at)
	for i := range w.latest.Cols {
		e.Value(w.latest.Cols[i].Value(int(at)))
	}
}

func (w *windows) loadCell(d *column.Decoder, at int32) {
	if !d.Bool() {
		return
	}
	w.set.Load(d, at)
	for i := range w.latest.Cols {
		w.latest.Cols[i].Set(int(at), d.Value(w.latest.Cols[i].Type))
	}
}

// Report counts as waiting the rows that the open windows will give.
func (w *windows) Report() operators.Status {
	status := operators.Status{Rows: w.inUse, WaitingSince: math.MaxInt64, WaitingFor: "a row past the window's end"}
	status.Bytes = w.keys.Bytes() + w.set.Bytes() + w.latest.Bytes() + w.known.Bytes() + w.members.Bytes() +
		24*len(w.cells) + 16*len(w.groups) + 80*len(w.parts)
	for _, c := range w.cells {
		if c.used {
			status.Waiting, status.WaitingSince = status.Waiting+1, min(status.WaitingSince, c.stamp)
		}
	}
	if status.Waiting == 0 {
		status.WaitingSince, status.WaitingFor = 0, ""
	}
	return status
}
