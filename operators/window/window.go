// Package window has Siddhi's windows. A window holds rows for a while and hands
// on steps of current, expired and reset rows that say how its content changed.
//
// [Window] does what all of them share: it keeps the rows of every partition in
// one store, builds the steps, answers lookups and saves the rows. What enters
// and leaves when is up to a policy, which is one file here and one line in the
// registry. A partition that holds nothing has no timer and no allocation.
//
// This package is part of the engine. Programs use the root package, freshet.
package window

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/row"
)

// Definition is a window with its arguments checked. [Define] makes one.
type Definition struct {
	Name   string // as the registry spells it
	Schema column.Schema
	// Emits are the kinds of row handed on, at first all three.
	Emits row.Kinds
	// Retracted, unless nil, are the only columns that are read of held and expired rows.
	// The window may then keep no others, and an expired row has any values in them.
	Retracted []int

	Batches   bool   // it hands on many current rows in a step
	Reorders  bool   // rows do not leave in the order in which they came
	Strays    bool   // rows may leave that were never handed on
	Unbounded string // what makes it grow without limit, if anything does

	TimeColumn int // that it takes as event time, or -1
	// NeedsWholeRows is set if it may reject a row, or reads columns that its arguments do not name.
	NeedsWholeRows bool

	waitsFor string // what releases the rows that have not come out
	rule     rule
}

// rule is the checked arguments of one kind of window, as plain data.
type rule interface {
	// newPolicy makes the policy of a new window.
	newPolicy(*Window) (policy, error)
}

// policy decides what a window holds. Its methods concern one partition, Window.part.
type policy interface {
	// arrive takes a row of the store, which the policy must in the end release or drop.
	arrive(handle int32)
	// timer may be called when nothing is due.
	timer()
	flush()
	// forget clears what the policy keeps. The window then drops the held rows.
	forget()
	// save and load follow the held rows.
	save(*column.Encoder)
	load(*column.Decoder)
}

// plain is embedded by a policy for the methods that it has no use for.
type plain struct{ *Window }

func (plain) timer()               {}
func (plain) flush()               {}
func (plain) forget()              {}
func (plain) save(*column.Encoder) {}
func (plain) load(*column.Decoder) {}

// Window is the operator.
type Window struct {
	def    Definition
	ctx    operators.Context
	policy policy

	store    *column.Store
	stored   []int        // the columns in store
	held     column.Lists // by partition, oldest first: the content that others see
	indexes  column.Indexes
	snapshot []*column.Batch // nil if it is out of date

	// The event that is being handled.
	now         int64
	part, cause int32
	overdue     bool // the policy has asked to be woken at a time that has come

	steps steps
}

// New returns a *Window.
func (d Definition) New(ctx operators.Context) (operators.Operator, error) { return d.Open(ctx) }

// Open is New for an operator that has a window inside it.
func (d Definition) Open(ctx operators.Context) (*Window, error) {
	w := &Window{def: d, ctx: ctx, store: column.NewStore(d.Schema),
		stored: column.Sequence(len(d.Schema)), steps: steps{out: column.NewBatch(d.Schema)}}
	var err error
	w.policy, err = d.rule.newPolicy(w)
	if _, ok := w.sliding(); ok && d.Retracted != nil {
		w.store, w.stored = column.NewStore(d.Schema.Pick(d.Retracted)), d.Retracted
	}
	return w, err
}

// Push makes each row arrive.
func (w *Window) Push(_ int, b *column.Batch) {
	w.now = w.ctx.Now()
	if l, ok := w.sliding(); ok {
		l.slideAll(b)
		w.finish()
		return
	}
	for row, handle := range w.store.AddAll(b) {
		w.part, w.cause = b.Meta[row].Part, b.Meta[row].Cause
		w.overdue = false
		w.policy.arrive(handle)
		w.endStep()
		// A row that waited upstream may be due at once. A timer would fire only after the batch.
		if w.overdue {
			w.policy.timer()
			w.endStep()
		}
	}
	w.finish()
}

func (w *Window) sliding() (*length, bool) {
	l, ok := w.policy.(*length)
	return l, ok && len(w.indexes) == 0 && w.def.Emits&row.AllRows == row.AllRows
}

// Timer lets out what is due in a partition.
func (w *Window) Timer(part int32) {
	w.turnTo(part)
	w.policy.timer()
	w.endStep()
	w.finish()
}

// Flush emits the open batches.
func (w *Window) Flush(int) {
	if !w.def.Batches {
		return
	}
	for part := range w.ctx.Partitions() {
		w.turnTo(part)
		w.policy.flush()
		w.endStep()
	}
	w.finish()
}

