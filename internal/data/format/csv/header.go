package csv

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
	"github.com/freshet-sql/freshet/sql"
)

// maxTitleRows is how many rows may stand above a header.
const maxTitleRows = 100

// header is a row that may name the columns.
type header struct {
	record
	dialect dialect
	fieldOf []int // by column
	found   int   // the columns that have a field; 0 unless one has it by its name
}

// bestHeader returns the first of the rows that name the most columns, below at most so many titles.
func (l *layout) bestHeader(text []byte, mostTitles int) header {
	if !slices.ContainsFunc(l.schema, l.hasName) {
		mostTitles = 0 // any row of numbers could seem to name the columns
	}
	var best header
	for _, d := range dialects(l.options) {
		d.spaced = !l.options.Exact && d.separator != ' '
		titles := 0
		for r := range d.records(text) {
			h := l.tryHeader(r, d)
			isWider := h.found == best.found && h.start == best.start && len(h.fields) > len(best.fields)
			if best.fields == nil || h.found > best.found || isWider {
				best = h
			}
			titles++
			if titles > mostTitles || h.found == len(l.schema) {
				break
			}
		}
	}
	return best
}

func (l *layout) hasName(f column.Field) bool {
	_, hasPlace := l.options.Place(f)
	return !hasPlace
}

// tryHeader matches columns by name, and the others by the places that they may have.
func (l *layout) tryHeader(r record, d dialect) header {
	h := header{record: r, dialect: d, fieldOf: input.MatchNames(r.fields, l.schema, l.options)}
	if !slices.ContainsFunc(h.fieldOf, func(field int) bool { return field != input.NoField }) {
		return h
	}
	for col, f := range l.schema {
		if h.fieldOf[col] == input.NoField {
			h.fieldOf[col] = l.placeIn(r.fields, f)
		}
		if h.fieldOf[col] != input.NoField {
			h.found++
		}
	}
	return h
}

// placeIn returns the place that an option gives a column, or that of an unnamed field that it is called after.
func (l *layout) placeIn(names []string, f column.Field) int {
	if place, ok := l.options.Place(f); ok && place < len(names) {
		return place
	}
	for place, name := range names {
		if name == "" && strings.EqualFold(l.options.Source(f), input.NameOfPlace(place)) {
			return place
		}
	}
	return input.NoField
}

func (l *layout) adopt(h header) error {
	if col := slices.Index(h.fieldOf, input.TwoFields); col >= 0 {
		return fmt.Errorf("the header names column %s twice", l.schema[col].Name)
	}
	l.dialect = h.dialect
	l.spaced = h.dialect.spaced && h.spaced
	l.fieldOf = h.fieldOf
	l.fields = len(h.fields)
	if l.options.Exact {
		return nil
	}
	lastWanted := slices.Max(h.fieldOf)
	for l.fields-1 > lastWanted && h.fields[l.fields-1] == "" {
		l.fields--
	}
	if h.quoted && l.options.Null == nil && !l.isText() {
		l.null = "NA" // a program that quotes all its text, as R does, cannot mean text by it
	}
	return nil
}

// explainNoHeader says why the best header will not do.
func (l *layout) explainNoHeader(best header, text []byte) error {
	first := text[:input.LineEnd(text, 0)]
	if bytes.IndexByte(first, 0) >= 0 {
		return errors.New("the input is not UTF-8 text; if it is UTF-16, set the option encoding=utf-16le or utf-16be")
	}
	if late := l.bestHeader(input.Sample(text), math.MaxInt); late.found == len(l.schema) {
		above := int64(l.options.Skip) + input.CountLines(text[:late.start])
		return sql.Errorf(sql.Pos{}, sql.UndefinedColumn, "the header is on line %d, below more than %d title rows", above+1, maxTitleRows).
			WithHint("set the option skip=%d", above)
	}
	switch _, _, fault := l.split(text, 0, nil); {
	case best.found == 0 && fault != nil:
		return fmt.Errorf("line 1: %w", fault)
	case !utf8.Valid(text[best.start:best.end]):
		return input.ErrNotUTF8
	case best.found > 0:
		return input.MissingColumn(l.schema[slices.Index(best.fieldOf, input.NoField)], best.fields, l.options)
	}
	hint := "to match by position, set the option header=false, or header=skip if the first line is not a row; " +
		"separator=C sets the separator, and separator=spaces reads columns that are lined up"
	if input.CountLines(text) > maxTitleRows {
		hint += fmt.Sprintf("; skip=LINES passes over more than %d title rows", maxTitleRows)
	}
	return sql.Errorf(sql.Pos{}, sql.UndefinedColumn, "no line names the columns %s; the first is %.200q",
		strings.Join(l.schema.Names(), ", "), input.Excerpt(first)).WithHint("%s", hint)
}
