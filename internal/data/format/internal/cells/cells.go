package cells

import (
	"slices"
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Column is one field of some indexed rows, and the list of those rows that a
// loop over it has left. The cell of a row lies between the entries row*stride
// and row*stride+1 of bounds.
type Column struct {
	data   Padded
	bounds []uint32
	stride int
	short  int // by how much a cell is shorter than the distance of its bounds
	leftRows
}

// Reset makes c the cells of so many rows, none of them left. With endsInReturn,
// the last byte of each is a carriage return that is no part of it.
func (c *Column) Reset(data Padded, bounds []uint32, stride, rows int, endsInReturn bool) {
	c.data = data
	c.bounds = bounds
	c.stride = stride
	c.short = 1 + int(column.BoolWord(endsInReturn))
	c.prepare(rows)
}

// Text returns the cell of a row.
func (c *Column) Text(row int) []byte {
	start, end := c.bounds[row*c.stride]+1, c.bounds[row*c.stride+1]+1
	return c.data[start : int(end)-c.short]
}

// leftRows lists the rows that a fast loop leaves to the general code. It has room for all rows.
type leftRows struct {
	left  []int32
	masks []byte // scratch for vector instructions
}

func (l *leftRows) prepare(rows int) { l.left = slices.Grow(l.left[:0], rows) }

// Left returns the rows that were left.
func (l *leftRows) Left() []int32 { return l.left }

// Leave lists a row. It makes no call, which would cost the loops round it their registers.
func (l *leftRows) Leave(row int) {
	l.left = l.left[:len(l.left)+1]
	l.left[len(l.left)-1] = int32(row)
}

// LeaveAll lists the rows [from, to).
func (l *leftRows) LeaveAll(from, to int) {
	for row := from; row < to; row++ {
		l.Leave(row)
	}
}

// cursor walks down a Column. It is small enough to live in registers.
type cursor struct {
	data, bounds  Pointer
	stride, short int // the stride is in bytes
}

func (c *Column) cursor(rows int) cursor {
	_ = c.bounds[(rows-1)*c.stride+1] // the one check for all that the cursor reads
	return cursor{c.data.Start(), Pointer{unsafe.Pointer(&c.bounds[0])}, 4 * c.stride, c.short}
}

func (k cursor) cell(row int) (start Pointer, length int) {
	bounds := (*[2]uint32)(k.bounds.Plus(row * k.stride).address)
	return k.data.Plus(int(bounds[0] + 1)), int(bounds[1]-bounds[0]) - k.short
}

// ReadsNumbers reports whether ReadNumbers takes a type.
func ReadsNumbers(t column.Type) bool {
	return t.IsInteger() || t == column.Double || t.IsDecimal() && !t.InTexts()
}

// ReadNumbers extends a vector by the cells, and leaves those that are not plain digits.
func (c *Column) ReadNumbers(v *column.Vector, rows int, point byte) {
	words := column.Extend(&v.Words, rows)
	switch v.Type {
	case column.Long:
		c.readIntegers(words, 16)
	case column.Int:
		c.readIntegers(words, 9)
	case column.Double:
		c.readDoubles(v.Floats()[v.Len()-rows:], point)
	default:
		c.readDecimals(v, v.Len()-rows, point)
	}
}

// readIntegers reads up to most digits, which is 16 or less.
func (c *Column) readIntegers(out []int64, most int) {
	k := c.cursor(len(out))
	done := c.integerVectors(out, most)
	for row := done; row < len(out); row++ {
		p, n := k.cell(row)
		if uint(n-1) < 8 {
			digits := p.digits(n)
			out[row] = valueOf(digits)
			if notDigits(digits) == 0 {
				continue
			}
		} else if uint(n-1) < uint(most) {
			high, low := p.digits(n-8), p.Plus(n-8).digits(8)
			out[row] = valueOf(high)*1e8 + valueOf(low)
			if notDigits(high)|notDigits(low) == 0 {
				continue
			}
		}
		c.Leave(row)
	}
}

// readDoubles reads up to eight digits and a point.
func (c *Column) readDoubles(out []float64, point byte) {
	k := c.cursor(len(out))
	done := c.doubleVectors(out, point)
	for row := done; row < len(out); row++ {
		if p, n := k.cell(row); uint(n-1) < 8 {
			digits := p.digits(n)
			others := notDigits(digits)
			if others == 0 {
				out[row] = float64(valueOf(digits))
				continue
			}
			digits, removed, places := closeUp(digits, others)
			if isOnlyOther := others&(others-1) == 0; removed == point && isOnlyOther && n > 1 {
				out[row] = float64(valueOf(digits)) / powersOfTen[places&7]
				continue
			}
		}
		c.Leave(row)
	}
}
