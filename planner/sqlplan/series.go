package sqlplan

import (
	"cmp"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

func generateSeries(b *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error) {
	wrong := wrongArguments(call, args, "start, stop [, step]")
	if len(args) == 2 {
		args = append(args, scalar.Constant(column.IntValue(1)))
	}
	if len(args) != 3 {
		return nil, wrong
	}
	t, isTime := column.Int, false
	for _, arg := range args {
		if arg.Type.IsNumber() {
			t = max(t, arg.Type)
		}
		isTime = isTime || arg.Type == column.Timestamp || arg.Type == column.Date || arg.Type == column.Interval
	}
	if t == column.Float {
		t = column.Double
	}
	if isTime && args[2].Type.IsNumber() {
		return nil, wrong
	}
	if isTime {
		return timeSeries(b, call.Pos, args)
	}
	args, err := assignAll(b, args, t, t, t)
	return &SetCall{args, column.Schema{{Type: t}}, func(_ *relational.Exec, args []column.Value) (relational.MoreRows, error) {
		if args[2].Float() == 0 {
			return nil, zeroStep(call.Pos)
		}
		if t.IsInteger() {
			return wholeSeries(args[0].Word, args[1].Word, args[2].Word), nil
		}
		return realSeries(args[0].Float(), args[1].Float(), args[2].Float()), nil
	}}, err
}

func zeroStep(pos sql.Pos) error {
	return sql.Errorf(pos, sql.InvalidParameterValue, "step size cannot equal zero")
}

// series yields start and what follows from it, until that is past stop or no further on.
func series(start, stop int64, direction int, following func(int64) int64) relational.MoreRows {
	ended := cmp.Compare(start, stop) == direction
	return func(out []column.Vector, n int) (made int) {
		for ; made < n && !ended; made++ {
			out[0].AppendWord(start)
			next := following(start)
			start, ended = next, cmp.Compare(next, start) != direction || cmp.Compare(next, stop) == direction
		}
		return made
	}
}

func wholeSeries(start, stop, step int64) relational.MoreRows {
	return series(start, stop, cmp.Compare(step, 0), func(at int64) int64 { return at + step })
}

// realSeries counts the steps first and forgives rounding, so that 0.1 to 0.3 by 0.1 has three, as in decimals.
func realSeries(start, stop, step float64) relational.MoreRows {
	const rounding = 1e-12
	steps, taken := (stop-start)/step*(1+rounding), 0.0
	return func(out []column.Vector, n int) (made int) {
		for ; made < n && taken <= steps; made++ {
			out[0].AppendFloat(start + taken*step)
			taken++
		}
		return made
	}
}

func timeSeries(b *scalar.Binder, pos sql.Pos, args []*scalar.Expr) (*SetCall, error) {
	args, err := assignAll(b, args, column.Timestamp, column.Timestamp, column.Interval)
	if err != nil {
		return nil, err
	}
	sum, err := b.Apply(pos, string(sql.Add), scalar.Column(0, column.Timestamp), scalar.Column(1, column.Interval))
	if err != nil {
		return nil, err
	}
	add, err := scalar.Compile(sum)
	operands := column.NewBatch(column.Schema{{Type: column.Timestamp}, {Type: column.Interval}})
	return &SetCall{args, column.Schema{{Type: column.Timestamp}}, func(x *relational.Exec, args []column.Value) (relational.MoreRows, error) {
		step := args[2]
		switch span := calendar.UnpackSpan(step.Text); {
		case span.Length() == 0:
			return nil, zeroStep(pos)
		case span.Months == 0 && span.Days == 0:
			return wholeSeries(args[0].Word, args[1].Word, span.Micros), nil
		default:
			return series(args[0].Word, args[1].Word, cmp.Compare(span.Length(), 0), func(at int64) int64 {
				operands.Reset()
				operands.AppendRow(column.TimestampValue(at), step)
				if next := add.Eval(operands, x.Env).Value(0); !next.Null {
					return next.Word
				}
				return at // past the last timestamp there is
			}), nil
		}
	}}, err
}
