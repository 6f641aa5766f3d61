package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// inferBytes is how much of a text Infer looks at.
const inferBytes = 2 << 20

// Infer returns the columns that the start of an input has, and notes on what it could not tell.
func Infer(in io.Reader, o Options) (schema column.Schema, notes []string, err error) {
	c := &chunker{in: in}
	if err := c.decompress(); err != nil {
		return nil, nil, err
	}
	if c.isParquet(&o) {
		return inferParquet(c)
	}
	c.startText(&o)
	for len(c.rest) < inferBytes && c.err == nil {
		c.rest = c.more(c.rest)
	}
	if c.err != nil && !errors.Is(c.err, io.EOF) {
		return nil, nil, c.err
	}
	var s samples
	switch {
	case o.isJSON(c.rest):
		s.addJSON(pad(c.rest), jsonPath(o.Records))
	case c.err == nil:
		err = s.addCSV(c.rest[:bytes.LastIndexByte(c.rest, '\n')+1], &o)
	default:
		err = s.addCSV(endLine(c.rest), &o)
	}
	if err == nil && len(s.columns) == 0 {
		err = errors.New("there are no rows to learn from")
	}
	if err != nil {
		return nil, nil, err
	}
	return s.schema(&o), s.notes, nil
}

func inferParquet(c *chunker) (schema column.Schema, notes []string, err error) {
	f, err := c.openParquet()
	if err != nil {
		return nil, nil, err
	}
	defer f.close()
	for _, leaf := range f.leaves {
		if field := leaf.field(); field.Type != column.Unknown {
			schema = append(schema, field)
		} else {
			notes = append(notes, fmt.Sprintf("column %q is left out: there is no type for it", field.Name))
		}
	}
	return schema, notes, nil
}

// samples are the values of an input's first rows.
type samples struct {
	columns []*sample
	byName  map[string]*sample
	notes   []string
}

type sample struct {
	name          string
	values        []string // for arrays, their elements
	quoted        bool     // some are JSON strings
	array, scalar bool
	object        bool
}

func (s *samples) column(name string) *sample {
	if s.byName == nil {
		s.byName = map[string]*sample{}
	}
	c := s.byName[sql.Fold(name)]
	if c == nil {
		if c = (&sample{name: name}); len(s.columns) < MaxColumns {
			s.byName[sql.Fold(name)], s.columns = c, append(s.columns, c)
		}
	}
	return c
}

func (s *samples) addCSV(head []byte, o *Options) error {
	var rows []record
	for _, d := range dialects(o) {
		d.spaced = d.separator != ' '
		if table := widestTable(slices.Collect(d.records(head, 0))); len(table) > 0 && (rows == nil || isBetterTable(table, rows)) {
			rows = table
		}
	}
	if len(rows) == 0 {
		return nil
	}
	names, spelling := rows[0].fields, newSpelling(o)
	isValue := func(text string) bool {
		return slices.ContainsFunc([]column.Type{column.Double, column.Timestamp}, func(t column.Type) bool {
			v, err := spelling.parse(t, text)
			return err == nil && !v.Null
		})
	}
	switch {
	case o.Header == SkipHeader:
		names, rows = make([]string, len(names)), rows[1:]
	case o.Header == NoHeader, o.Header == AutoHeader && slices.ContainsFunc(names, isValue):
		names = make([]string, len(names))
		s.notes = append(s.notes, "the first line is not a header, so the columns match by position")
	default:
		rows = rows[1:]
	}
	for i, name := range names {
		if _, err := spelling.parse(column.String, name); err != nil {
			return err
		}
		if name == "" && slices.Max(names) != "" || s.byName[sql.Fold(name)] != nil {
			s.notes = append(s.notes, fmt.Sprintf("field %d is left out: it has no name of its own", i+1))
			continue
		}
		c := s.column(cmp.Or(name, fmt.Sprintf("c%d", i+1)))
		for _, row := range rows {
			c.values = append(c.values, row.fields[i])
		}
	}
	return nil
}

// widestTable returns the rows with the commonest number of fields, less title rows that are padded to it.
func widestTable(rows []record) []record {
	counts, width := map[int]int{}, 0
	for _, r := range rows {
		if counts[len(r.fields)]++; counts[len(r.fields)] >= counts[width] {
			width = len(r.fields)
		}
	}
	rows = slices.DeleteFunc(rows, func(r record) bool { return len(r.fields) != width })
	for len(rows) > 1 && width > 1 && slices.Max(rows[0].fields[1:]) == "" {
		rows = rows[1:]
	}
	return rows
}

