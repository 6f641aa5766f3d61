package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// record is a row of an input's head.
type record struct {
	start, end int
	fields     []string
	quoted     bool // all its fields are in quotes
	spaced     bool // a space follows each separator
}

// records yields the rows of head from a place on that are neither blank nor faulty.
func (d dialect) records(head []byte, at int) iter.Seq[record] {
	return func(yield func(record) bool) {
		var scratch []byte
		for at < len(head) {
			ends, next, err := d.split(head, at, nil)
			r := record{start: at, end: next, quoted: true, spaced: len(ends) > 1}
			for i := 0; i < len(ends) && err == nil; i++ {
				field := head[at:ends[i]]
				text, quoted := d.content(field, &scratch)
				r.fields, r.quoted = append(r.fields, string(text)), r.quoted && quoted
				r.spaced = r.spaced && (i == 0 || bytes.HasPrefix(field, []byte(" ")) || at > 1 && head[at-2] == ' ')
				at = int(ends[i]) + 1
			}
			if at = next; err == nil && !d.isBlank(head[r.start:next]) && !yield(r) {
				return
			}
		}
	}
}

// dialects returns those that an input may have, the likeliest first.
func dialects(o *Options) []dialect {
	d := newDialect(o)
	if o.Separator != 0 || o.Exact || d.isText() {
		return []dialect{d}
	}
	var all []dialect
	for _, d.separator = range []byte(",;\t|") {
		all = append(all, d)
	}
	return all
}

// sniffCSV finds the dialect and the columns of an input from its first lines,
// and returns where its rows start. It returns errShortHead if more lines may help.
func sniffCSV(head []byte, final bool, schema column.Schema, o *Options) (*csvLayout, int, error) {
	l := &csvLayout{
		dialect: newDialect(o), spelling: newSpelling(o), schema: schema, options: o,
		fields: len(schema), fieldOf: column.Sequence(len(schema)),
	}
	if o.Fields != nil {
		l.fields, l.fieldOf = slices.Max(o.Fields)+1, slices.Clone(o.Fields)
	}
	start, err := l.findRows(head, final)
	if err != nil || o.Exact {
		return l, start, err
	}
	var seen evidence
	rows, quoted := 0, 0
	for r := range l.records(head[:start+sampleEnd(head[start:])], start) {
		rows, quoted = rows+1, quoted+int(column.BoolWord(r.quoted))
		for col := 0; col < len(schema) && len(r.fields) >= l.fields; col++ {
			seen.add(schema[col].Type, r.fields[l.fieldOf[col]])
		}
	}
	l.settle(seen)
	hasNumbers := slices.ContainsFunc(schema, func(f column.Field) bool { return f.Type.IsNumber() })
	if l.allQuoted = hasNumbers && rows > 0 && quoted == rows && !l.isText(); l.allQuoted && o.Null == nil {
		l.null = ""
	}
	return l, start, nil
}

// sampleBytes is how much of an input its conventions are learnt from.
const sampleBytes = 32 << 10

// sampleEnd returns the length of the sample's whole lines.
func sampleEnd(rows []byte) int {
	return bytes.LastIndexByte(rows[:min(len(rows), sampleBytes)], '\n') + 1
}

func (l *csvLayout) findRows(head []byte, final bool) (start int, err error) {
	o := l.options
	if o.Header == SkipHeader && len(head) > 0 {
		if _, start, err = l.split(head, 0, nil); errors.Is(err, errUnclosed) && !final {
			return 0, errShortHead
		}
	}
	if o.Header == NoHeader || o.Header == SkipHeader || o.Header == AutoHeader && o.Exact {
		l.fitByPosition(head, start)
		return start, nil
	}
	best := l.bestHeader(head)
	switch {
	case best.found == len(l.schema):
		return best.end, l.adopt(best)
	case best.found == 0 && o.Header == AutoHeader && l.fitByPosition(head, 0), final && l.isBlank(head):
		return 0, nil
	case !final && bytes.Count(head, []byte{'\n'}) <= maxTitleRows:
		return 0, errShortHead
	}
	return 0, l.explain(best, head)
}

// fitByPosition adopts the dialect that gives the first row a field for each
// column, and reports whether the row then is clearly data.
func (l *csvLayout) fitByPosition(head []byte, start int) bool {
	for _, d := range dialects(l.options) {
		for r := range d.records(head, start) {
			if len(r.fields) != len(l.schema) {
				break
			}
			l.dialect = d
			typed := false
			for col, f := range l.schema {
				value, err := l.parse(f.Type, r.fields[col])
				if err != nil && !errors.Is(err, ErrAmbiguous) {
					return false
				}
				typed = typed || f.Type != column.String && !value.Null
			}
			return typed
		}
	}
	return false
}

