// Package extensions is the interface for stream functions written in Go, the
// steps that a query calls as Stream#namespace:name(arguments).
//
// An extension sees one row at a time, and may pass it on, hold it for later,
// reject it or fill in columns of its own. The engine keeps the rows and moves them
// in batches, so a Row is only a handle and nothing is allocated for it. In a partition
// each key has a Processor of its own.
//
// A Processor must be deterministic: no wall clock, goroutines, I/O or order of a
// Go map may show in what it does, and Save must write all that it knows. That is what
// gives the same rows in a test, a backtest and after a crash.
package extensions

import (
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Extension describes a stream function.
type Extension struct {
	Name      string // with its namespace, as in "reorder:kslack"
	Signature string // as in "kslack(ts [, timeout])"
	Help      string // one line
	Example   string

	MinArgs, MaxArgs int
	// Plan reads the arguments of one call, and returns the function that makes its processors.
	// It may be run several times for one call, and must then do the same each time.
	Plan func(Call) func(Stream) Processor
}

// Type is the type of a column.
type Type uint8

// The types that an extension can read and write. Int reads a Bool as 0 or 1, and the three
// temporal types as microseconds. An argument that is a decimal has the type Double here, and
// a timestamp(9) the type Timestamp; only EventTime keeps its nanoseconds.
const (
	Bool      = Type(column.Bool)
	Int       = Type(column.Int)
	Long      = Type(column.Long)
	Float     = Type(column.Float)
	Double    = Type(column.Double)
	Timestamp = Type(column.Timestamp)
	Date      = Type(column.Date)
	Time      = Type(column.Time)
	String    = Type(column.String)
)

// Column is a place in the rows of one call.
type Column int

// Call is the arguments of a stream function in a query, counted from 0. A method that finds
// an argument unfit makes the query fail with an error at that place, and returns a zero.
type Call interface {
	Len() int
	Type(arg int) Type

	// Int, Float, Bool, Text and Duration read a constant. A whole number is a Duration in milliseconds.
	Int(arg int, name string) int64
	Float(arg int, name string) float64
	Bool(arg int, name string) bool
	Text(arg int, name string) string
	Duration(arg int, name string) time.Duration

	// Column has an argument computed for each row, converted to a type.
	Column(arg int, as Type) Column
	// EventTime is Column for a time of any type, and also returns how long one of its units is.
	EventTime(arg int) (Column, time.Duration)

	// Add adds a column to the rows. It is null until the extension sets it.
	Add(name string, t Type) Column
	// Offer adds a column that select * leaves out, but only if the query names it.
	Offer(name string, t Type) (c Column, wanted bool)

	// Fail makes the query fail with a message about an argument.
	Fail(arg int, message string)
}

// Row is a handle to a row. It is valid until it is emitted, rejected or discarded.
type Row int32

// Processor is the state and behaviour of one call, for one partition key.
type Processor interface {
	// Process takes a row, which the processor sooner or later emits, rejects or discards.
	Process(Row)
	// Save writes the state with every row that is held, and Load reads it into a new processor.
	Save(Writer)
	Load(Reader)
}

// Timed is a Processor that uses Stream.Wake.
type Timed interface{ Timer() }

// Holder is a Processor that holds rows.
type Holder interface {
	// Flush is told that the input has ended for now, and releases what waits for more.
	Flush()
	// Held yields the rows that are held, in any order.
	Held(yield func(Row) bool)
}

// Slack is a Processor that waits for late rows, as freshet.operators shows in its column k.
type Slack interface{ Slack() time.Duration }

// Sized is a Processor that tells how much memory it keeps, apart from its rows. That is then
// part of state_bytes in freshet.operators.
type Sized interface{ Bytes() int }

// Reason says why a row was rejected.
type Reason string

// The reasons that freshet.rejected shows.
const (
	Late     Reason = "late"
	NullTime Reason = "null time"
	TimeJump Reason = "time jump"
	Failed   Reason = "failed"
)

// Stream is a processor's way to its rows and to the engine.
type Stream interface {
	IsNull(Row, Column) bool
	Int(Row, Column) int64
	Float(Row, Column) float64
	Text(Row, Column) string
	SetInt(Row, Column, int64)
	SetFloat(Row, Column, float64)
	SetText(Row, Column, string)
	// Describe returns the row as a JSON object.
	Describe(Row) string

	// Emit hands a row on.
	Emit(Row)
	// Reject lists a row in freshet.rejected.
	Reject(row Row, reason Reason, detail string)
	// Discard drops a row, as a filter does.
	Discard(Row)

	// Now returns the engine's clock.
	Now() time.Time
	// Wake asks for Timer at a time. Only the earliest that is asked for holds.
	Wake(at time.Time)
	// Warn shows a message to the user, and Log writes one to the log.
	Warn(message string)
	Log(message string)
}

// Writer takes a processor's state.
type Writer interface {
	Int(int64)
	Float(float64)
	Bool(bool)
	Text(string)
	// Count writes the length of a list.
	Count(int)
	Row(Row)
}

// Reader gives back what a Writer took, in the same order. Where the stored state is
// damaged it gives zeros, and the engine reports that.
type Reader interface {
	Int() int64
	Float() float64
	Bool() bool
	Text() string
	Count() int
	Row() Row
}
