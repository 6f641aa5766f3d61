package aggregate

import (
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// The limits of event-time windows.
const (
	MaxOverlap  = 4096       // windows that one row is in
	maxFill     = 100_000    // empty windows in a row that fill makes up
	maxFillRows = 10_000_000 // in those

	// maxTime keeps the arithmetic on windows from overflowing. It is 73,000 years.
	maxTime = 1 << 61
)

// Windows is #window.tumble or #window.hop with its selection, whose Extras are the
// start and the end of the window. It keeps aggregates, not rows.
//
// Window k is [k*Slide, k*Slide+Size) in local time. It closes when a row reaches
// its end, and then gives one row for each group.
type Windows struct {
	Selection
	Time           int   // a column of Input
	Size, Slide    int64 // microseconds
	Zone           calendar.Zone
	Fill           bool
	Timeout, Purge int64 // microseconds, or 0
}

// Overlap returns how many windows can be open at once.
func (def Windows) Overlap() int64 { return (def.Size + def.Slide - 1) / def.Slide }

// A cell is one group in one window. Each group has overlap cells in a row, and
// each partition as many lists, which the windows take in turns.
type windows struct {
	Windows
	ctx          operators.Context
	intake       *Intake
	out          *Output
	plain        []int            // the places of Output.Plain in the evaluated rows
	starts, ends calendar.Buckets // window k is from starts.Start(k) to ends.Start(k)
	overlap      int32
	tick         int64
	lasting      bool

	parts   []progress
	keys    *column.Keys
	groups  []windowGroup
	known   column.Lists // by partition: the groups that have had a row, oldest first
	inUse   int          // how many groups are known; the other keys are spare
	members column.Lists // by partition and turn: the window's cells, oldest first
	cells   []cell
	latest  *column.Batch // by cell: the plain columns of its last row
	set     *Set
	purger  operators.Purger
	warned  bool

	// Rows enter the aggregates in bulk, before anything reads them.
	in                   *column.Batch
	entering, enteringIn []int32 // rows of in, and their cells
	closing, emptied     []int32
	view, gathered       column.Batch
}

// progress is how far a partition's time has come.
type progress struct {
	started      bool
	open, newest int64 // the windows that are open; none if open is the greater
	// A row with a time in [from, to) is in just those.
	from, to int64
	turn     int32 // of the window open

	seen  int64 // the clock at its last row
	late  int64 // rows in a row
	mover int64 // the time of the row that last moved time on
}

type windowGroup struct {
	cells  int32 // that have rows
	known  bool
	listed bool // scratch: it is in emptied
}

// cell has the Meta of its last row.
type cell struct {
	stamp, id int64
	used      bool
}

// New returns the operator.
func (def Windows) New(ctx operators.Context) (operators.Operator, error) {
	starts := calendar.Windows(calendar.Span{Micros: def.Slide}, def.Zone)
	w := &windows{
		Windows: def, ctx: ctx, starts: starts, ends: starts.Shifted(calendar.Span{Micros: def.Size}), overlap: int32(def.Overlap()),
		tick: def.Input[def.Time].Type.Tick(), lasting: Lasting(def.Calls), keys: column.NewKeys(Types(def.GroupBy)),
		latest: column.NewBatch(def.Input.Pick(def.Plain())), set: NewSet(def.Calls, Never, ctx.Env()),
	}
	w.purger = operators.Purger{Ctx: ctx, Keys: w.keys, Forget: w.drop}
	if w.keepsGroups() {
		w.purger.Period = def.Purge
	}
	var err error
	if w.intake, err = def.NewIntake(ctx); err != nil {
		return nil, err
	}
	for _, col := range def.Plain() {
		w.plain = append(w.plain, w.intake.Input[col])
	}
	w.out, err = def.NewOutput(ctx)
	return w, err
}

// keepsGroups reports whether a group matters once its windows have closed.
func (w *windows) keepsGroups() bool { return w.Fill || w.lasting }

func (w *windows) Push(_ int, b *column.Batch) {
	w.purger.Sweep()
	w.in = w.intake.Eval(b)
	slots := w.keys.Slots(w.in, w.intake.GroupBy)
	w.reserve()
	times, limit := &w.in.Cols[w.intake.Input[w.Time]], maxTime/w.tick
	ordinary := w.overlap == 1 && w.Timeout == 0 && !times.MayHaveNulls()
	for row := 0; row < len(slots); row++ {
		if ordinary {
			if row = w.enterOpen(row, slots, times.Words, limit); row == len(slots) {
				break
			}
		}
		meta, slot, t := &w.in.Meta[row], slots[row], times.Words[row]
		p := column.At(&w.parts, meta.Part)
		switch {
		case times.IsNull(row):
			w.reject(row, slot, operators.NullTime, "the window's time column is null")
			continue
		case t > limit || t < -limit:
			w.reject(row, slot, operators.Failed, "the time is out of range")
			continue
		case w.Timeout > 0:
			p.seen = w.ctx.Now()
			w.ctx.Wake(meta.Part, p.seen+w.Timeout)
		}
		last := p.newest
		if micros := t * w.tick; micros < p.from || micros >= p.to {
			if last = w.advance(p, micros, row); last < p.open {
				w.rejectLate(p, row, slot)
				continue
			}
		}
		p.late = 0
		w.enter(p, row, slot, last)
	}
	w.settle()
	w.finish()
}

// enterOpen is the loop of Push for tumbling windows, whose cells are their groups' slots.
// It returns the first row that is not in the open window of its partition.
func (w *windows) enterOpen(from int, slots []int32, times []int64, limit int64) (to int) {
	metas, cells, parts, tick := w.in.Meta, w.cells, w.parts, w.tick
	for to = from; to < len(slots) && int(metas[to].Part) < len(parts); to++ {
		meta, t := &metas[to], times[to]
		p, c := &parts[meta.Part], &cells[slots[to]]
		if micros := t * tick; t > limit || t < -limit || micros < p.from || micros >= p.to {
			break
		}
		if !c.used {
			w.use(meta.Part, slots[to])
		}
		p.late, c.stamp, c.id, c.used = 0, meta.Stamp, meta.ID, true
	}
	w.enteringIn = append(w.enteringIn, slots[from:to]...)
	rows := column.Extend(&w.entering, to-from)
	for i := range rows {
		rows[i] = int32(from + i)
	}
	return to
}

// reserve makes room for every key's state.
func (w *windows) reserve() {
	if groups := w.keys.Cap(); groups > len(w.groups) {
		column.At(&w.groups, groups-1)
		column.At(&w.cells, groups*int(w.overlap)-1)
		for i := range w.latest.Cols {
			kept := &w.latest.Cols[i]
			kept.Repeat(column.NullOf(kept.Type), len(w.cells)-kept.Len())
		}
	}
}

func (w *windows) turnOf(window int64) int32 {
	return int32(window - calendar.FloorTo(window, int64(w.overlap)))
}

// advance closes the windows that a row has reached the end of, and returns the last one that it is in.
func (w *windows) advance(p *progress, micros int64, row int) (last int64) {
	first, last := w.ends.Index(micros)+1, w.starts.Index(micros)
	if !p.started {
		p.started, p.open, p.newest = true, first, first-1
	}
	if first > p.open || last > p.newest {
		w.warned = w.warned && first <= p.newest+1
		w.closeBefore(p, first, w.in.Meta[row])
		p.newest = max(p.newest, last)
		p.mover = w.in.Cols[w.intake.Input[w.Time]].Words[row]
	}
	w.locate(p)
	return last
}

// locate works out what follows from a partition's open windows.
func (w *windows) locate(p *progress) {
	p.turn, p.from, p.to = w.turnOf(p.open), 0, 0
	if p.started && p.open <= p.newest {
		p.from, p.to = w.starts.Start(p.newest), min(w.starts.Start(p.newest+1), w.ends.Start(p.open))
	}
}

// enter puts a row in the open windows up to last.
func (w *windows) enter(p *progress, row int, slot int32, last int64) {
	meta, turn := &w.in.Meta[row], p.turn
	for window := p.open; window <= last; window++ {
		at := slot*w.overlap + turn
		if !w.cells[at].used {
			w.use(meta.Part, at)
		}
		w.cells[at] = cell{meta.Stamp, meta.ID, true}
		w.entering, w.enteringIn = append(w.entering, int32(row)), append(w.enteringIn, at)
		if turn++; turn == w.overlap {
			turn = 0
		}
	}
	if len(w.entering) > column.BatchRows {
		w.settle()
	}
}

// use makes a cell a member of its window.
func (w *windows) use(part, at int32) {
	slot := at / w.overlap
	w.members.PushBack(part*w.overlap+at%w.overlap, at)
	w.meet(part, slot)
	w.groups[slot].cells++
	w.purger.Remove(slot)
}

func (w *windows) meet(part, slot int32) {
	if g := &w.groups[slot]; !g.known {
		g.known = true
		w.inUse++
		w.known.PushBack(part, slot)
	}
}

// settle adds the entering rows to their cells.
func (w *windows) settle() {
	rows := w.entering
	if len(rows) == 0 {
		return
	}
	args := &w.gathered
	if from, to := int(rows[0]), int(rows[len(rows)-1])+1; w.overlap == 1 && to-from == len(rows) {
		args = w.view.View(w.in, from, to)
	} else {
		args.ResetLike(w.view.View(w.in, 0, 0))
		args.Gather(w.in, rows)
	}
	w.set.Add(args, w.enteringIn)
	for i, col := range w.plain {
		for row, at := range w.enteringIn {
			w.latest.Cols[i].Set(int(at), args.Cols[col].Value(row))
		}
	}
	w.entering, w.enteringIn = w.entering[:0], w.enteringIn[:0]
}

// closeBefore closes a partition's windows up to the given one.
func (w *windows) closeBefore(p *progress, end int64, cause column.Meta) {
	if end <= p.open {
		return
	}
	w.settle()
	stop := min(end, p.newest+1)
	if groups := int64(w.known.Len(cause.Part)); w.Fill && groups > 0 {
		if gap, limit := end-stop, min(maxFill, maxFillRows/groups); gap <= limit {
			stop = end
		} else {
			w.ctx.Warn(fmt.Sprintf("a gap of %d empty windows was not filled; the limit is %d", gap, limit))
		}
	}
	for window := p.open; window < stop; window++ {
		w.close(window, cause)
	}
	p.open = end
}

func (w *windows) close(window int64, cause column.Meta) {
	turn := w.turnOf(window)
	list := cause.Part*w.overlap + turn
	w.closing = w.closing[:0]
	if !w.Fill {
		w.closing = w.members.AppendTo(w.closing, list)
	}
	for slot := w.known.First(cause.Part); w.Fill && slot != column.NoRow; slot = w.known.Next(slot) {
		w.closing = append(w.closing, slot*w.overlap+turn)
	}
	start, end := w.starts.Start(window), w.ends.Start(window)
	for rest := w.closing; len(rest) > 0 && start < end; {
		n := min(len(rest), column.BatchRows)
		w.output(rest[:n], start, end, cause)
		rest = rest[n:]
	}
	w.out.EndStep()
	for w.members.Len(list) > 0 {
		w.vacate(w.members.PopFront(list))
	}
}

func (w *windows) output(cells []int32, start, end int64, cause column.Meta) {
	w.out.Spill()
	for _, at := range cells {
		meta := column.Meta{Stamp: cause.Stamp, ID: cause.ID, Part: cause.Part, Cause: cause.Cause}
		if c := w.cells[at]; c.used {
			meta.Stamp, meta.ID = c.stamp, c.id
		}
		w.out.Meta = append(w.out.Meta, meta)
		w.out.AppendGroup(w.keys, at/w.overlap)
	}
	column.GatherColumns(w.out.Plain, w.latest.Cols, cells)
	w.out.Extras[0].Repeat(column.Value{Word: start / w.tick}, len(cells))
	w.out.Extras[1].Repeat(column.Value{Word: end / w.tick}, len(cells))
	w.set.Results(cells, w.out.Results)
	w.out.Note(w.set)
}

// vacate empties a cell that has left its list.
func (w *windows) vacate(at int32) {
	w.cells[at] = cell{}
	w.set.Restart(at)
	for i := range w.latest.Cols {
		w.latest.Cols[i].Set(int(at), null)
	}
	slot := at / w.overlap
	if w.groups[slot].cells--; w.groups[slot].cells == 0 {
		w.noteEmpty(slot)
		w.purger.Seen(slot)
	}
}

func (w *windows) noteEmpty(slot int32) {
	if g := &w.groups[slot]; !g.listed {
		g.listed, w.emptied = true, append(w.emptied, slot)
	}
}

// finish emits, and frees the groups that are still empty. That waits until now
// because later rows of a batch may have had the same slots.
func (w *windows) finish() {
	w.out.Emit()
	if len(w.emptied) == 0 {
		return
	}
	operators.ShrinkIfSparse(w.ctx, w.keys) // first, so that a table which fills again each window stays
	for _, slot := range w.emptied {
		g := &w.groups[slot]
		if g.listed = false; g.cells == 0 && !w.keepsGroups() {
			w.unmeet(slot)
		}
	}
	w.emptied = w.emptied[:0]
	if w.keys.Len() > 2*w.inUse+operators.SpareKeys/int(w.overlap) {
		for slot := range w.keys.All() {
			if !w.groups[slot].known {
				w.keys.Delete(slot)
			}
		}
	}
}

func (w *windows) unmeet(slot int32) {
	if g := &w.groups[slot]; g.known {
		g.known = false
		w.inUse--
		w.known.Remove(w.keys.Part(slot), slot)
	}
}

// drop forgets a group.
func (w *windows) drop(slot int32) {
	part := w.keys.Part(slot)
	for turn := range w.overlap {
		at := slot*w.overlap + turn
		if w.cells[at].used {
			w.members.Remove(part*w.overlap+turn, at)
			w.groups[slot].listed = true // which keeps vacate from listing it
			w.vacate(at)
		}
		if w.lasting {
			w.set.Reset(at)
		}
	}
	w.unmeet(slot)
	w.groups[slot] = windowGroup{}
	w.purger.Remove(slot)
	w.keys.Delete(slot)
}

func (w *windows) reject(row int, slot int32, reason operators.Reason, detail string) {
	w.ctx.Reject(operators.Rejection{Reason: reason, Detail: detail, Row: w.intake.Original(w.in, row)})
	w.noteEmpty(slot)
}

func (w *windows) rejectLate(p *progress, row int, slot int32) {
	w.reject(row, slot, operators.Late, "its windows have closed")
	if p.late++; p.late < operators.LateRun || w.warned {
		return
	}
	w.warned = true
	operators.WarnOfLateRun(w.ctx, w.Input[w.Time], p.mover)
}

func (w *windows) closeAll(part int32) {
	if p := column.At(&w.parts, part); p.started {
		w.closeBefore(p, p.newest+1, w.ctx.Origin(part))
		w.locate(p)
	}
}

func (w *windows) Flush(int) {
	w.purger.Sweep()
	for part := range w.ctx.Partitions() {
		w.closeAll(part)
	}
	w.finish()
}

func (w *windows) Timer(part int32) {
	w.purger.Timer(part)
	if w.Timeout == 0 {
		return
	}
	if due := column.At(&w.parts, part).seen + w.Timeout; w.ctx.Now() < due {
		w.ctx.Wake(part, due)
		return
	}
	w.closeAll(part)
	w.finish()
}

// Forget lists the groups whose windows will now never close.
func (w *windows) Forget(part int32) {
	for slot := w.known.First(part); slot != column.NoRow; slot = w.known.First(part) {
		if w.groups[slot].cells > 0 {
			w.ctx.Reject(operators.Rejection{Reason: operators.Unmatched, Schema: w.groupSchema(),
				Detail: "the partition was purged before this group's window closed; a shorter timeout would have closed it",
				Row:    func(col int) column.Value { return w.keys.Value(slot, col) }})
		}
		w.drop(slot)
	}
	for spare := range w.keys.In(part) {
		w.keys.Delete(spare)
	}
	*column.At(&w.parts, part) = progress{}
}
