// Package column holds the typed batches that rows move in, and the tables, stores
// and lists that the containers of package state are made of.
//
// Every value is either one 64-bit word or one immutable string, so code that
// only moves, compares or stores values has two cases and not one for each type.
// A batch and its slices are borrowed; the strings in it may be kept.
package column

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/data/calendar"
)

// Type is the type of a column. Its numbers are part of stored formats.
type Type uint8

// The types up to Time are held as words, the rest and all arrays as texts.
const (
	Unknown   Type = iota // of a bare null
	Bool                  // 0 or 1
	Int                   // always within 32 bits
	Long                  // 64 bits
	Float                 // the bits of a float64 that is rounded to 32 bits
	Double                // the bits of a float64
	Timestamp             // microseconds since the epoch, UTC
	Date                  // the Timestamp of the day's midnight
	Time                  // microseconds since midnight
	String                // UTF-8
	Object                // JSON text
	Interval              // a packed Span

	arrayFlag Type = 0x80
)

var typeNames = [...]string{
	"unknown", "bool", "int", "long", "float", "double", "timestamp", "date", "time", "string", "object", "interval",
}

// ArrayOf returns the type of arrays of t. Arrays have one dimension.
func ArrayOf(t Type) Type { return t | arrayFlag }

// IsArray reports whether t is an array type.
func (t Type) IsArray() bool { return t&arrayFlag != 0 }

// Elem returns the type of an array's elements.
func (t Type) Elem() Type { return t &^ arrayFlag }

// InTexts reports whether values of t are held in Vector.Texts, not Vector.Words.
func (t Type) InTexts() bool { return t >= String }

// IsInteger reports whether t is Int or Long.
func (t Type) IsInteger() bool { return t == Int || t == Long }

// IsFloating reports whether t is Float or Double.
func (t Type) IsFloating() bool { return t == Float || t == Double }

// IsNumber reports whether t is one of the four numeric types, which are
// declared from the narrowest to the widest.
func (t Type) IsNumber() bool { return t >= Int && t <= Double }

// IsTemporal reports whether t counts microseconds.
func (t Type) IsTemporal() bool { return t >= Timestamp && t <= Time }

// Tick returns the microseconds in one unit of a time column of type t, where
// a whole number means epoch milliseconds. It is 0 if t cannot hold a time.
func (t Type) Tick() int64 {
	switch {
	case t.IsTemporal():
		return 1
	case t.IsInteger():
		return calendar.Millisecond
	}
	return 0
}

// IsValid reports whether t is a type at all, which a stored number may not be.
func (t Type) IsValid() bool { return int(t.Elem()) < len(typeNames) }

func (t Type) String() string {
	if t.IsArray() {
		return t.Elem().String() + "[]"
	}
	return typeNames[t]
}

// Field is a named column.
type Field struct {
	Name string
	Type Type
}

// Schema lists the columns of a batch.
type Schema []Field

// Index finds a column by its name in any letter case, or returns -1.
func (s Schema) Index(name string) int {
	for i, f := range s {
		if strings.EqualFold(f.Name, name) {
			return i
		}
	}
	return -1
}

// Names returns the names of the columns.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, f := range s {
		names[i] = f.Name
	}
	return names
}

// Types returns the types of the columns.
func (s Schema) Types() []Type {
	types := make([]Type, len(s))
	for i, f := range s {
		types[i] = f.Type
	}
	return types
}

// Pick returns the schema of the given columns.
func (s Schema) Pick(columns []int) Schema {
	picked := make(Schema, len(columns))
	for i, c := range columns {
		picked[i] = s[c]
	}
	return picked
}

func (s Schema) String() string {
	parts := make([]string, len(s))
	for i, f := range s {
		parts[i] = f.Name + " " + f.Type.String()
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
