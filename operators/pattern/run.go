package pattern

import (
	"math/bits"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// run matches a sequence that starts anew at every row and takes one row of one stream at each
// stage. The attempt that a row brings to a stage is then just the rows before it in its partition,
// and a row needs only a bit for each stage that it has passed. So a stage is tested for a whole
// batch at once, on the rows whose predecessor passed the stage before.
type run struct {
	*Spec
	ctx      operators.Context
	elements []element
	depth    int // how many earlier rows a match has

	store  *column.Store
	stored []int    // the places in Port.Held that are read of earlier rows
	trails []int32  // depth for each partition: its last rows, newest first
	passed []uint32 // by handle plus one, so that NoRow has passed nothing

	// The batch, the handles of its rows, and for each distance those of the rows that far before.
	in      *column.Batch
	handles []int32
	earlier [][]int32

	rows, picked []int32 // scratch
	kept         column.Batch
	values       column.Vector
	current      operators.Picker
	out          *column.Batch
}

// maxRun is the most stages that a run has bits for.
const maxRun = 32

func (s *Spec) isRun() bool {
	restarts := slices.ContainsFunc(s.Stages, func(stage Stage) bool { return slices.Contains(stage.Restarts, 0) })
	unusual := slices.ContainsFunc(s.Elements, func(e Element) bool {
		return e.Absent || e.Min != 1 || e.Max != 1 || len(e.Keys) > 0 || e.Rest != nil && e.Rest.Volatile()
	})
	n := len(s.Stages)
	return s.Sequence && restarts && !unusual && len(s.Ports) == 1 && len(s.Elements) == n && n > 1 && n <= maxRun
}

func (s *Spec) newRun(ctx operators.Context) (operators.Operator, error) {
	n := len(s.Stages)
	r := &run{Spec: s, ctx: ctx, elements: make([]element, n), depth: n - 1,
		earlier: make([][]int32, n-1), passed: []uint32{0}, out: s.newOutput()}
	for i := range r.elements {
		if err := r.elements[i].init(s, ctx, i); err != nil {
			return nil, err
		}
	}
	for _, ref := range s.refs() {
		if ref.Element < r.depth && ref.Column >= 0 && !slices.Contains(r.stored, ref.Column) {
			r.stored = append(r.stored, ref.Column)
		}
	}
	r.store = column.NewStore(s.Ports[0].Schema.Pick(s.Ports[0].Held).Pick(r.stored))
	return r, nil
}

func (r *run) trail(part int32) []int32 { return r.trails[int(part)*r.depth:][:r.depth] }

func (r *run) Start(part int32) {
	for len(r.trails) < (int(part)+1)*r.depth {
		r.trails = append(r.trails, column.NoRow)
	}
}

func (r *run) Push(_ int, b *column.Batch) {
	r.rows = r.rows[:0]
	for row := range b.Meta {
		if b.Meta[row].Kind == column.Current {
			r.rows = append(r.rows, int32(row))
		}
	}
	if len(r.rows) == 0 {
		return
	}
	r.admit(r.current.Pick(b, r.rows))
	for stage := range r.elements {
		r.rows = r.filter(stage, r.arriving(stage))
		for _, row := range r.rows {
			r.passed[r.handles[row]+1] |= 1 << stage
		}
	}
	r.send(r.rows)
	r.store.Recycle()
}

// admit stores a batch, and finds the rows before each.
func (r *run) admit(b *column.Batch) {
	r.in, r.kept.Cols, r.kept.Meta = b, r.kept.Cols[:0], b.Meta
	for _, place := range r.stored {
		r.kept.Cols = append(r.kept.Cols, b.Cols[r.Ports[0].Held[place]])
	}
	r.handles = r.store.AddAll(&r.kept)
	for _, handle := range r.handles {
		*column.At(&r.passed, handle+1) = 0
	}
	newer, trails := r.handles, r.trails
	for back := range r.earlier {
		r.earlier[back] = r.earlier[back][:0]
		older := column.Extend(&r.earlier[back], len(newer))
		for row, handle := range newer {
			place := &trails[int(b.Meta[row].Part)*r.depth+back]
			older[row], *place = *place, handle
		}
		newer = older
	}
	r.release(newer)
}

func (r *run) release(handles []int32) {
	for _, handle := range handles {
		if handle != column.NoRow {
			r.store.Release(handle)
		}
	}
}

// arriving lists the rows for which an attempt waits at a stage.
func (r *run) arriving(stage int) []int32 {
	r.rows = r.rows[:0]
	rows, n := column.Extend(&r.rows, len(r.handles)), 0
	for row, before := range r.earlier[0] {
		rows[n] = int32(row)
		n += int((r.passed[before+1]<<1 | 1) >> (stage & 31) & 1)
	}
	return rows[:n]
}

// filter keeps the rows that an attempt takes at a stage.
func (r *run) filter(stage int, rows []int32) []int32 {
	e := &r.elements[stage]
	if e.own != nil {
		fits := e.own.Test(r.in)
		rows = keep(rows, func(_ int, row int32) bool { return fits.Words[row] != 0 && !fits.IsNull(int(row)) })
	}
	if r.Within >= 0 && stage > 0 {
		firsts := r.earlier[stage-1]
		rows = keep(rows, func(_ int, row int32) bool { return r.in.Meta[row].Stamp-r.store.Stamp(firsts[row]) <= r.Within })
	}
	for _, c := range e.Compared {
		r.values.Type = c.With.Type
		r.values.Reset()
		r.gatherEarlier(&r.values, c.With, stage, rows)
		rows = c.keep(rows, &r.in.Cols[c.Column], &r.values)
	}
	if e.rest == nil || len(rows) == 0 {
		return rows
	}
	e.pairs.Reset()
	e.pairs.Gather(r.in, rows)
	for i, ref := range e.RestRefs {
		r.gatherEarlier(&e.pairs.Cols[len(r.in.Cols)+i], ref, stage, rows)
	}
	passing := e.rest.Passing(&e.pairs)
	for i, place := range passing {
		rows[i] = rows[place]
	}
	return rows[:len(passing)]
}

// keep filters rows in place, without a branch on the outcome.
func keep(rows []int32, passes func(i int, row int32) bool) []int32 {
	n := 0
	for i, row := range rows {
		rows[n] = row
		n += int(column.BoolWord(passes(i, row)))
	}
	return rows[:n]
}

// keep filters rows by comparing their cells with values, of which there is one for each.
func (c Comparison) keep(rows []int32, cells, values *column.Vector) []int32 {
	switch {
	case cells.Type.IsFloating():
		return keepCompared(rows, cells.Floats(), values.Floats(), cells, values, c.Accept)
	case cells.Type.InTexts():
		return keepCompared(rows, cells.Texts, values.Texts, cells, values, c.Accept)
	}
	return keepCompared(rows, cells.Words, values.Words, cells, values, c.Accept)
}

func keepCompared[T int64 | float64 | string](rows []int32, left, right []T, cells, values *column.Vector, accept Outcomes) []int32 {
	return keep(rows, func(i int, row int32) bool {
		if cells.IsNull(int(row)) || values.IsNull(i) {
			return accept&Unordered != 0
		}
		return accept&compare(left[row], right[i]) != 0
	})
}

// gatherEarlier appends a ref's value in the attempts that rows find at a stage.
func (r *run) gatherEarlier(dst *column.Vector, ref Ref, stage int, rows []int32) {
	if ref.Element >= stage || ref.Index > 0 {
		dst.Repeat(column.Value{Word: 1, Null: ref.Column != AbsentColumn}, len(rows))
		return
	}
	r.picked = r.picked[:0]
	handles, earlier := column.Extend(&r.picked, len(rows)), r.earlier[stage-ref.Element-1]
	for i, row := range rows {
		handles[i] = earlier[row]
	}
	if ref.Column >= 0 {
		ref.Column = slices.Index(r.stored, ref.Column)
	}
	gather(dst, r.store, ref, handles)
}

// send hands on the matches that end with the given rows.
func (r *run) send(rows []int32) {
	for i, ref := range r.Output {
		switch dst := &r.out.Cols[i]; {
		case ref.Element < r.depth || ref.Index > 0:
			r.gatherEarlier(dst, ref, r.depth, rows)
		case ref.Column == AbsentColumn:
			dst.Repeat(column.Value{}, len(rows))
		case ref.Column == StampColumn:
			for _, row := range rows {
				dst.AppendWord(calendar.Millis(r.in.Meta[row].Stamp))
			}
		default:
			dst.Gather(&r.in.Cols[r.Ports[0].Held[ref.Column]], rows)
		}
	}
	metas, now := column.Extend(&r.out.Meta, len(rows)), r.ctx.Now()
	for i, row := range rows {
		metas[i] = r.in.Meta[row]
		metas[i].Stamp, metas[i].Step = now, 0
	}
	r.ctx.Emit(r.out)
	r.out.Reset()
}

// waiting returns a bit for each stage that the newest row of a partition has passed, short
// of a match, and the rows of those attempts, newest first.
func (r *run) waiting(part int32) (stages uint32, rows []int32) {
	trail := r.trail(part)
	stages = r.passed[trail[0]+1] &^ (1 << r.depth)
	return stages, trail[:bits.Len32(stages)]
}

func (r *run) Forget(part int32) {
	trail := r.trail(part)
	r.release(trail)
	for i := range trail {
		trail[i] = column.NoRow
	}
	r.store.Recycle()
}

// Save writes for each partition where attempts wait, and their rows.
func (r *run) Save(e *column.Encoder) {
	for part := range r.ctx.Partitions() {
		stages, rows := r.waiting(part)
		e.Int(int64(stages))
		for _, handle := range rows {
			r.store.Save(e, handle)
		}
	}
}

func (r *run) Load(d *column.Decoder) {
	for part := range r.ctx.Partitions() {
		r.Start(part)
		stages, trail := d.Int(), r.trail(part)
		if stages>>r.depth != 0 {
			d.Fail(column.ErrDamaged)
			return
		}
		for i := range bits.Len32(uint32(stages)) {
			if trail[i] = r.store.Load(d); trail[i] == column.NoRow {
				d.Fail(column.ErrDamaged)
				return
			}
			*column.At(&r.passed, trail[i]+1) = uint32(stages >> i)
		}
	}
}

// Report counts attempts and the rows in them, as the matcher does.
func (r *run) Report() operators.Status {
	status := operators.Status{Bytes: r.store.Bytes() + 4*(len(r.trails)+len(r.passed)), WaitingFor: r.Ports[0].Stream}
	for part := range r.ctx.Partitions() {
		stages, rows := r.waiting(part)
		if len(rows) == 0 {
			continue
		}
		if since := r.store.Stamp(rows[len(rows)-1]); status.Waiting == 0 || since < status.WaitingSince {
			status.WaitingSince = since
		}
		status.Rows, status.Waiting = status.Rows+len(rows), status.Waiting+bits.OnesCount32(stages)
	}
	return status
}
