// Package csv reads and writes CSV, and the text format of PostgreSQL's COPY.
//
// What the options leave open about an input follows from three rules:
//
//  1. The header is the first row that names all columns, under one of the separators
//     , ; tab and |. Rows above it are titles. The header also shows whether spaces pad
//     the fields, and, if it is all in quotes, that a bare NA is null.
//  2. If no row names any column, the first row is data, provided that it has a
//     field for each column and the fields fit their types.
//  3. The first 32 KiB of rows settle the decimal mark and the order of a date's parts,
//     and show whether even numbers are in quotes.
//
// Anything else is an error that names the option to set.
package csv

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
)

// layout is what the options and the head of an input say of its rows. It does not change after Sniff.
type layout struct {
	dialect
	schema    column.Schema
	options   *format.Options
	fields    int   // in a row
	fieldOf   []int // by column; input.NoField for one that the file lacks
	evidence  input.Evidence
	allQuoted bool // even numbers are, so quotes say nothing of a value
}

// Sniff returns the layout of an input, and where in the head its rows start.
func Sniff(head input.Head, schema column.Schema, o *format.Options) (input.Layout, int, error) {
	l := &layout{dialect: newDialect(o), schema: schema, options: o, fields: len(schema), fieldOf: column.Sequence(len(schema))}
	if o.Fields != nil {
		l.fields = slices.Max(o.Fields) + 1
		l.fieldOf = slices.Clone(o.Fields)
	}
	start, err := l.findRows(head)
	if err != nil {
		return nil, 0, err
	}
	if !o.Exact {
		l.learnFromSample(input.Sample(head.Text[start:]))
	}
	return l, start, nil
}

func (l *layout) NewCutter() input.Cutter {
	if l.isText() {
		return input.NewLineCutter()
	}
	return &quoteCutter{dialect: &l.dialect}
}

// findRows applies the first two rules, as far as the option header lets it.
func (l *layout) findRows(head input.Head) (start int, err error) {
	o, text := l.options, head.Text
	if o.Header == format.SkipHeader && len(text) > 0 {
		_, start, err = l.split(text, 0, nil)
		if errors.Is(err, errUnclosed) && !head.Final {
			return 0, input.ErrShortHead
		}
	}
	if o.Header == format.NoHeader || o.Header == format.SkipHeader || o.Header == format.AutoHeader && o.Exact {
		l.matchByPosition(text[start:])
		return start, nil
	}
	best := l.bestHeader(text, maxTitleRows)
	if best.found == len(l.schema) || best.found > 0 && o.MissingIsNull {
		err := l.adopt(best)
		return best.end, err
	}
	if best.found == 0 && o.Header == format.AutoHeader {
		first := l.matchByPosition(text)
		if l.isData(first) {
			return 0, nil
		}
	}
	switch {
	case head.Final && l.isBlank(text):
		return 0, nil
	case !head.Final && input.CountLines(text) <= maxTitleRows:
		return 0, input.ErrShortHead
	}
	return 0, l.explainNoHeader(best, text)
}

// matchByPosition adopts the first dialect that gives the first row a field for each column,
// and returns those fields. Where options give columns places, the row may have more.
func (l *layout) matchByPosition(rows []byte) (first []string) {
	hasPlaces := false
	for col, f := range l.schema {
		if place, ok := l.options.Place(f); ok {
			l.fieldOf[col] = place
			l.fields = max(l.fields, place+1)
			hasPlaces = true
		}
	}
	for _, d := range dialects(l.options) {
		fields := d.firstRecord(rows).fields
		if hasPlaces && len(fields) >= max(l.fields, 2) {
			l.fields = len(fields)
		} else if hasPlaces || len(fields) != len(l.schema) {
			continue
		}
		l.dialect = d
		return fields
	}
	return nil
}

// isData reports whether a row is clearly no header: its fields fit their columns, and not only as strings.
func (l *layout) isData(fields []string) bool {
	if len(fields) < l.fields {
		return false
	}
	hasValue := false
	for col, f := range l.schema {
		spelling := input.NewSpelling(f.Name, l.options)
		value, err := spelling.Parse(f.Type, fields[l.fieldOf[col]])
		if err != nil && !errors.Is(err, format.ErrAmbiguous) {
			return false
		}
		hasValue = hasValue || f.Type != column.String && !value.Null
	}
	return hasValue
}

// learnFromSample applies the third rule.
func (l *layout) learnFromSample(sample []byte) {
	someRow, allQuoted := false, true
	for r := range l.records(sample) {
		someRow = true
		allQuoted = allQuoted && r.quoted
		for col, field := range l.fieldOf {
			if field != input.NoField && len(r.fields) >= l.fields {
				l.evidence.Add(l.schema[col].Type, r.fields[field])
			}
		}
	}
	hasNumbers := slices.ContainsFunc(l.schema, func(f column.Field) bool { return f.Type.IsNumber() })
	l.allQuoted = hasNumbers && someRow && allQuoted && !l.isText()
	if l.allQuoted && l.options.Null == nil {
		l.null = ""
	}
}

// dialects returns those that an input may have, the likeliest first.
func dialects(o *format.Options) []dialect {
	d := newDialect(o)
	if o.Separator != 0 || o.Exact || d.isText() {
		return []dialect{d}
	}
	var all []dialect
	for _, separator := range []byte(",;\t|") {
		d.separator = separator
		all = append(all, d)
	}
	return all
}

// record is a row of an input's head.
type record struct {
	start, end int
	fields     []string
	quoted     bool // all its fields are in quotes
	spaced     bool // each separator has a space beside it
}

// records yields the rows of a text that are neither blank nor faulty.
func (d dialect) records(text []byte) iter.Seq[record] {
	return func(yield func(record) bool) {
		for at := 0; at < len(text); {
			ends, next, err := d.split(text, at, nil)
			if err == nil && !d.isBlank(text[at:next]) {
				if more := yield(d.newRecord(text, at, next, ends)); !more {
					return
				}
			}
			at = next
		}
	}
}

func (d dialect) firstRecord(text []byte) record {
	for r := range d.records(text) {
		return r
	}
	return record{}
}

func (d dialect) newRecord(text []byte, start, end int, fieldEnds []uint32) record {
	r := record{start: start, end: end, quoted: true, spaced: len(fieldEnds) > 1}
	var scratch []byte
	at := start
	for i, fieldEnd := range fieldEnds {
		field := text[at:fieldEnd]
		content, quoted := d.content(field, &scratch)
		r.fields = append(r.fields, string(content))
		r.quoted = r.quoted && quoted
		if i > 0 {
			spaceBeforeSeparator := at > 1 && text[at-2] == ' '
			r.spaced = r.spaced && (spaceBeforeSeparator || bytes.HasPrefix(field, []byte(" ")))
		}
		at = int(fieldEnd) + 1
	}
	return r
}
