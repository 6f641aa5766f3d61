// Package column holds the typed batches that rows move in, and the tables, stores
// and lists that the containers of package state are made of.
//
// Every value is either one 64-bit word or one immutable string, so code that
// only moves, compares or stores values has two cases and not one for each type.
// A batch and its slices are borrowed; the strings in it may be kept.
package column

import (
	"fmt"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/decimal"
)

// Type is the type of a column. Its numbers are part of stored formats.
//
// The lowest byte is a basic type, which says how values are held. A refined type
// has its kind in the next byte, and a decimal its scale and precision in the other two.
type Type uint32

// The basic types. Those up to Time are held as words, the rest and all arrays as texts.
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

const (
	decimalKind Type = (1 + iota) << 8
	nanosKind
	bytesKind
	charKind

	kindMask       Type = 0xff << 8
	scaleShift          = 16
	precisionShift      = 24
)

// The refined types, beside those of [DecimalOf].
const (
	TimestampNanos = Timestamp | nanosKind // nanoseconds since the epoch, UTC
	TimeNanos      = Time | nanosKind      // nanoseconds since midnight
	Bytes          = String | bytesKind    // any bytes
	Char           = String | charKind     // UTF-8 that does not end in a space
)

var refinedNames = map[Type]string{TimestampNanos: "timestamp(9)", TimeNanos: "time(9)", Bytes: "bytea", Char: "bpchar"}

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
func (t Type) InTexts() bool { return uint8(t) >= uint8(String) }

// IsRefined reports whether t, or the type of its elements, is more than a basic type. Format 1 has no such types.
func (t Type) IsRefined() bool { return t&kindMask != 0 }

// ComparesByBytes reports whether values of t are texts that sort as their bytes do.
func (t Type) ComparesByBytes() bool { return uint8(t) == uint8(String) }

// IsText reports whether t is String or Char.
func (t Type) IsText() bool { return t == String || t == Char }

// IsInteger reports whether t is Int or Long.
func (t Type) IsInteger() bool { return t == Int || t == Long }

// IsFloating reports whether t is Float or Double.
func (t Type) IsFloating() bool { return t == Float || t == Double }

// IsNumber reports whether t is a decimal or one of the four basic numbers, which are
// declared from the narrowest to the widest.
func (t Type) IsNumber() bool { return t >= Int && t <= Double || t.IsDecimal() }

// IsTemporal reports whether t is a timestamp, a date or a time of day.
func (t Type) IsTemporal() bool { return t >= Timestamp && t <= Time || t.IsNanos() }

// IsValid reports whether t is a type at all, which a stored number may not be.
func (t Type) IsValid() bool {
	t = t.Elem()
	if !t.IsDecimal() {
		return t < Type(len(typeNames)) || refinedNames[t] != ""
	}
	precision, scale := t.Precision(), t.Scale()
	return precision >= max(scale, 1) && precision <= decimal.MaxDigits && t == DecimalOf(precision, scale)
}

func (t Type) String() string {
	switch {
	case t.IsArray():
		return t.Elem().String() + "[]"
	case t.IsDecimal():
		return fmt.Sprintf("decimal(%d,%d)", t.Precision(), t.Scale())
	case t.IsRefined():
		return refinedNames[t]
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
