package input

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/cells"
)

// Samples are the values of an input's first rows, from which the types of its columns are inferred.
type Samples struct {
	Columns []*SampleColumn // their names differ in more than letter case
	Notes   []string        // on what could not be told
}

// SampleColumn has the texts of one column.
type SampleColumn struct {
	Name   string
	Values []string // for arrays, their elements

	// What some values were in JSON.
	Quoted, Array, Scalar, Object bool
}

// Add appends a column.
func (s *Samples) Add(name string) *SampleColumn {
	c := &SampleColumn{Name: name}
	s.Columns = append(s.Columns, c)
	return c
}

// Note appends a note.
func (s *Samples) Note(text string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(text, args...))
}

// Schema gives each column the narrowest type that holds its values, and notes what options they need.
func (s *Samples) Schema(o *format.Options) (schema column.Schema) {
	var seen Evidence
	for _, c := range s.Columns {
		for _, text := range c.Values {
			seen.Add(column.Double, text)
			seen.Add(column.Date, text)
		}
	}
	for _, c := range s.Columns {
		spelling := NewSpelling(c.Name, o)
		spelling.settle(seen)
		t, doubt := c.narrowest(&spelling)
		switch {
		case c.Object || c.Array && c.Scalar:
			t = column.Object
			doubt = nil
		case c.Array:
			t = column.ArrayOf(t)
		}
		schema = append(schema, column.Field{Name: c.Name, Type: t})
		if doubt != nil {
			s.Note("column %q: %v", c.Name, doubt)
		}
	}
	return schema
}

// IsValue reports whether a text is a number or a time, and so is no name or word.
func (s *Spelling) IsValue(text string) bool {
	return slices.ContainsFunc([]column.Type{column.Double, column.Timestamp}, func(t column.Type) bool {
		v, err := s.Parse(t, text)
		return err == nil && !v.Null
	})
}

// IsNull reports whether a text is null in a column that is no string.
func IsNull(text string) bool { return meansNull(strings.TrimSpace(text)) }

// narrowest returns the first type that holds all values, and the option that some of them need.
func (c *SampleColumn) narrowest(s *Spelling) (t column.Type, doubt error) {
	values := slices.DeleteFunc(slices.Clone(c.Values), IsNull)
	if len(values) == 0 {
		return column.String, errors.New("its type is a guess, as it has no values")
	}
	if !slices.ContainsFunc(values, func(text string) bool { return !s.fitsPattern(text) }) {
		return withAllDigits(column.Timestamp, values, s), nil
	}
	for _, t := range []column.Type{column.Bool, column.Long, column.Double, column.Date, column.Timestamp, column.Time} {
		if fits, doubt := c.allFit(values, t, s); fits {
			return withAllDigits(t, values, s), doubt
		}
	}
	return column.String, nil
}

// withAllDigits returns a type that holds the values of a column whole, if t would drop some of their digits.
func withAllDigits(t column.Type, values []string, s *Spelling) column.Type {
	switch t {
	case column.Double:
		return cmp.Or(decimalFor(values), t)
	case column.Timestamp, column.Time:
		hasNanos := false
		for _, text := range values {
			value, err := s.Parse(t.InNanos(), text)
			if err != nil {
				return t
			}
			_, nanos := value.SplitTime()
			hasNanos = hasNanos || nanos != 0
		}
		if hasNanos {
			return t.InNanos()
		}
	}
	return t
}

// decimalFor returns a decimal for numbers that all have the same places, if one of them is not
// what a double would print: a program that prints doubles writes none such. Otherwise it returns Unknown.
func decimalFor(values []string) column.Type {
	var scale int
	isTooFine := false
	for i, text := range values {
		n, ok := decimal.ParseExact(strings.TrimSpace(text))
		if !ok || i > 0 && n.Scale() != scale || strings.ContainsAny(text, "eE") {
			return column.Unknown
		}
		scale = n.Scale()
		printed, ok := decimal.ParseExact(strconv.FormatFloat(n.Float(), 'f', -1, 64))
		isTooFine = isTooFine || ok && printed.Compare(n) != 0
	}
	if !isTooFine {
		return column.Unknown
	}
	return column.DecimalOf(decimal.MaxDigits, scale)
}

func (s *Spelling) fitsPattern(text string) bool {
	if s.pattern == nil {
		return false
	}
	_, err := s.pattern.ParseWhole(text, s.zone)
	return err == nil
}

func (c *SampleColumn) allFit(values []string, t column.Type, s *Spelling) (fits bool, doubt error) {
	for _, text := range values {
		_, err := s.Parse(t, text)
		if err != nil && !errors.Is(err, format.ErrAmbiguous) || c.wouldChange(t, strings.TrimSpace(text), s) {
			return false, nil
		}
		doubt = cmp.Or(doubt, err)
	}
	return true, doubt
}

// timeOfDay finds 09:30, and the time in 20240325T093000.
var timeOfDay = regexp.MustCompile(`:|^\d{8}\D\d{4}`)

// wouldChange reports whether a text that can be read as a t was likely meant as something else.
func (c *SampleColumn) wouldChange(t column.Type, text string, s *Spelling) bool {
	isCode := len(text) > 1 && text[0] == '0' && cells.IsDigit(text[1])
	switch {
	case t == column.Bool:
		return c.Quoted || !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false")
	case t.IsTemporal():
		return isCount(text) || t == column.Date && timeOfDay.MatchString(text)
	case c.Quoted, isCode:
		return true
	case t == column.Long:
		return strings.IndexByte(text, s.Point()) >= 0 || strings.EqualFold(text, "NaN") || s.decimal == 0 && strings.Contains(text, ",")
	}
	return allDigits(text) && len(text) > len("9223372036854775807")
}
