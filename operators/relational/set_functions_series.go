package relational

import (
	"cmp"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// Series gives the numbers of (start, stop, step), as they are needed.
type Series struct{ Pos sql.Pos }

// Prepare implements SetFunction.
func (s Series) Prepare(types []column.Type) (StartRows, error) {
	return func(_ *Exec, args []column.Value) (MoreRows, error) {
		start, stop, step := args[0], args[1], args[2]
		switch {
		case step.Float() == 0:
			return nil, zeroStep(s.Pos)
		case types[0].IsInteger():
			return wholeSeries(start.Word, stop.Word, step.Word), nil
		}
		return realSeries(start.Float(), stop.Float(), step.Float()), nil
	}, nil
}

// TimeSeries is Series for timestamps that are an interval apart.
type TimeSeries struct {
	Pos  sql.Pos
	Next *scalar.Expr // adds the interval in column 1 to the timestamp in column 0
}

// Prepare implements SetFunction.
func (s TimeSeries) Prepare([]column.Type) (StartRows, error) {
	add, err := scalar.Compile(s.Next)
	operands := emptyBatch([]column.Type{column.Timestamp, column.Interval})
	return func(x *Exec, args []column.Value) (MoreRows, error) {
		start, stop, step := args[0].Word, args[1].Word, args[2]
		span := calendar.UnpackSpan(step.Text)
		switch {
		case span.Length() == 0:
			return nil, zeroStep(s.Pos)
		case span.Months == 0 && span.Days == 0:
			return wholeSeries(start, stop, span.Micros), nil
		}
		return series(start, stop, cmp.Compare(span.Length(), 0), func(at int64) int64 {
			operands.Reset()
			operands.AppendRow(column.TimestampValue(at), step)
			next := add.Eval(operands, x.Env).Value(0)
			if next.Null {
				return at // past the last timestamp there is
			}
			return next.Word
		}), nil
	}, err
}

func zeroStep(pos sql.Pos) error {
	return sql.Errorf(pos, sql.InvalidParameterValue, "step size cannot equal zero")
}

// series yields start and what follows from it, until that is past stop or, as after an overflow, no further on.
func series(start, stop int64, direction int, following func(int64) int64) MoreRows {
	at := start
	ended := cmp.Compare(at, stop) == direction
	return func(out []column.Vector, n int) (made int) {
		for ; made < n && !ended; made++ {
			out[0].AppendWord(at)
			next := following(at)
			ended = cmp.Compare(next, at) != direction || cmp.Compare(next, stop) == direction
			at = next
		}
		return made
	}
}

func wholeSeries(start, stop, step int64) MoreRows {
	return series(start, stop, cmp.Compare(step, 0), func(at int64) int64 { return at + step })
}

// realSeries counts the steps first and forgives rounding, so that 0.1 to 0.3 by 0.1 has three, as in decimals.
func realSeries(start, stop, step float64) MoreRows {
	const rounding = 1e-12
	steps := (stop - start) / step * (1 + rounding)
	taken := 0.0
	return func(out []column.Vector, n int) (made int) {
		for ; made < n && taken <= steps; made++ {
			out[0].AppendFloat(start + taken*step)
			taken++
		}
		return made
	}
}
