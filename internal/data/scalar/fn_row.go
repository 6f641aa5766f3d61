package scalar

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// ambient makes a function without arguments that reads its site.
func ambient(result column.Type, t traits, word func(s *site) int64) *overload {
	return general(result, nil, func(s *site, _ []column.Value) (column.Value, error) {
		return column.Value{Word: word(s)}, nil
	}).with(volatile | t)
}

// uniform is at least 0 and below 1.
func (s *site) uniform() float64 { return float64(s.draw()>>11) / (1 << 53) }

func rowFunctions() []*function {
	return []*function{
		def("eventTimestamp()", "When the row arrived, in epoch milliseconds.", "eventTimestamp() >= 0", "t",
			ambient(column.Long, 0, func(s *site) int64 { return calendar.Millis(s.meta().Stamp) })),
		def("row_id()", "The row's place in the order of all input.", "row_id() >= 0", "t",
			ambient(column.Long, 0, func(s *site) int64 { return s.meta().ID })),
		def("random()", "A double from 0 up to, but not including, 1.", "random() < 1", "t",
			ambient(column.Double, draws, func(s *site) int64 { return column.FloatWord(s.uniform()) })).also("rand"),
		def("random_int(low, high)", "A whole number from low to high, both included.",
			"random_int(4, 4)", "4", randomInt(column.Int), randomInt(column.Long)),
		def("random_normal([mean, stddev])", "A draw from a normal distribution, by default the standard one.", "random_normal(5, 0)", "5",
			general(column.Double, of(column.Double, column.Double), func(s *site, args []column.Value) (column.Value, error) {
				z := math.Sqrt(-2*math.Log(1-s.uniform())) * math.Cos(2*math.Pi*s.uniform())
				return column.DoubleValue(args[0].Float() + z*args[1].Float()), nil
			}).with(volatile|draws)).defaults(column.DoubleValue(0), column.DoubleValue(1)),
		def("uuid()", "A random UUID as text. It comes from the engine's seed, so it is no secret.", "length(uuid())", "36",
			general(column.String, nil, func(s *site, _ []column.Value) (column.Value, error) {
				high, low := s.draw()&^0xf000|0x4000, s.draw()>>2|1<<63
				return s.text(fmt.Appendf(s.buf[:0], "%08x-%04x-%04x-%04x-%012x",
					high>>32, high>>16&0xffff, high&0xffff, low>>48, low<<16>>16))
			}).with(volatile|draws)).also("gen_random_uuid"),
	}
}

func randomInt(t column.Type) *overload {
	return general(t, of(t, t), func(s *site, args []column.Value) (column.Value, error) {
		low, high := args[0].Word, args[1].Word
		if low > high {
			return null, unfit(sql.InvalidParameterValue, "random_int needs low <= high, not %d and %d", low, high)
		}
		offset := s.draw()
		if count := uint64(high-low) + 1; count != 0 {
			offset, _ = bits.Mul64(offset, count)
		}
		return column.LongValue(low + int64(offset)), nil
	}).with(volatile | draws)
}
