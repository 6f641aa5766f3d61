package column

import (
	"cmp"
	"math"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/calendar"
)

// Value is one cell outside a vector.
type Value struct {
	Type Type
	Null bool
	Word int64
	Text string
}

// NullOf returns the null of type t.
func NullOf(t Type) Value { return Value{Type: t, Null: true} }

// BoolValue returns b as a Bool.
func BoolValue(b bool) Value { return Value{Type: Bool, Word: BoolWord(b)} }

// IntValue returns n as an Int.
func IntValue(n int32) Value { return Value{Type: Int, Word: int64(n)} }

// LongValue returns n as a Long.
func LongValue(n int64) Value { return Value{Type: Long, Word: n} }

// DoubleValue returns f as a Double.
func DoubleValue(f float64) Value { return Value{Type: Double, Word: FloatWord(f)} }

// StringOrNull returns s as a String, which is null if s is empty.
func StringOrNull(s string) Value { return Value{Type: String, Null: s == "", Text: s} }

// TimestampValue returns microseconds since the epoch as a Timestamp.
func TimestampValue(micros int64) Value { return Value{Type: Timestamp, Word: micros} }

// StringValue returns s as a String.
func StringValue(s string) Value { return Value{Type: String, Text: s} }

// BoolWord returns the word that holds b.
func BoolWord(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// FloatWord returns the word that holds f.
func FloatWord(f float64) int64 { return int64(math.Float64bits(f)) }

// WordFloat returns the number that a Float's or Double's word holds.
func WordFloat(word int64) float64 { return math.Float64frombits(uint64(word)) }

// Float returns a number of any numeric type as a float64.
func (v Value) Float() float64 {
	if v.Type.IsFloating() {
		return WordFloat(v.Word)
	}
	if v.Type.IsDecimal() {
		return v.Decimal().Float()
	}
	return float64(v.Word)
}

// True reports whether v is a Bool that is neither null nor false.
func (v Value) True() bool { return !v.Null && v.Word != 0 }

func (v Value) String() string {
	if v.Null {
		return "NULL"
	}
	return string(v.AppendText(nil))
}

// Compare orders two values of one type. Null sorts last, and NaN just before it.
func Compare(a, b Value) int {
	switch {
	case a.Null || b.Null:
		return int(BoolWord(a.Null) - BoolWord(b.Null))
	case a.Type.IsFloating():
		return CompareFloats(WordFloat(a.Word), WordFloat(b.Word))
	case !a.Type.InTexts():
		return cmp.Compare(a.Word, b.Word)
	case a.Type.IsArray():
		return compareArrays(a, b)
	case a.Type == Interval:
		return calendar.UnpackSpan(a.Text).Compare(calendar.UnpackSpan(b.Text))
	}
	return strings.Compare(a.Text, b.Text)
}

// CompareFloats orders NaN after every number and equal to itself.
func CompareFloats(a, b float64) int { return cmp.Compare(-b, -a) }

// canonicalFloat gives equal numbers equal words: one zero and one NaN.
func canonicalFloat(word int64) int64 {
	f := WordFloat(word)
	switch {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return FloatWord(math.NaN())
	}
	return word
}
