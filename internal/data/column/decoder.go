package column

import (
	"encoding/binary"
	"errors"
)

// ErrDamaged is the error of a Decoder whose input is not what an Encoder wrote.
var ErrDamaged = errors.New("the stored data is damaged")

// Decoder reads what an Encoder wrote. After a fault it returns zeros, so a
// caller reads on and checks Err once.
type Decoder struct {
	rest  []byte
	err   error
	arena *Arena // nil where the input is a string, whose parts need no copy
}

// NewDecoder reads from data, and keeps none of it in what it returns.
func NewDecoder(data []byte) *Decoder { return &Decoder{rest: data, arena: new(Arena)} }

func cellReader(text string) Decoder { return Decoder{rest: bytesOf(text)} }

// Err returns the first fault.
func (d *Decoder) Err() error { return d.err }

// More reports whether input is left.
func (d *Decoder) More() bool { return len(d.rest) > 0 }

// Rest returns the input that is left, without reading it.
func (d *Decoder) Rest() []byte { return d.rest }

// Fail records a fault that the caller found.
func (d *Decoder) Fail(err error) {
	if d.err == nil {
		d.err, d.rest = err, nil
	}
}

func (d *Decoder) take(n int) []byte {
	if n < 0 || n > len(d.rest) {
		d.Fail(ErrDamaged)
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

// Below reads a number that was written as a count, and must be less than limit.
func (d *Decoder) Below(limit int) int {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 || n >= uint64(limit) {
		d.Fail(ErrDamaged)
		return 0
	}
	d.rest = d.rest[size:]
	return int(n)
}

// Count reads the length of a list. It is never above the bytes that are left,
// so damage cannot ask for much memory.
func (d *Decoder) Count() int { return d.Below(len(d.rest) + 1) }

// Int reads a number.
func (d *Decoder) Int() int64 {
	n, size := binary.Varint(d.rest)
	if size <= 0 {
		d.Fail(ErrDamaged)
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// Word reads 64 bits.
func (d *Decoder) Word() int64 {
	if b := d.take(8); b != nil {
		return int64(binary.LittleEndian.Uint64(b))
	}
	return 0
}

// Float reads a number.
func (d *Decoder) Float() float64 { return WordFloat(d.Word()) }

func (d *Decoder) byte() byte {
	if b := d.take(1); b != nil {
		return b[0]
	}
	return 0
}

// Bool reads a flag.
func (d *Decoder) Bool() bool { return d.byte() != 0 }

// Text reads a string.
func (d *Decoder) Text() string {
	b := d.take(d.Count())
	if d.arena == nil {
		return Borrow(b)
	}
	return d.arena.String(b)
}

// Section returns the bytes of a section, which are part of the input.
func (d *Decoder) Section() []byte { return d.take(int(d.Word())) }

// Value reads a cell of type t.
func (d *Decoder) Value(t Type) Value {
	switch {
	case d.Bool():
		return NullOf(t)
	case t.InTexts():
		return Value{Type: t, Text: d.Text()}
	}
	return Value{Type: t, Word: d.Word()}
}
