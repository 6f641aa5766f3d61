package json

import (
	"bytes"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format/internal/cells"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
)

// uniform reads JSON Lines that differ only in their plain values, as most
// programs write them. Such lines are CSV with fixed text round each field,
// and are read the same way: all bounds first, then column after column.
// All of it is about the current piece.
type uniform struct {
	fields  []uniformField
	fieldOf []int    // by column, or input.NoField
	commas  []uint32 // the place before the piece, then each comma and newline
	values  []uint32 // for each row, the bounds of the current field's value
	cells   cells.Column
}

// uniformField is what lies between two commas of the first line.
type uniformField struct {
	start, end    int // of the value
	before, after []byte
}

// readUniform reads the lines of chunk[from:to], unless any of them is faulty or unlike the first.
func (d *decoder) readUniform(from, to int) bool {
	u := &d.uniform
	var counts cells.Counts
	u.commas, counts = cells.Index(d.chunk, from, to, u.commas, ',', '\\')
	if counts.HasSpecial || !d.isUTF8 {
		return false
	}
	isPattern := d.learnFields(from)
	if !isPattern || counts.Ends != counts.Newlines*len(u.fields) {
		return false
	}
	d.data = d.chunk[:to]
	rows, before := counts.Newlines, d.block.Rows.Len()
	quotes, ok := d.readFields(rows)
	// A quote that is not accounted for lies inside a value, which then is no plain one.
	if !ok || quotes != bytes.Count(d.chunk[from:to], []byte{'"'}) {
		d.block.Rows.Truncate(before)
		return false
	}
	for col, field := range u.fieldOf {
		if v := &d.block.Rows.Cols[col]; field == input.NoField {
			v.Repeat(column.NullOf(v.Type), rows)
		}
	}
	return true
}

// learnFields takes the line at a place as the pattern, if it is a row with one plain value between any two commas.
func (d *decoder) learnFields(from int) bool {
	u, lineEnd := &d.uniform, input.LineEnd(d.chunk, from)
	d.data = d.chunk[:lineEnd]
	d.err = nil
	if d.data[from] != '{' {
		return false
	}
	clear(d.found)
	end := d.visit(d.paths.row, from, 0, 1)
	if d.err != nil || d.space(end) != lineEnd {
		return false
	}
	u.fields = u.fields[:0]
	d.listValues(from)
	if len(u.fields) >= len(u.commas) {
		return false
	}
	for i := range u.fields {
		f, start, comma := &u.fields[i], int(u.commas[i]+1), int(u.commas[i+1])
		endsLine, isLast := comma == lineEnd-1, i == len(u.fields)-1
		if f.start < start || f.end > comma || endsLine != isLast {
			return false
		}
		f.before = d.data[start:f.start]
		f.after = d.data[f.end : comma+1]
	}
	return u.matchColumns(d.found)
}

// listValues makes a field of each plain value in the one at a place.
func (d *decoder) listValues(at int) (end int) {
	switch d.peek(at) {
	case '{':
		return d.members(at, 0, func(_ []byte, at int) int { return d.listValues(at) })
	case '[':
		return d.elements(at, 0, d.listValues)
	}
	end = d.value(at, 0)
	d.uniform.fields = append(d.uniform.fields, uniformField{start: at, end: end})
	return end
}

// matchColumns reports whether some columns were found, and each in a field of its own.
func (u *uniform) matchColumns(found []span) bool {
	u.fieldOf = u.fieldOf[:0]
	for _, at := range found {
		field, isPlain := slices.BinarySearchFunc(u.fields, at.start, func(f uniformField, start int) int { return f.start - start })
		switch {
		case at.rank == 0:
			field = input.NoField
		case !isPlain || slices.Contains(u.fieldOf, field):
			return false
		}
		u.fieldOf = append(u.fieldOf, field)
	}
	return slices.Max(u.fieldOf) != input.NoField
}

// readFields reads field after field, and returns the quotes that the text has if no value has one inside.
func (d *decoder) readFields(rows int) (quotes int, ok bool) {
	for field := range d.uniform.fields {
		quotesOfField, ok := d.uniform.cutField(d.chunk, field, rows)
		if !ok {
			return 0, false
		}
		if ok := d.readField(field, rows); !ok {
			return 0, false
		}
		quotes += quotesOfField
	}
	return quotes, true
}

// cutField checks the fixed text round a field of each row, makes the values the cells, and counts the quotes of both.
func (u *uniform) cutField(data cells.Padded, field, rows int) (quotes int, ok bool) {
	f := &u.fields[field]
	u.values = slices.Grow(u.values[:0], 2*rows)[:2*rows]
	commas, values, stride := u.commas[field:], u.values, len(u.fields)
	before, after := cells.NewFixedText(f.before), cells.NewFixedText(f.after)
	text := data.Start()
	for row := range rows {
		start, end := int(commas[row*stride]+1)+before.Length, int(commas[row*stride+1]+1)-after.Length
		if start >= end || !before.IsAt(text.Plus(start-before.Length)) || !after.IsAt(text.Plus(end)) {
			return 0, false
		}
		if text.Plus(start).Byte() == '"' {
			if end-start < 2 || text.Plus(end-1).Byte() != '"' {
				return 0, false
			}
			quotes += 2
		}
		values[2*row], values[2*row+1] = uint32(start-1), uint32(end)
	}
	u.cells.Reset(data, values, 2, rows, false)
	return quotes + rows*(bytes.Count(f.before, []byte{'"'})+bytes.Count(f.after, []byte{'"'})), true
}

// readField reads the cells into their column, or only checks them if they have none.
func (d *decoder) readField(field, rows int) bool {
	c, col := &d.uniform.cells, slices.Index(d.uniform.fieldOf, field)
	if col < 0 {
		for row := range rows {
			if _, _, ok := d.plainValue(row); !ok {
				return false
			}
		}
		return true
	}
	v := &d.block.Rows.Cols[col]
	first := v.Len()
	switch {
	case v.Type == column.String:
		c.ReadQuotedStrings(column.Extend(&v.Texts, rows), &d.arenas[col])
	case cells.ReadsNumbers(v.Type):
		c.ReadNumbers(v, rows, '.')
	default:
		v.Repeat(column.Value{}, rows)
		c.LeaveAll(0, rows)
	}
	for _, row := range c.Left() {
		start, end, ok := d.plainValue(int(row))
		if !ok {
			return false
		}
		value, err := d.convert(col, v.Type, start, end)
		if err != nil {
			return false
		}
		v.Set(first+int(row), value)
	}
	return true
}

// plainValue returns where a cell is, and whether it is one value that holds no others.
func (d *decoder) plainValue(row int) (start, end int, ok bool) {
	start, end = int(d.uniform.values[2*row]+1), int(d.uniform.values[2*row+1])
	if c := d.data[start]; c == '"' || c == '{' || c == '[' {
		return start, end, c == '"'
	}
	scanned := d.value(start, 0)
	return start, end, scanned == end && d.err == nil
}
