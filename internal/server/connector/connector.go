// Package connector runs the sources and sinks that streams declare with @source and @sink.
//
// A kind of connector is a Type in a package of its own, and only moves bytes. This package
// checks its options, maps messages to rows and back, retries it, and keeps its place.
//
// A source's position goes into the same entry as its rows, so a crash never parts them. A sink
// sees each row with its ordinal in the stream, which is the same in every replay, and notes in
// the log how far it has come. The engine never waits for a sink: its rows queue, and when
// the queue is full, whatever feeds its stream is held up. Only timers can fill it further, and
// past a ceiling a failing sink gives its oldest rows up to freshet.rejected.
package connector

import (
	"context"
	"strconv"
	"strings"
)

// The limits of connectors.
const (
	MaxConnectors   = 1000     // sources and sinks of one engine
	MaxBacklogBytes = 16 << 20 // of rows that wait for one sink, before its inputs are held up
	MaxMessageBytes = 16 << 20 // of one message or request to a source
)

// The most that goes into one entry or one write, but for a single large message.
const (
	batchRows  = 1 << 15
	batchBytes = 1 << 20
)

// RowIDHeader names the header that carries a row's id, where messages have headers.
const RowIDHeader = "Freshet-Row-Id"

// Type is a kind of connector. Its functions read all their options and do no I/O.
type Type struct {
	Name string
	// Network says that it opens or accepts connections, which a client needs leave to ask for.
	Network   bool
	NewSource func(*Settings) Source // nil if there is none
	NewSink   func(*Settings) Sink   // nil if there is none
	// Properties are those that the Origin of a source's messages has.
	Properties []string
	// SecretHeaders are those that no column may show.
	SecretHeaders []string
}

// Source brings rows in.
type Source interface {
	// Read connects and feeds the inlet from its position on, until ctx ends. It returns nil if
	// the input has ended for good. After an error it is called again.
	Read(ctx context.Context, in *Inlet) error
}

// Finite is a Source that may be known to end. If it fills a table, the sources of streams wait
// for it, so that their first rows find the whole table.
type Finite interface {
	Ends() bool
}

// Sink takes rows out. After an error it is closed, opened again and given the rows that it had not taken.
type Sink interface {
	// Open connects. After a crash, the receiver may already have some rows beyond the progress.
	Open(ctx context.Context, from Progress) error
	// Write delivers the first rows, at least one, and returns how many are safe with the receiver.
	Write(ctx context.Context, rows *Rows) (taken int, err error)
	// Close follows each Open that succeeded.
	Close()
}

// Marker is a Sink that delivers exactly once, by finding out what its receiver already has.
type Marker interface {
	// Mark returns the place at the receiver after which all rows that it has yet to take will be.
	// It may have a detail, as JoinPosition adds.
	Mark() string
}

// Progress is how far a sink has come.
type Progress struct {
	ID   string // tells this sink's rows from all others
	Row  int64  // the ordinal of the last row taken
	Mark string // of a Marker
}

func (p Progress) rowID(ordinal int64) string { return p.ID + "-" + strconv.FormatInt(ordinal, 10) }

// Precedes reports whether an id is that of a row which the sink has yet to take.
func (p Progress) Precedes(rowID string) bool {
	ordinal, ours := strings.CutPrefix(rowID, p.ID+"-")
	row, err := strconv.ParseInt(ordinal, 10, 64)
	return ours && err == nil && row > p.Row
}
