package scalar

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/internal/column"
)

// Env is what expressions may read beside their row. The zero Env works.
type Env struct {
	Now  int64  // the clock, in microseconds
	Seed uint64 // of random() and UUID()

	// draws counts the rows that each call of a random function has served.
	draws map[uint64]*uint64

	provided map[string]externalFunc
}

type externalFunc = func(args []column.Vector, rows int, out *column.Vector) error

// Provided is External for a plan that several engines may run. Each gives the
// function, under the same name, to the Env that the expression runs in.
func Provided(name string, result column.Type, args []*Expr) *Expr {
	return External(name, result, args, nil)
}

// Provide sets the function of a Provided expression.
func (e *Env) Provide(name string, fn externalFunc) {
	if e.provided == nil {
		e.provided = map[string]externalFunc{}
	}
	e.provided[name] = fn
}

// Save writes how far the random functions have come.
func (e *Env) Save(out *column.Encoder) {
	out.Count(len(e.draws))
	for _, site := range slices.Sorted(maps.Keys(e.draws)) {
		out.Word(int64(site))
		out.Int(int64(*e.draws[site]))
	}
}

// Load reads what Save wrote.
func (e *Env) Load(in *column.Decoder) {
	e.draws = nil
	for range in.Count() {
		site := uint64(in.Word())
		*e.drawn(site) = uint64(in.Int())
	}
}

func (e *Env) drawn(site uint64) *uint64 {
	if e.draws[site] == nil {
		if e.draws == nil {
			e.draws = map[uint64]*uint64{}
		}
		e.draws[site] = new(uint64)
	}
	return e.draws[site]
}
