package input

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/cells"
	"github.com/freshet-sql/freshet/sql"
)

// Spelling reads the values of one column as people and their programs write them. It
// notes what is doubtful about the times that it reads, so each goroutine needs its own.
type Spelling struct {
	column  string
	exact   bool
	decimal byte // 0 while unknown
	dates   calendar.DateOrder
	zone    calendar.Zone
	epoch   format.Epoch
	pattern calendar.Pattern // nil unless stated
	doubts  doubts
}

// NewSpelling returns the spelling that the options give a column.
func NewSpelling(name string, o *format.Options) Spelling {
	s := Spelling{column: name, exact: o.Exact, decimal: o.Decimal, dates: o.Dates, zone: o.Zone, epoch: o.Epoch, pattern: o.Times}
	if epoch, ok := o.ColumnEpoch[sql.Fold(name)]; ok {
		s.epoch = epoch
		s.pattern = nil
	}
	if pattern, ok := o.ColumnTimes[sql.Fold(name)]; ok {
		s.pattern = pattern
	}
	return s
}

// Spellings has a Spelling for each column.
type Spellings []Spelling

// NewSpellings returns the spellings that the options and the evidence give a schema.
func NewSpellings(schema column.Schema, o *format.Options, seen Evidence) Spellings {
	all := make(Spellings, len(schema))
	for col, f := range schema {
		all[col] = NewSpelling(f.Name, o)
		all[col].settle(seen)
	}
	return all
}

// Point returns the decimal mark.
func (s *Spelling) Point() byte { return cmp.Or(s.decimal, '.') }

// Parse reads one value. The result may share memory with text.
func (s *Spelling) Parse(t column.Type, text string) (column.Value, error) {
	return s.parse(t, text, s.decimal)
}

func (s *Spelling) parse(t column.Type, text string, decimal byte) (column.Value, error) {
	switch {
	case s.exact:
		if column.LosesNanos(t, text) {
			s.doubts.lostNanos = t
		}
		return column.Parse(t, text)
	case !utf8.ValidString(text):
		return column.Value{}, ErrNotUTF8
	case t == column.String:
		return column.StringValue(text), nil
	case t == column.Char, t == column.Bytes:
		return column.Parse(t, text)
	}
	text = strings.TrimSpace(text)
	switch {
	case meansNull(text), !t.IsFloating() && strings.EqualFold(text, "NaN"):
		return column.NullOf(t), nil
	case t.IsNumber():
		return parseNumber(t, text, decimal)
	case t.IsTemporal():
		return s.parseTime(t, text)
	}
	return column.Parse(t, text)
}

func meansNull(text string) bool {
	switch text {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaT", "NULL", "null", "Null", "None", `\N`:
		return true
	}
	return false
}

// ParseBytes is Parse with a short cut for plain numbers. The result shares no memory with text.
func (s *Spelling) ParseBytes(t column.Type, text []byte, arena *column.Arena) (column.Value, error) {
	return s.parseBytes(t, text, s.decimal, arena)
}

// ParseWithPoint is ParseBytes for text that a program has printed, whose decimal mark is the point.
func (s *Spelling) ParseWithPoint(t column.Type, text []byte, arena *column.Arena) (column.Value, error) {
	return s.parseBytes(t, text, '.', arena)
}

func (s *Spelling) parseBytes(t column.Type, text []byte, decimal byte, arena *column.Arena) (column.Value, error) {
	switch t {
	case column.Int, column.Long:
		if n, ok := cells.QuickInteger(text); ok && (t == column.Long || n == int64(int32(n))) {
			return column.Value{Type: t, Word: n}, nil
		}
	case column.Double:
		if f, ok := cells.QuickDecimal(text, cmp.Or(decimal, '.')); ok {
			return column.DoubleValue(f), nil
		}
	default:
		if t.IsDecimal() && !t.InTexts() {
			if word, ok := cells.QuickScaled(t, text, cmp.Or(decimal, '.')); ok {
				return column.Value{Type: t, Word: word}, nil
			}
		}
	}
	value, err := s.parse(t, column.Borrow(text), decimal)
	value.Text = arena.Clone(value.Text)
	return value, err
}

// Evidence is what the first values of a file show of its conventions: each field says
// that some value can be read in no other way.
type Evidence struct{ point, comma, dayFirst, monthFirst bool }

// Add looks at the text of a value of a type.
func (e *Evidence) Add(t column.Type, text string) {
	text = strings.TrimSpace(text)
	switch {
	case t.IsNumber():
		if _, mark, ok := ungroup(nil, text, 0); ok {
			e.point = e.point || mark == '.'
			e.comma = e.comma || mark == ','
		}
	case t.InMicros() == column.Timestamp || t == column.Date:
		fitsDayFirst, fitsMonthFirst := fitsOrder(text, calendar.DayFirst), fitsOrder(text, calendar.MonthFirst)
		e.dayFirst = e.dayFirst || fitsDayFirst && !fitsMonthFirst
		e.monthFirst = e.monthFirst || fitsMonthFirst && !fitsDayFirst
	}
}

// settle adopts each convention that no option states and all the evidence agrees on.
func (s *Spelling) settle(e Evidence) {
	switch {
	case s.decimal != 0:
	case e.comma && !e.point:
		s.decimal = ','
	case e.point && !e.comma:
		s.decimal = '.'
	}
	switch {
	case s.dates != calendar.UnknownOrder:
	case e.dayFirst && !e.monthFirst:
		s.dates = calendar.DayFirst
	case e.monthFirst && !e.dayFirst:
		s.dates = calendar.MonthFirst
	}
}
