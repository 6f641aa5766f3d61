// Package json reads and writes rows as JSON: one to a line, indented, or in an array.
//
// A row is an object, whose keys match columns by name, or an array, whose values match
// them by place. The reader passes over each row once and builds no tree.
package json

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/cells"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
)

// layout is what the options and the head of an input say of its rows. It does not
// change after Sniff, except that the one decoder of messages goes on to add to exactOnly.
type layout struct {
	schema    column.Schema
	options   *format.Options
	isMessage bool
	lines     bool // each row is on one line, so a fault ends with its line
	evidence  input.Evidence
	// exactOnly has the nodes whose key is another field in any other spelling, since the input has both.
	exactOnly format.Marks

	arrayRows     bool  // an array of values is a row
	places        []int // by column, its place in such a row; nil if only options give places
	width         int   // the values that such a row must have; 0 for any number
	startsInArray bool  // the opening bracket of the outer array is before the first row
}

// Resembles reports whether an input starts with an object, or an array of them. If the
// caller can use rows that are arrays, so will one of those do, or an array of them.
func Resembles(head []byte, arrayRows bool) bool {
	rest, inArray := bytes.CutPrefix(bytes.TrimSpace(head), []byte("["))
	rest = bytes.TrimSpace(rest)
	if bytes.HasPrefix(rest, []byte("{")) || inArray && (len(rest) == 0 || rest[0] == ']') {
		return true
	}
	if !inArray || !arrayRows {
		return false
	}
	s := scanner{data: paddedCopy(head[:min(len(head), input.SampleBytes)])}
	row, ok := s.firstArrayRow()
	endsLine := s.peek(row.end) == '\n' || s.peek(row.end) == '\r' || row.end == len(s.data)
	return ok && (row.isNested || endsLine) || errors.Is(s.err, errDataEnds)
}

func paddedCopy(text []byte) cells.Padded { return cells.Pad(bytes.Clone(text)) }

// Sniff returns the layout of an input, and where in the head its rows start.
func Sniff(head input.Head, schema column.Schema, o *format.Options) (input.Layout, int, error) {
	l := &layout{schema: schema, options: o, isMessage: head.IsMessage, lines: o.Format == format.JSONLines}
	l.arrayRows = slices.ContainsFunc(schema, l.hasPlace)
	start := 0
	var err error
	switch text := bytes.TrimSpace(head.Text); {
	case o.Format == format.Detect && bytes.HasPrefix(text, []byte("{")):
		err = l.detectLines(text, head.Final)
	case !head.IsMessage && o.Records == "" && bytes.HasPrefix(text, []byte("[")):
		start, err = l.detectArrayRows(head)
	}
	if err != nil {
		return nil, 0, err
	}
	if !head.IsMessage && (o.Header == format.NoHeader || o.Header == format.SkipHeader) {
		l.matchByPosition()
	}
	if !head.IsMessage || !o.Format.IsJSON() {
		l.learnFromSample(head.Text[start:])
	}
	return l, start, nil
}

// hasPlace reports whether an option takes a column from a row that is an array.
func (l *layout) hasPlace(f column.Field) bool {
	_, isNumber := l.options.Place(f)
	return isNumber || strings.HasPrefix(strings.TrimPrefix(l.options.Source(f), "$"), "[")
}

// detectLines tells JSON Lines from objects that span lines, in a text that starts with an object.
func (l *layout) detectLines(text []byte, final bool) error {
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	switch {
	case stdjson.Valid(first):
		l.lines = true
	case len(rest) == 0 && !final:
		return input.ErrShortHead
	case bytes.HasPrefix(rest, []byte("{")):
		// Either the first line is damaged, or it opens a document that has an element on each line.
		s := scanner{data: paddedCopy(text)}
		end := s.value(0, 0)
		isUnfinished := errors.Is(s.err, errDataEnds)
		if isUnfinished && !final {
			return input.ErrShortHead
		}
		isDocument := s.err == nil && end > len(first) || isUnfinished && l.options.Records != ""
		l.lines = !isDocument
	}
	return nil
}

// arrayRow is the first row of an input, where that is an array.
type arrayRow struct {
	start, end int
	isNested   bool     // in an outer array
	names      []string // its values, if all are strings
}

func (s *scanner) firstArrayRow() (row arrayRow, ok bool) {
	row.start = s.space(0)
	if inner := s.space(row.start + 1); s.peek(inner) == '[' {
		row.start = inner
		row.isNested = true
	}
	isRow, known := opensRow(s.data[min(row.start+1, len(s.data)):])
	if s.peek(row.start) != '[' || known && !isRow {
		return row, false
	}
	allStrings := true
	row.end = s.elements(row.start, 0, func(at int) int {
		end := s.value(at, 1)
		allStrings = allStrings && s.err == nil && s.data[at] == '"'
		if allStrings {
			row.names = append(row.names, string(unquote(s.data[at:end], new([]byte))))
		}
		return end
	})
	if !allStrings {
		row.names = nil
	}
	return row, s.err == nil
}

// detectArrayRows looks whether the rows are arrays, and the first is a header as in CSV. It returns where the others start.
func (l *layout) detectArrayRows(head input.Head) (start int, err error) {
	s := scanner{data: paddedCopy(head.Text)}
	first, ok := s.firstArrayRow()
	if errors.Is(s.err, errDataEnds) && !head.Final {
		return 0, input.ErrShortHead
	}
	if !ok {
		return 0, nil
	}
	places := input.MatchNames(first.names, l.schema, l.options)
	switch {
	case l.options.Header == format.SkipHeader:
		start = first.end
	case l.options.Header != format.NoHeader && slices.Min(places) >= 0:
		start = first.end
		l.arrayRows = true
		l.places = places
		l.width = len(first.names)
	}
	l.startsInArray = start > 0 && first.isNested
	isOnOneLine := input.CountLines(head.Text[first.start:first.end]) == 0
	l.lines = l.lines || l.options.Format == format.Detect && !first.isNested && isOnOneLine
	return start, nil
}

// matchByPosition reads a row that is an array as CSV without a header is read.
func (l *layout) matchByPosition() {
	if !l.arrayRows {
		l.width = len(l.schema)
	}
	l.arrayRows = true
	l.places = column.Sequence(len(l.schema))
	for col, f := range l.schema {
		if l.hasPlace(f) {
			l.places[col] = input.NoField
		}
	}
}

// learnFromSample reads the first rows to see how their keys and, unless the format is stated, their values are spelled.
func (l *layout) learnFromSample(rows []byte) {
	var seen input.Evidence
	d, block := l.newDecoder(), format.NewBlock(l.schema)
	d.seen = &seen
	d.learnsKeys = true
	d.Decode(paddedCopy(rows[:min(len(rows), input.SampleBytes)]), &block)
	if !l.options.Format.IsJSON() {
		l.evidence = seen
	}
}

func (l *layout) NewCutter() input.Cutter {
	if l.lines {
		return input.NewLineCutter()
	}
	return &bracketCutter{arrayRows: l.arrayRows, inOuterArray: l.startsInArray}
}

func (l *layout) NewDecoder() input.Decoder { return l.newDecoder() }
