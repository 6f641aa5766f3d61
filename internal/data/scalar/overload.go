package scalar

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// traits say how calls of an overload must be treated.
type traits uint8

const (
	readsClock traits = 1 << iota
	volatile          // depends on more than its arguments, so it is never folded
	draws             // takes random numbers
	costly            // slow or fallible, so it runs only for the rows that reach it
	seesNulls         // is called for null arguments too
)

// Types of parameters and results that are settled for each call.
const (
	anyType    column.Type = 0x3d + iota // each argument keeps its own type
	anyElement                           // one type for the whole call
	anyArray                             // arrays of that type
)

// rowFunc computes one row. Constants are folded with it, and tests check the kernel against it.
type rowFunc func(s *site, args []column.Value) (column.Value, error)

// kernel computes the rows s.live of s.out.
type kernel func(args []*column.Vector)

// loop computes all rows in one tight loop, whatever lies under their nulls. It
// returns false if it met a case for the kernel, such as an overflow.
type loop func(out *column.Vector, args []*column.Vector) bool

// overload is a function or operator for one list of argument types.
type overload struct {
	callee   callee // what stands for it in an expression
	name     string
	params   []column.Type
	variadic bool // the last parameter comes any number of times
	result   column.Type
	absent   [2]bool   // by dialect
	level    sql.Level // of the language that first had it; 0 for that of its function
	traits   traits
	onNull   *column.Value // the result for a null argument, unless that is null

	row    rowFunc
	kernel func(s *site) kernel       // makes the kernel of one call
	loop   loop                       // optional
	checks []func(column.Value) error // of constant arguments, by parameter
}

func (o *overload) param(i int) column.Type { return o.params[min(i, len(o.params)-1)] }

func (o *overload) takes(count int) bool {
	return count == len(o.params) || o.variadic && count >= len(o.params)-1
}

// check refuses a constant that the parameter cannot use, such as a broken pattern.
func (o *overload) check(i int, arg *Expr) error {
	if value, ok := arg.AsConstant(); ok && !value.Null && i < len(o.checks) {
		return o.checks[i](value)
	}
	return nil
}

// only leaves the overload out of the other dialect.
func (o *overload) only(d Dialect) *overload {
	o.absent[1-d] = true
	return o
}

func onlyIn(d Dialect, overloads []*overload) []*overload {
	for _, o := range overloads {
		o.only(d)
	}
	return overloads
}

func (o *overload) since(level sql.Level) *overload {
	o.level = level
	return o
}

func (o *overload) with(t traits) *overload {
	o.traits |= t
	return o
}

// repeated lets the last parameter come any number of times.
func (o *overload) repeated() *overload {
	o.variadic = true
	return o
}

// implements says what an overload that is made on demand stands for, and how calls of it are printed.
func (o *overload) implements(c callee, name string) *overload {
	o.callee = c
	o.name = name
	return o
}

// fast adds a tight loop, which is tried before the kernel.
func (o *overload) fast(l loop) *overload {
	o.loop = l
	return o
}

// orElse makes a null argument give b.
func (o *overload) orElse(b bool) *overload {
	o.onNull = new(column.BoolValue(b))
	return o
}

// general makes an overload of a function of values, for what has no fixed Go
// type or needs its site.
func general(result column.Type, params []column.Type, row rowFunc) *overload {
	return &overload{params: params, result: result, traits: costly, row: row, kernel: func(s *site) kernel {
		values := make([]column.Value, len(s.call.args))
		return func(args []*column.Vector) {
			interrupt := s.at.frame.interrupt()
			for _, i := range s.live {
				interrupt.Poll()
				for n, arg := range args {
					values[n] = arg.Value(int(i))
				}
				s.at.row = int(i)
				value, err := row(s, values)
				s.out.Set(int(i), value)
				if err != nil {
					s.fail(i, err)
				}
			}
		}
	}}
}

func of(params ...column.Type) []column.Type { return params }
