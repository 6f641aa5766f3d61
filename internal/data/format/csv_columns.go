package format

import (
	"slices"
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// cells is one field of some indexed rows. The cell of a row lies between the
// entries row*stride and row*stride+1 of bounds.
//
// Each of its readers takes the commonest spellings of a type without a call or
// a branch on the digits, and lists in odd the rows that it leaves to others.
type cells struct {
	data   padded
	bounds []uint32
	stride int
	short  int // 1, and 1 more if a carriage return ends each cell
	oddRows
}

func (c *cells) text(row int) []byte {
	start, end := c.bounds[row*c.stride]+1, c.bounds[row*c.stride+1]+1
	return c.data[start : int(end)-c.short]
}

// oddRows lists the rows that a fast path leaves to the general one.
type oddRows struct {
	odd   []int32
	masks []byte // scratch for vector instructions
}

func (o *oddRows) prepare(rows int) { o.odd = slices.Grow(o.odd[:0], rows) }

// leave makes no call, which would cost the loops round it their registers.
func (o *oddRows) leave(row int) {
	o.odd = o.odd[:len(o.odd)+1]
	o.odd[len(o.odd)-1] = int32(row)
}

func (o *oddRows) leaveAll(from, to int) {
	for row := from; row < to; row++ {
		o.leave(row)
	}
}

// cursor walks down a column of cells. It is small enough to live in registers.
type cursor struct {
	data, bounds  place
	stride, short int
}

func (c *cells) cursor(rows int) cursor {
	_ = c.bounds[(rows-1)*c.stride+1]
	return cursor{c.data.start(), place{unsafe.Pointer(&c.bounds[0])}, 4 * c.stride, c.short}
}

func (k cursor) cell(row int) (start place, length int) {
	bounds := (*[2]uint32)(k.bounds.plus(row * k.stride).pointer)
	return k.data.plus(int(bounds[0] + 1)), int(bounds[1]-bounds[0]) - k.short
}

// numbers extends a vector by the cells, if it is of a type that has a fast path.
func (c *cells) numbers(v *column.Vector, rows int, point byte) bool {
	switch v.Type {
	case column.Long:
		c.integers(column.Extend(&v.Words, rows), 16)
	case column.Int:
		c.integers(column.Extend(&v.Words, rows), 9)
	case column.Double:
		column.Extend(&v.Words, rows)
		c.doubles(v.Floats()[v.Len()-rows:], point)
	default:
		return false
	}
	return true
}

// integers reads up to most digits, which is 16 or less.
func (c *cells) integers(out []int64, most int) {
	k := c.cursor(len(out))
	for row := c.integerVectors(out, most); row < len(out); row++ {
		p, n := k.cell(row)
		if uint(n-1) < 8 {
			digits := p.digits(n)
			if out[row] = valueOf(digits); notDigits(digits) == 0 {
				continue
			}
		} else if uint(n-1) < uint(most) {
			high, low := p.digits(n-8), p.plus(n-8).digits(8)
			if out[row] = valueOf(high)*1e8 + valueOf(low); notDigits(high)|notDigits(low) == 0 {
				continue
			}
		}
		c.leave(row)
	}
}

// doubles reads up to eight digits and a point.
func (c *cells) doubles(out []float64, point byte) {
	k := c.cursor(len(out))
	for row := c.doubleVectors(out, point); row < len(out); row++ {
		if p, n := k.cell(row); uint(n-1) < 8 {
			digits := p.digits(n)
			others := notDigits(digits)
			if others == 0 {
				out[row] = float64(valueOf(digits))
				continue
			}
			digits, removed, places := closeUp(digits, others)
			if removed == point && others&(others-1) == 0 && n > 1 {
				out[row] = float64(valueOf(digits)) / powersOfTen[places&7]
				continue
			}
		}
		c.leave(row)
	}
}

// timestamps reads the ISO forms.
func (c *cells) timestamps(out []int64, s *spelling) {
	for row := range out {
		if parsed, ok := calendar.ParseISO(column.Borrow(c.text(row))); ok {
			out[row] = parsed.In(s.zone)
		} else {
			c.leave(row)
		}
	}
}