// EndBatch ends the batches of the window that is called batch.
func (w *Window) EndBatch() {
	if c, ok := w.policy.(*chunks); ok {
		c.endAll()
		w.finish()
	}
}

// turnTo begins an event that no row caused.
func (w *Window) turnTo(part int32) {
	w.now, w.part, w.cause = w.ctx.Now(), part, w.ctx.Origin(part).Cause
}

func (w *Window) finish() {
	w.emit()
	w.store.Recycle()
	w.snapshot = nil
}

// Forget drops a partition's rows without expiring them.
func (w *Window) Forget(part int32) {
	w.part = part
	w.policy.forget()
	w.dropAll()
	w.store.Recycle()
}

func (w *Window) size() int     { return w.held.Len(w.part) }
func (w *Window) oldest() int32 { return w.held.First(w.part) }

func (w *Window) wake(at int64) {
	w.overdue = at <= w.now
	w.ctx.Wake(w.part, at)
}

// each yields the held rows, oldest first. The row just yielded may be dropped.
func (w *Window) each(yield func(handle int32) bool) {
	for handle := w.oldest(); handle != column.NoRow; {
		next := w.held.Next(handle)
		if !yield(handle) {
			return
		}
		handle = next
	}
}

// hold makes a row part of the content.
func (w *Window) hold(handle int32) {
	w.held.PushBack(w.part, handle)
	w.indexes.Add(w.part, handle)
}

// drop gives up a held row. It stays readable until the event ends.
func (w *Window) drop(handle int32) {
	w.held.Remove(w.part, handle)
	w.indexes.Remove(handle)
	w.store.Release(handle)
}

func (w *Window) dropAll() {
	for handle := range w.each {
		w.drop(handle)
	}
}

// admit holds a row and hands it on as current.
func (w *Window) admit(handle int32) {
	w.hold(handle)
	w.current(handle)
}

// expire drops a row and hands it on as expired.
func (w *Window) expire(handle int32) {
	w.drop(handle)
	w.expired(handle)
}

func (w *Window) expireAll() {
	for handle := range w.each {
		w.expire(handle)
	}
}

// reject discards a row that is not held.
func (w *Window) reject(handle int32, reason operators.Reason, detail string) {
	w.ctx.Reject(operators.Rejection{Reason: reason, Detail: detail, Schema: w.def.Schema, Row: operators.HeldRow(w.store, handle)})
	w.store.Release(handle)
}

// Store returns the rows that Equal refers to.
func (w *Window) Store() *column.Store { return w.store }

// Equal looks rows up as an [operators.Holder]. An index is built when it is first needed.
func (w *Window) Equal(dst []int32, part int32, columns []int, keys *column.Batch, row int) []int32 {
	if len(columns) == 0 {
		return w.held.AppendTo(dst, part)
	}
	return w.index(columns).AppendEqual(dst, part, keys, row)
}

// index returns an index of the held rows, which hold and drop keep up to date.
func (w *Window) index(columns []int) *column.Index {
	return w.indexes.On(w.store, columns, func(index *column.Index) {
		if w.store.Len() == 0 {
			return // as in a new operator, which cannot ask for its partitions yet
		}
		for part := range w.ctx.Partitions() {
			for _, handle := range w.held.AppendTo(nil, part) {
				index.Add(part, handle)
			}
		}
	})
}

// Snapshot returns the content of a named window.
func (w *Window) Snapshot() []*column.Batch {
	if w.snapshot == nil {
		for handles := range slices.Chunk(w.held.AppendTo(nil, 0), column.BatchRows) {
			w.snapshot = append(w.snapshot, operators.CopyRows(w.def.Schema, w.store, handles))
		}
	}
	return w.snapshot
}

// waiter is a policy that keeps rows back.
type waiter interface{ waiting() *column.Lists }

// Report says how many rows the window has, and how many have yet to come out.
func (w *Window) Report() operators.Status {
	status := operators.Status{Rows: w.store.Len(), Bytes: w.store.Bytes() + w.held.Bytes() + w.indexes.Bytes()}
	if policy, ok := w.policy.(waiter); ok {
		status.AddWaiting(w.ctx, w.store, policy.waiting(), w.def.waitsFor)
	}
	return status
}

// Save writes the rows of each partition, and then what its policy keeps.
func (w *Window) Save(e *column.Encoder) {
	operators.SavePartitions(w.ctx, e, func(part int32) {
		w.part = part
		w.store.SaveList(e, &w.held, part)
		w.policy.save(e)
	})
}

// Load reads what Save wrote.
func (w *Window) Load(d *column.Decoder) {
	operators.LoadPartitions(d, func(part int32) {
		w.part = part
		w.store.LoadEach(d, w.hold)
		w.policy.load(d)
	})
}
