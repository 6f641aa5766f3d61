package connector

import (
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

// Output is a sink that a flag of the server gives to a stream, beside those of its definition.
type Output struct {
	Stream  string
	Type    Type
	Address string
	Options format.Options
	// NewSink is told whether the sink will get all rows that the stream has ever carried.
	NewSink func(spec *Spec, files Files, fromFirstRow bool) Sink
}

// outputsOf returns the sinks that Outputs give to a stream.
func (s *Set) outputsOf(w engine.Watched) (specs []*Spec) {
	for _, o := range s.Outputs {
		if sql.Fold(o.Stream) == sql.Fold(w.Relation.Name) && w.Relation.IsStream() {
			spec := &Spec{
				Relation: w.Relation, Kind: SinkKind, Type: o.Type,
				rules: &s.Rules, trusted: true, address: o.Address, mapping: &mapping{options: o.Options}, isOutput: true,
			}
			spec.Sink = o.NewSink(spec, allFiles{}, w.Carried == 0)
			specs = append(specs, spec)
		}
	}
	return specs
}

// positionName names the position of a relation's connector. Flags may come in any order, so an Output goes by its address.
func positionName(spec *Spec, born, number int64) string {
	if spec.isOutput {
		return fmt.Sprint("output ", born, " ", spec.address)
	}
	return fmt.Sprint(spec.Kind, " ", born, " ", number)
}
