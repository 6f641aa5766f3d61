package casefile

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Table is the result of a statement. It has no Schema if the statement returns no rows.
type Table struct {
	Schema column.Schema
	Rows   [][]column.Value
}

const (
	// maxAlignedRows bounds the search for rows that differing results share.
	maxAlignedRows = 1000
	maxDiffLines   = 40
	diffContext    = 2
)

// wantedRow is a line of an expected result.
type wantedRow struct {
	cells  []string
	values []column.Value // nil if the cells do not fit the result's columns
}

func parseRow(line string, schema column.Schema) wantedRow {
	row := wantedRow{cells: splitCells(line)}
	if len(row.cells) != len(schema) {
		return row
	}
	values := make([]column.Value, len(schema))
	for i, cell := range row.cells {
		value, ok := parseCell(cell, schema[i].Type)
		if !ok {
			return row
		}
		values[i] = value
	}
	row.values = values
	return row
}

func (w wantedRow) matches(row []column.Value) bool {
	return w.values != nil && slices.EqualFunc(w.values, row, sameValue)
}

// diffLine is a row that is only expected ('-'), only returned ('+'), or both (' ').
type diffLine struct {
	sign  byte
	cells []string
}

// diff returns how a result differs from the expected one, or "".
func diff(want expectation, got Table) string {
	names := splitCells(want.lines[0])
	lines := []diffLine{{' ', names}}
	sameName := func(name string, f column.Field) bool { return strings.EqualFold(unquote(name), f.Name) }
	if !slices.EqualFunc(names, got.Schema, sameName) {
		lines = []diffLine{{'-', names}, {'+', header(got.Schema)}}
	}
	var wanted []wantedRow
	for _, line := range want.lines[1:] {
		wanted = append(wanted, parseRow(line, got.Schema))
	}
	if want.mark == markAnyOrder {
		lines = append(lines, diffAnyOrder(wanted, got.Rows)...)
	} else {
		lines = append(lines, diffInOrder(wanted, got.Rows)...)
	}
	if !slices.ContainsFunc(lines, isChange) {
		return ""
	}
	return renderDiff(lines)
}

func isChange(line diffLine) bool { return line.sign != ' ' }

// diffInOrder passes over the rows that match from the start. Of the rest, it keeps the longest
// subsequence that both sides share, and marks all others.
func diffInOrder(want []wantedRow, got [][]column.Value) []diffLine {
	var lines []diffLine
	for len(want) > 0 && len(got) > 0 && want[0].matches(got[0]) {
		lines = append(lines, diffLine{' ', want[0].cells})
		want, got = want[1:], got[1:]
	}
	shared := sharedRows(want[:min(len(want), maxAlignedRows)], got[:min(len(got), maxAlignedRows)])
	for i, j := 0, 0; i < len(want) || j < len(got); {
		switch {
		case i < len(want) && j < len(got) && want[i].matches(got[j]):
			lines = append(lines, diffLine{' ', want[i].cells})
			i++
			j++
		case j == len(got) || i < len(want) && shared(i+1, j) >= shared(i, j+1):
			lines = append(lines, diffLine{'-', want[i].cells})
			i++
		default:
			lines = append(lines, diffLine{'+', formatRow(got[j])})
			j++
		}
	}
	return lines
}

// sharedRows returns the length of the longest common subsequence of want[i:] and got[j:].
func sharedRows(want []wantedRow, got [][]column.Value) func(i, j int) int32 {
	lengths := make([]int32, len(want)*len(got))
	at := func(i, j int) int32 {
		if i >= len(want) || j >= len(got) {
			return 0
		}
		return lengths[i*len(got)+j]
	}
	for i := len(want) - 1; i >= 0; i-- {
		for j := len(got) - 1; j >= 0; j-- {
			length := max(at(i+1, j), at(i, j+1))
			if want[i].matches(got[j]) {
				length = at(i+1, j+1) + 1
			}
			lengths[i*len(got)+j] = length
		}
	}
	return at
}

// diffAnyOrder sorts both sides, so that partners lie near each other. They need not
// lie at the same place, since values that match within a tolerance may sort apart.
func diffAnyOrder(want []wantedRow, got [][]column.Value) []diffLine {
	byValues := func(a, b []column.Value) int { return slices.CompareFunc(a, b, column.Compare) }
	slices.SortStableFunc(want, func(a, b wantedRow) int { return byValues(a.values, b.values) })
	got = slices.SortedStableFunc(slices.Values(got), byValues)
	var lines []diffLine
	for _, w := range want {
		partner := slices.IndexFunc(got[:min(len(got), maxAlignedRows)], w.matches)
		if partner < 0 {
			lines = append(lines, diffLine{'-', w.cells})
			continue
		}
		// Take the partner out by moving the few rows before it, not the many after.
		copy(got[1:], got[:partner])
		got = got[1:]
	}
	for _, row := range got {
		lines = append(lines, diffLine{'+', formatRow(row)})
	}
	return lines
}

// renderDiff shows the header, and the changes with the rows around them.
func renderDiff(lines []diffLine) string {
	var shown []diffLine
	skipping := false
	for i, line := range lines {
		if len(shown) >= maxDiffLines {
			shown = append(shown, diffLine{' ', []string{fmt.Sprintf("... %d more", len(lines)-i)}})
			break
		}
		nearby := lines[max(i-diffContext, 0):min(i+diffContext+1, len(lines))]
		if i == 0 || slices.ContainsFunc(nearby, isChange) {
			shown = append(shown, line)
			skipping = false
		} else if !skipping {
			shown = append(shown, diffLine{' ', []string{"..."}})
			skipping = true
		}
	}
	rows := make([][]string, len(shown))
	for i, line := range shown {
		rows[i] = line.cells
	}
	text := align(rows)
	for i, line := range shown {
		text[i] = string(line.sign) + " " + text[i]
	}
	return strings.Join(text, "\n")
}

func header(schema column.Schema) []string {
	names := schema.Names()
	for i, name := range names {
		names[i] = quote(name)
	}
	return names
}

func formatRow(row []column.Value) []string {
	cells := make([]string, len(row))
	for i, v := range row {
		cells[i] = formatCell(v)
	}
	return cells
}

// align joins each row's cells with bars that stand under one another.
func align(rows [][]string) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row[:max(len(row)-1, 0)] {
			width := column.At(&widths, i)
			*width = max(*width, utf8.RuneCountInString(cell))
		}
	}
	lines := make([]string, len(rows))
	for r, row := range rows {
		padded := slices.Clone(row)
		for i, cell := range row[:max(len(row)-1, 0)] {
			padded[i] += strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell))
		}
		lines[r] = strings.Join(padded, " | ")
	}
	return lines
}
