package format

import (
	"bytes"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// uniform reads JSON Lines that differ only in their plain values, as most
// programs write them. Such lines are CSV with fixed text round each field,
// and are read the same way: all bounds first, then column after column.
type uniform struct {
	fields  []uniformField
	fieldOf []int // by column, or noField
	ends    []uint32
	cells   cells
}

// uniformField is what lies between two commas of the first line.
type uniformField struct {
	start, end    int // of the value
	before, after []byte
	wanted        bool
}

// readUniform reads the lines of chunk[from:to], unless any of them is faulty or unlike the first.
func (d *jsonDecoder) readUniform(from, to int) bool {
	u := &d.uniform
	u.ends = slices.Grow(u.ends[:0], 1+pieceBytes+indexSlack)[:1+pieceBytes+indexSlack]
	u.ends[0] = uint32(from - 1)
	m := index(d.chunk, from, to, u.ends[1:], ',', '\\')
	if m.special || !d.valid || !d.learnFields(from) || m.ends != m.newlines*len(u.fields) {
		return false
	}
	d.data = d.chunk[:to]
	rows, before, quotes := m.newlines, d.block.Rows.Len(), 0
	for field := range u.fields {
		n, ok := u.cutField(d.chunk, field, rows)
		if quotes += n; !ok || !d.readField(field, rows) {
			d.block.Rows.Truncate(before)
			return false
		}
	}
	if quotes != bytes.Count(d.chunk[from:to], []byte{'"'}) {
		d.block.Rows.Truncate(before)
		return false
	}
	for col, field := range u.fieldOf {
		if v := &d.block.Rows.Cols[col]; field == noField {
			v.Repeat(column.NullOf(v.Type), rows)
		}
	}
	return true
}

// learnFields takes the line at a place as the pattern, if it is a row with one plain value between any two commas.
func (d *jsonDecoder) learnFields(from int) bool {
	u, end := &d.uniform, lineEnd(d.chunk, from)
	d.data, d.err, u.fields, u.fieldOf = d.chunk[:end], nil, u.fields[:0], u.fieldOf[:0]
	clear(d.found)
	if d.data[from] != '{' || d.space(d.visit(d.root, from, 0, 1)) != end || d.err != nil {
		return false
	}
	d.listValues(from)
	for i := range u.fields {
		f, start, stop := &u.fields[i], int(u.ends[i]+1), int(u.ends[i+1])
		if f.start < start || f.end > stop || stop == end-1 != (i == len(u.fields)-1) {
			return false
		}
		f.before, f.after = d.data[start:f.start], d.data[f.end:stop+1]
	}
	for _, span := range d.found {
		field, plain := slices.BinarySearchFunc(u.fields, span.start, func(f uniformField, start int) int { return f.start - start })
		switch {
		case span.rank == 0:
			field = noField
		case !plain || u.fields[field].wanted:
			return false
		default:
			u.fields[field].wanted = true
		}
		u.fieldOf = append(u.fieldOf, field)
	}
	return slices.Max(u.fieldOf) != noField
}

func (d *jsonDecoder) listValues(at int) (end int) {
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

// cutField checks the fixed text round a field of each row, and makes the values the
// cells. It returns the quotes that the text has if no value has one inside.
func (u *uniform) cutField(data padded, field, rows int) (quotes int, ok bool) {
	f, c := &u.fields[field], &u.cells
	c.data, c.stride, c.short, c.bounds = data, 2, 1, slices.Grow(c.bounds[:0], 2*rows)[:2*rows]
	c.prepare(rows)
	ends, bounds, stride := u.ends[field:], c.bounds, len(u.fields)
	before, after := newFixedText(f.before), newFixedText(f.after)
	text := data.start()
	for row := range rows {
		start, end := int(ends[row*stride]+1)+before.length, int(ends[row*stride+1]+1)-after.length
		if start >= end || !before.isAt(text.plus(start-before.length)) || !after.isAt(text.plus(end)) {
			return 0, false
		}
		if text.plus(start).byte() == '"' {
			if quotes += 2; end-start < 2 || text.plus(end-1).byte() != '"' {
				return 0, false
			}
		}
		bounds[2*row], bounds[2*row+1] = uint32(start-1), uint32(end)
	}
	return quotes + rows*(bytes.Count(f.before, []byte{'"'})+bytes.Count(f.after, []byte{'"'})), true
}

// fixedText is part of a padded text, ready to be compared a word at a time.
type fixedText struct {
	start  place
	length int
}

func newFixedText(text []byte) fixedText { return fixedText{padded(text).start(), len(text)} }

func (t fixedText) isAt(p place) bool {
	at := 0
	for ; t.length-at > 8; at += 8 {
		if t.start.plus(at).word() != p.plus(at).word() {
			return false
		}
	}
	return (t.start.plus(at).word()^p.plus(at).word())<<uint(64-8*(t.length-at)) == 0
}

// readField reads the cells into their column, or only checks them if they have none.
func (d *jsonDecoder) readField(field, rows int) bool {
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
		c.quotedStrings(column.Extend(&v.Texts, rows), &d.arenas[col])
	case !c.numbers(v, rows, '.'):
		v.Repeat(column.Value{}, rows)
		c.leaveAll(0, rows)
	}
	for _, row := range c.odd {
		start, end, ok := d.plainValue(int(row))
		if !ok {
			return false
		}
		value, err := d.convert(v.Type, start, end, &d.arenas[col])
		if v.Set(first+int(row), value); err != nil {
			return false
		}
	}
	return true
}

// plainValue returns where a cell is, and whether it is one value that holds no others.
func (d *jsonDecoder) plainValue(row int) (start, end int, ok bool) {
	start, end = int(d.uniform.cells.bounds[2*row]+1), int(d.uniform.cells.bounds[2*row+1])
	c := d.data[start]
	return start, end, c == '"' || c != '{' && c != '[' && d.value(start, 0) == end && d.err == nil
}