// header is a row that may name the columns.
type header struct {
	record
	dialect dialect
	fieldOf []int
	found   int
}

// bestHeader returns the first of the rows that name the most columns.
func (l *csvLayout) bestHeader(head []byte) header {
	var best header
	for _, d := range dialects(l.options) {
		d.spaced = !l.exact && d.separator != ' '
		row := 0
		for r := range d.records(head, 0) {
			h := header{record: r, dialect: d, fieldOf: matchNames(r.fields, l.schema, l.options)}
			for _, field := range h.fieldOf {
				h.found += int(column.BoolWord(field != noField))
			}
			wider := h.found == best.found && h.start == best.start && len(h.fields) > len(best.fields)
			if best.fields == nil || h.found > best.found || wider {
				best = h
			}
			if row++; row > maxTitleRows || h.found == len(l.schema) {
				break
			}
		}
	}
	return best
}

func (l *csvLayout) adopt(h header) error {
	if col := slices.Index(h.fieldOf, twoFields); col >= 0 {
		return fmt.Errorf("the header names column %s twice", l.schema[col].Name)
	}
	l.dialect, l.fields, l.fieldOf = h.dialect, len(h.fields), h.fieldOf
	for !l.exact && h.fields[l.fields-1] == "" {
		l.fields--
	}
	l.spaced = l.spaced && h.spaced
	if h.quoted && l.options.Null == nil && !l.exact && !l.isText() {
		l.null = "NA" // a program that quotes all its text, as R does, cannot mean text by it
	}
	return nil
}

func (l *csvLayout) explain(best header, head []byte) error {
	first := head[:lineEnd(head, 0)]
	_, _, fault := l.split(head, 0, nil)
	switch {
	case bytes.IndexByte(first, 0) >= 0:
		return errors.New("the input is not UTF-8 text; if it is UTF-16, set the option encoding=utf-16le or utf-16be")
	case best.found == 0 && fault != nil:
		return fmt.Errorf("line 1: %w", fault)
	case !utf8.Valid(head[best.start:best.end]):
		return errNotUTF8
	case best.found == 0:
		return sql.Errorf(sql.Pos{}, sql.UndefinedColumn, "no line names the columns %s; the first is %.200q",
			strings.Join(l.schema.Names(), ", "), excerpt(first)).
			WithHint("to match by position, set the option header=false, or header=skip if the first line is not a row; separator=C sets the separator")
	}
	return missingColumn(l.schema[slices.Index(best.fieldOf, noField)], best.fields, l.options)
}

func missingColumn(f column.Field, names []string, o *Options) error {
	err := sql.Errorf(sql.Pos{}, sql.UndefinedColumn, "there is no column %q among %.500s", o.source(f), strings.Join(names, ", "))
	err.Suggest(o.source(f), names)
	return err.WithHint("%s",
		strings.TrimSpace(fmt.Sprintf("%s The option column.%s=NAME reads it from a column of another name.", err.Hint, f.Name)))
}

// What matchNames gives in place of a field.
const (
	noField   = -1
	twoFields = -2
)

// nameKeys are the ways to compare names. One spelled as declared wins over one
// in another case, and that over one with other punctuation.
var nameKeys = [...]func(string) string{strings.TrimSpace, sql.Fold, looseName}

// matchNames returns the field of each column.
func matchNames(names []string, schema column.Schema, o *Options) []int {
	fieldOf := slices.Repeat([]int{noField}, len(schema))
	taken := make([]bool, len(names))
	for _, key := range nameKeys {
		fields := make(map[string]int, len(names))
		for field, name := range names {
			if _, seen := fields[key(name)]; seen && !taken[field] {
				fields[key(name)] = twoFields
			} else if !taken[field] {
				fields[key(name)] = field
			}
		}
		for col, f := range schema {
			if field, ok := fields[key(o.source(f))]; ok && fieldOf[col] == noField {
				if fieldOf[col] = field; field >= 0 {
					taken[field] = true
				}
			}
		}
	}
	return fieldOf
}

// looseName keeps only letters and digits, so that "Bid Size" is bid_size and bidSize.
func looseName(name string) string {
	return cmp.Or(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name), name)
}
