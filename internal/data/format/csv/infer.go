package csv

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
	"github.com/freshet-sql/freshet/sql"
)

// table is the rows of a text that have one number of fields, under one separator.
type table []record

func (t table) width() int { return len(t[0].fields) }

// sampler finds the columns of a text that no schema is given for.
type sampler struct {
	text     []byte
	options  *format.Options
	spelling input.Spelling
	samples  *input.Samples
}

// Sample adds the columns of the table in some whole lines.
func Sample(text []byte, o *format.Options, into *input.Samples) error {
	s := &sampler{text: text, options: o, spelling: input.NewSpelling("", o), samples: into}
	rows := s.findTable(0)
	if len(rows) == 0 {
		return nil
	}
	if o.Header == format.AutoHeader && s.startsWithGroupLabels(rows) {
		rows = rows[1:]
	}
	names := make([]string, rows.width())
	switch {
	case o.Header == format.SkipHeader:
		rows = rows[1:]
	case o.Header == format.NoHeader, o.Header == format.AutoHeader && s.hasValue(rows[0]):
		into.Note("the first line is not a header, so the columns match by position")
	default:
		if above := s.lineOf(rows[0]) - 1; above-int64(o.Skip) > maxTitleRows {
			into.Note("the header is below more than %d title rows, so set the option skip=%d", maxTitleRows, above)
		}
		names = rows[0].fields
		rows = s.dropUnits(rows[1:])
	}
	return s.addColumns(names, rows)
}

func (s *sampler) lineOf(r record) int64 {
	return int64(s.options.Skip) + input.CountLines(s.text[:r.start]) + 1
}

func (s *sampler) hasValue(r record) bool { return slices.ContainsFunc(r.fields, s.spelling.IsValue) }

// startsWithGroupLabels reports whether the first row has gaps, as labels over groups of columns do, and the second is a full header.
func (s *sampler) startsWithGroupLabels(rows table) bool {
	if len(rows) < 3 || rows.width() < 2 || s.hasValue(rows[0]) || s.hasValue(rows[1]) || !s.hasValue(rows[2]) {
		return false
	}
	return slices.Contains(rows[0].fields[1:], "") && !slices.Contains(rows[1].fields, "")
}

// findTable returns the largest table from a place on. One that has no numbers or times, or
// fewer fields than a table below it, is only the notes on that one.
func (s *sampler) findTable(from int) table {
	largest := s.largestTable(from)
	if len(largest) == 0 {
		return nil
	}
	below := s.largestTable(largest[len(largest)-1].end)
	if len(below) < 2 || !s.hasValue(below[len(below)-1]) {
		return largest
	}
	isWider := below.width() > largest.width()
	if isWider && !s.hasValue(below[0]) || !slices.ContainsFunc(largest, s.hasValue) {
		return below
	}
	return largest
}

func (s *sampler) largestTable(from int) (best table) {
	for _, d := range dialects(s.options) {
		d.spaced = d.separator != ' '
		var rows table
		for r := range d.records(s.text[from:]) {
			r.start += from
			r.end += from
			rows = append(rows, r)
		}
		rows = ofCommonestWidth(s.dropComments(rows))
		if len(rows) > 0 && (best == nil || rows.isBetterThan(best)) {
			best = rows
		}
	}
	return best
}

// dropComments drops two or more first lines that start with #, if a header follows them.
func (s *sampler) dropComments(rows table) table {
	first := slices.IndexFunc(rows, func(r record) bool { return !strings.HasPrefix(r.fields[0], "#") })
	if first < 2 || s.hasValue(rows[first]) {
		return rows
	}
	return rows[first:]
}

// ofCommonestWidth returns the rows with the commonest number of fields, less title rows that are padded to it.
func ofCommonestWidth(rows table) table {
	counts, width := map[int]int{}, 0
	for _, r := range rows {
		counts[len(r.fields)]++
		if counts[len(r.fields)] >= counts[width] {
			width = len(r.fields)
		}
	}
	rows = slices.DeleteFunc(rows, func(r record) bool { return len(r.fields) != width })
	for len(rows) > 1 && width > 1 && slices.Max(rows[0].fields[1:]) == "" {
		rows = rows[1:]
	}
	return rows
}

// isBetterThan prefers a separator that splits rows, then one that fits more of them, header included.
func (t table) isBetterThan(other table) bool {
	splits := min(t.width(), 2) - min(other.width(), 2)
	return cmp.Or(splits, len(t)-len(other), t.width()-other.width()) > 0
}

// dropUnits drops the rows of words under a header, such as one of units, where the rows below have numbers or times.
func (s *sampler) dropUnits(rows table) table {
	const mostUnitRows = 3
	first := slices.IndexFunc(rows, s.hasValue)
	if first <= 0 || len(rows)-first < 2 || !s.hasWordsAboveValues(rows[:first], rows[first:]) {
		return rows
	}
	if first > mostUnitRows {
		s.samples.Note("the first numbers are on line %d; if the header is just above it, pass over the lines before it with the option skip",
			s.lineOf(rows[first]))
		return rows
	}
	for _, r := range rows[:first] {
		s.samples.Note("line %d has words where the rows below have values, as a row of units does; a run rejects it", s.lineOf(r))
	}
	return rows[first:]
}

// hasWordsAboveValues reports whether some field is a word in the upper rows, and never in the lower ones.
func (s *sampler) hasWordsAboveValues(upper, lower table) bool {
	for field, text := range lower[0].fields {
		isWord := func(r record) bool { return !input.IsNull(r.fields[field]) && !s.spelling.IsValue(r.fields[field]) }
		if s.spelling.IsValue(text) && slices.ContainsFunc(upper, isWord) && !slices.ContainsFunc(lower, isWord) {
			return true
		}
	}
	return false
}

func (s *sampler) addColumns(names []string, rows table) error {
	hasHeader := slices.Max(names) != ""
	taken := map[string]bool{}
	for place, name := range names {
		if !utf8.ValidString(name) {
			return input.ErrNotUTF8
		}
		var values []string
		for _, r := range rows {
			values = append(values, r.fields[place])
		}
		if name == "" && hasHeader && strings.Join(values, "") == "" {
			s.samples.Note("field %d is left out: it has no name and no values", place+1)
			continue
		}
		isCalled := func(other string) bool { return strings.EqualFold(other, input.NameOfPlace(place)) }
		if name == "" && !slices.ContainsFunc(names, isCalled) {
			name = input.NameOfPlace(place)
		}
		if name == "" || taken[sql.Fold(name)] {
			s.samples.Note("field %d is left out: it has no name of its own; the option column.NAME reads it by its place, %d", place+1, place)
			continue
		}
		taken[sql.Fold(name)] = true
		s.samples.Add(name).Values = values
	}
	return nil
}
