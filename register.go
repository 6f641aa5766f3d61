package freshet

import (
	"fmt"

	"github.com/freshet-sql/freshet/extensions"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/extension"
)

// RegisterFunction adds a function for every engine of the process. It comes before the queries
// that call it are defined, or a data directory that has them is opened.
//
// fn takes bool, int, int32, int64, float32, float64, string, time.Time or time.Duration values, or
// slices of them, and returns one and perhaps an error. It must be deterministic and safe for
// concurrent use. With a null argument it is not called, and the result is null. An error or a
// panic fails only its row. help is its line in freshet.functions.
func RegisterFunction(name, help string, fn any) error {
	if err := checkNotAggregate(name); err != nil {
		return err
	}
	return scalar.Register(scalar.Function{Name: name, Help: help}, fn)
}

// RegisterAggregate is RegisterFunction for an aggregate. fn takes a slice for each argument,
// with the values of the group's rows in order. Rows with a null argument are left out.
func RegisterAggregate(name, help string, fn any) error {
	if err := checkNotAggregate(name); err != nil {
		return err
	}
	return scalar.RegisterAggregate(scalar.Function{Name: name, Help: help}, fn)
}

func checkNotAggregate(name string) error {
	if aggregate.IsFunction(name) {
		return fmt.Errorf("there already is an aggregate %s", name)
	}
	return nil
}

// RegisterExtension is RegisterFunction for a stream function, which may hold, reorder and drop rows.
func RegisterExtension(x extensions.Extension) error { return extension.Register(x) }
