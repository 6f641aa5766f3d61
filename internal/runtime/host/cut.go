package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

// ErrOverrun is what Replica.Apply returns for a record that has come too late. The log
// then has it restore the latest checkpoint, and gives it the records after that again.
var ErrOverrun = engine.ErrOverrun

// suspectStall is how long a replay lets a query work on a batch, in the entry in which the last process ended.
const suspectStall = 15 * time.Second

// Preview implements Replica.
func (j *journal) Preview(index uint64, record []byte) {
	in := column.NewDecoder(record)
	writer := in.Word()
	in.Word() // its ticket
	isCut, hasStatement := engine.Peek(in)
	mayStop := hasStatement && j.shared != nil && writer != j.writer
	if !isCut && !mayStop {
		return
	}
	h := j.host
	entry, err := DecodeRecord(record)
	switch {
	case err != nil: // Apply reports it
	case isCut:
		h.requests.Lock()
		h.inbox = append(h.inbox, *entry.Cut)
		h.hasMail.Store(true)
		h.requests.Unlock()
		h.engine.Interrupt()
	case engine.MayStop(entry.Statement):
		h.addStop(&stopRequest{statement: entry.Statement, since: time.Now(), index: index})
	}
}

// appendCut returns once a cut is durable, which does not wait for the engine. j may be nil.
func (j *journal) appendCut(cut engine.Cut) error {
	if j == nil {
		return nil
	}
	record := j.recordOf(cut)
	if j.shared != nil {
		return j.shared.AppendLeading(record)
	}
	return j.Log.Append(record)
}

// recordOf returns a record for which nobody waits.
func (j *journal) recordOf(cut engine.Cut) []byte {
	var record column.Encoder
	record.Word(j.writer)
	record.Word(0)
	_ = engine.Entry{Cut: &cut}.Encode(&record) // only a statement can fail
	return record.Bytes()
}

// cutInReplay acts on a cut at once. Nobody sees the effect before logLateCuts has run.
func (j *journal) cutInReplay(cut engine.Cut) {
	j.lateCuts = append(j.lateCuts, cut)
	j.host.engine.Foresee(cut, false)
}

// logLateCuts follows the replay.
func (j *journal) logLateCuts() error {
	h := j.host
	h.mu.Lock()
	cuts := j.lateCuts
	j.lateCuts = nil
	if j.shared != nil {
		// Another node may have come through the entry, and have stored a checkpoint since.
		// So all go back to the latest one when the cut is logged, and this node too.
		h.engine.Doubt(cuts)
	}
	h.mu.Unlock()
	for _, cut := range cuts {
		if err := j.Log.Append(j.recordOf(cut)); err != nil {
			return fmt.Errorf("cannot log that a query has been suspended: %w", err)
		}
	}
	if len(cuts) > 0 {
		if err := h.Sync(context.Background()); err != nil {
			return err
		}
	}
	if j.deaths != nil {
		j.deaths.count = 0
	}
	return nil
}

// deathRecord is the contents of the trace file. The file is mapped, so it costs an entry
// no system call, and outlasts the process however that ends. Only this machine reads it.
type deathRecord struct {
	trace engine.Trace // of the engine
	last  engine.Trace // where the latest process ended that did so inside a query
	count int64        // how many in a row have ended there
}

// traceFile is the part of a journal that finds out in which query earlier processes have ended.
type traceFile struct {
	deaths  *deathRecord // in mapping; nil without a file
	mapping mmap.MMap
}

// openTrace comes before the replay. One end inside a query may be chance, as when the
// process is killed. After two in the same query and entry, that query is cut there.
func (j *journal) openTrace() error {
	if j.TracePath == "" {
		return nil
	}
	file, err := os.OpenFile(j.TracePath, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	// It is written, and not only extended, since a full disk would make a store to the mapping fatal.
	contents := make([]byte, unsafe.Sizeof(deathRecord{}))
	_, _ = file.ReadAt(contents, 0) // a new file has zeros
	if _, err := file.WriteAt(contents, 0); err != nil {
		return err
	}
	j.mapping, err = mmap.Map(file, mmap.RDWR, 0)
	if err != nil {
		return err
	}
	j.deaths = (*deathRecord)(unsafe.Pointer(&j.mapping[0]))
	j.deaths.noteEnd()
	if j.deaths.count >= 2 {
		j.cutInReplay(j.deaths.cut())
	}
	j.host.engine.TraceIn(&j.deaths.trace)
	return nil
}

func (d *deathRecord) noteEnd() {
	end := d.trace
	d.trace = engine.Trace{}
	if end.Unit == 0 {
		return
	}
	if end.Entry != d.last.Entry || end.Unit != d.last.Unit {
		d.count = 0
	}
	d.last = end
	d.count++
}

func (d *deathRecord) cut() engine.Cut {
	cut := engine.Cut{
		Entry: d.last.Entry, Key: d.last.Unit, Left: d.last.Left,
		Reason: "the server ended twice while it worked on one entry", Code: sql.InternalError,
	}
	if d.count > 2 { // one of the rows that had left it was the cause
		cut.Left = 0
	}
	return cut
}

// isSuspect reports whether the last process ended inside a query in this entry.
func (t *traceFile) isSuspect(entry int64) bool {
	return t.deaths != nil && t.deaths.count > 0 && t.deaths.last.Entry == entry
}

// closeTrace follows the last entry. It keeps the file if a recovery has yet to get past a death.
func (j *journal) closeTrace() {
	if j.deaths == nil {
		return
	}
	j.host.engine.TraceIn(new(engine.Trace))
	isNeeded := j.deaths.count > 0
	j.deaths = nil
	err := j.mapping.Unmap()
	if !isNeeded {
		err = errors.Join(err, os.Remove(j.TracePath))
	}
	if err != nil {
		j.warn(err)
	}
}