// isBetterTable prefers a separator that splits rows, then one that fits more of them, header included.
func isBetterTable(a, b []record) bool {
	splits := func(rows []record) int { return min(len(rows[0].fields), 2) }
	return cmp.Or(splits(a)-splits(b), len(a)-len(b), len(a[0].fields)-len(b[0].fields)) > 0
}

func (s *samples) addJSON(head padded, records []string) {
	for at := 0; at < len(head); at++ {
		if head[at] != '{' {
			continue
		}
		scanner := jsonScanner{data: head}
		if end := scanner.value(at, 0); scanner.err != nil {
			at = cmp.Or(lineEnd(head, at), len(head)) - 1
		} else if len(records) == 0 {
			at = s.addValue(&scanner, "", at) - 1
		} else {
			scanner.arrayAt(at, records, func(at int) int { return s.addValue(&scanner, "", at) })
			at = end - 1
		}
	}
}

// addValue takes a value that has been scanned. The fields of an object are columns of their own.
func (s *samples) addValue(scanner *jsonScanner, name string, at int) int {
	if scanner.peek(at) == '{' {
		return scanner.members(at, 0, func(key []byte, at int) int {
			return s.addValue(scanner, strings.TrimPrefix(name+"."+string(unquote(key, new([]byte))), "."), at)
		})
	}
	c := s.column(name)
	if scanner.peek(at) == '[' {
		c.array = true
		return scanner.elements(at, 0, func(at int) int { return c.addJSON(scanner, at) })
	}
	c.scalar = c.scalar || !scanner.has("null", at)
	return c.addJSON(scanner, at)
}

func (c *sample) addJSON(scanner *jsonScanner, at int) int {
	end := scanner.value(at, 0)
	switch text := scanner.data[at:end]; text[0] {
	case '{', '[':
		c.object = true
	case '"':
		c.values, c.quoted = append(c.values, string(unquote(text, new([]byte)))), true
	default:
		c.values = append(c.values, string(text))
	}
	return end
}

func (s *samples) schema(o *Options) (schema column.Schema) {
	var seen evidence
	for _, c := range s.columns {
		for _, text := range c.values {
			seen.add(column.Double, text)
			seen.add(column.Date, text)
		}
	}
	spelling := newSpelling(o)
	spelling.settle(seen)
	for _, c := range s.columns {
		t, doubt := c.narrowest(&spelling)
		switch {
		case c.object || c.array && c.scalar:
			t = column.Object
		case c.array:
			t = column.ArrayOf(t)
		}
		if schema = append(schema, column.Field{Name: c.name, Type: t}); doubt != nil {
			s.notes = append(s.notes, fmt.Sprintf("column %q: %v", c.name, doubt))
		}
	}
	return schema
}

// narrowest returns the first type that holds all values, and the option that some of them need.
func (c *sample) narrowest(s *spelling) (t column.Type, doubt error) {
	values := slices.DeleteFunc(c.values, func(text string) bool { return meansNull(strings.TrimSpace(text)) })
	if len(values) == 0 {
		return column.String, errors.New("its type is a guess, as it has no values")
	}
	for _, t := range []column.Type{column.Bool, column.Long, column.Double, column.Date, column.Timestamp, column.Time} {
		doubt = nil
		misfit := func(text string) bool {
			_, err := s.parse(t, text)
			if errors.Is(err, ErrAmbiguous) {
				doubt, err = cmp.Or(doubt, err), nil
			}
			return err != nil || c.wouldChange(t, strings.TrimSpace(text), s)
		}
		if !slices.ContainsFunc(values, misfit) {
			return t, doubt
		}
	}
	return column.String, nil
}

// wouldChange reports whether a text that can be read as a t was likely meant as something else.
func (c *sample) wouldChange(t column.Type, text string, s *spelling) bool {
	switch {
	case t == column.Bool:
		return c.quoted || !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false")
	case t.IsTemporal():
		return isCount(text) || t == column.Date && strings.Contains(text, ":")
	case c.quoted, len(text) > 1 && text[0] == '0' && isDigit(text[1]): // a code
		return true
	case t == column.Long:
		return strings.IndexByte(text, s.point()) >= 0 || strings.EqualFold(text, "NaN") || s.decimal == 0 && strings.Contains(text, ",")
	}
	return allDigits(text) && len(text) > len("9223372036854775807")
}
