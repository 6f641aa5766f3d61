// Package stream has the operator behind every stream: it hands rows on, and
// retains the latest of them for SQL.
//
// Retained rows lie in chunks that are only ever appended to, so a snapshot
// shares their memory and costs one header for each chunk.
//
// This package is part of the engine. Programs use the root package, freshet.
package stream

import (
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// Retention limits what a stream keeps. A row goes as soon as any limit says so.
type Retention struct {
	Rows, Bytes int64
	Time        int64 // in microseconds since the row's stamp; 0 is no limit
}

// DefaultRetention holds where @retain says nothing.
var DefaultRetention = Retention{Rows: 1_000_000, Bytes: 64 << 20}

// Spec describes a stream.
type Spec struct {
	Schema column.Schema
	Retention
}

// New returns a *Stream.
func (s Spec) New(ctx operators.Context) (operators.Operator, error) {
	stream := &Stream{spec: s, ctx: ctx}
	single := ctx.State().Single()
	state.DeclareChunks(single, "retained", s.Schema, (*retained)(stream))
	state.DeclareValue(single, "dropped", &stream.dropped)
	single.BeforeSave(func() { stream.trim(true) })
	return stream, nil
}

// Stream is the operator. rows and bytes are the totals of what its chunks still retain, which may
// pass the limits by less than a chunk until it is read. dropped counts all other rows that it has carried.
type Stream struct {
	spec   Spec
	ctx    operators.Context
	chunks column.Ring[chunk]
	arena  column.Arena

	rows, bytes, dropped int64
}

// chunkBytes closes a chunk of wide rows early, since memory comes back a chunk at a time.
const chunkBytes = 1 << 20

type chunk struct {
	rows  *column.Batch
	first int // the rows before it have been dropped
	bytes int64
}

// RetainNothing is for a stream that no statement will read.
func (s *Stream) RetainNothing() { s.spec.Rows = 0 }

// Dropped returns how many rows the stream has carried and no longer has.
func (s *Stream) Dropped() int64 {
	s.trim(true)
	return s.dropped
}

// Push retains the rows and hands them on.
func (s *Stream) Push(_ int, b *column.Batch) {
	if s.spec.Rows == 0 {
		s.dropped += int64(b.Len())
	} else {
		s.retain(b)
		s.trim(false)
	}
	s.ctx.Emit(b)
}

func (s *Stream) retain(b *column.Batch) {
	if s.chunks.Len() == 0 || s.chunks.Back().rows.Len()+b.Len() > column.BatchRows || s.chunks.Back().bytes >= chunkBytes {
		s.chunks.PushBack(chunk{rows: column.NewBatch(s.spec.Schema)})
	}
	tail := s.chunks.At(s.chunks.Len() - 1)
	start := tail.rows.Len()
	tail.rows.AppendAll(b)
	// A string of the input may keep a whole buffer alive, which no limit would count.
	for _, col := range tail.rows.Cols {
		for row := start; row < len(col.Texts); row++ {
			col.Texts[row] = s.arena.Clone(col.Texts[row])
		}
	}
	bytes := int64(b.Bytes())
	tail.bytes += bytes
	s.bytes += bytes
	s.rows += int64(b.Len())
}

// trim drops whole chunks that are past a limit, and if it is to be exact, single rows too.
// What is left after an exact trim does not depend on when the earlier ones were.
func (s *Stream) trim(exact bool) {
	for s.chunks.Len() > 0 {
		head := s.chunks.At(0)
		rows := int64(head.rows.Len() - head.first)
		restIsEnough := s.rows-rows >= s.spec.Rows || s.bytes-head.bytes >= s.spec.Bytes
		if rows == 0 || restIsEnough {
			s.countDropped(rows, head.bytes)
			s.chunks.PopFront()
			continue
		}
		isOverLimit := s.rows > s.spec.Rows || s.bytes > s.spec.Bytes
		mustGo := exact && isOverLimit || s.tooOld(head.rows.Meta[head.first], s.ctx.Now())
		if !mustGo {
			return
		}
		bytes := rowBytes(head.rows, head.first)
		head.first++
		head.bytes -= bytes
		s.countDropped(1, bytes)
	}
}

func (s *Stream) countDropped(rows, bytes int64) {
	s.rows -= rows
	s.bytes -= bytes
	s.dropped += rows
}

func rowBytes(b *column.Batch, row int) (bytes int64) {
	for i := range b.Cols {
		cell := b.Cols[i].Slice(row, row+1)
		bytes += int64(cell.Bytes())
	}
	return bytes
}

// Retained returns the rows, with their stamps and ids. The reader's clock may be ahead of the engine's, which only entries move.
func (s *Stream) Retained(now int64) chunks.List {
	s.trim(true)
	var batches []*column.Batch
	for i := range s.chunks.Len() {
		c := s.chunks.At(i)
		first := c.first
		for len(batches) == 0 && first < c.rows.Len() && s.tooOld(c.rows.Meta[first], now) {
			first++
		}
		if first < c.rows.Len() {
			batches = append(batches, new(column.Batch).View(c.rows, first, c.rows.Len()))
		}
	}
	return chunks.Of(batches...)
}

func (s *Stream) tooOld(meta column.Meta, now int64) bool {
	return s.spec.Time > 0 && meta.Stamp <= now-s.spec.Time
}

// Report gives the number of retained rows.
func (s *Stream) Report() operators.Status {
	s.trim(true)
	return operators.Status{Rows: int(s.rows)}
}

// retained is a stream as the state that it declares.
type retained Stream

func (r *retained) Snapshot() []*column.Batch { return (*Stream)(r).Retained(r.ctx.Now()).Resident() }

func (r *retained) AddChunk(b *column.Batch) { (*Stream)(r).retain(b) }

// Bytes adds to the size that retention counts the Meta of each row and the pointer of each string.
func (r *retained) Bytes() int {
	const metaBytes, pointerBytes = int64(unsafe.Sizeof(column.Meta{})), 8
	perRow := metaBytes
	for _, field := range r.spec.Schema {
		if field.Type.InTexts() {
			perRow += pointerBytes
		}
	}
	return int(r.bytes + r.rows*perRow)
}
