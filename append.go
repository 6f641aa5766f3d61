package freshet

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

// Append inserts rows into a stream or table as one batch, all or none.
//
// A row has a value for each column: a bool, a number, a time.Time, a time.Duration, a slice,
// a pointer to one of those, or nil for null. A string is read as the text of the column's type,
// and an object column takes whatever encoding/json does.
func (e *Engine) Append(ctx context.Context, target string, rows ...[]any) error {
	return e.insert(ctx, target, func(schema column.Schema, b *column.Batch) error {
		for i, row := range rows {
			if len(row) != len(schema) {
				return mismatch("row %d has %d values, but %s has the columns %s", i+1, len(row), target, schema)
			}
			for col, cell := range row {
				value, err := scalar.FromGo(cell, schema[col].Type)
				if err != nil {
					return mismatch("row %d, column %s %s: %v", i+1, schema[col].Name, schema[col].Type, err)
				}
				b.Cols[col].Append(value)
			}
		}
		return nil
	})
}

// AppendColumns is Append for rows that are given column by column, in the target's order.
// It is the fast way in: nothing is allocated or looked up for a row.
func (e *Engine) AppendColumns(ctx context.Context, target string, columns ...Column) error {
	return e.insert(ctx, target, func(schema column.Schema, b *column.Batch) error {
		if len(columns) != len(schema) {
			return mismatch("%d columns were given, but %s has the columns %s", len(columns), target, schema)
		}
		for i, c := range columns {
			if !c.vector.Type.IsValid() {
				return mismatch("column %s: the scale of Decimals is from 0 to %d", schema[i].Name, decimal.WordDigits)
			}
			if !scalar.Refines(c.vector.Type, schema[i].Type) {
				return mismatch("column %s is of type %s, not %s", schema[i].Name, schema[i].Type, c.vector.Type)
			}
			if rows := columns[0].vector.Len(); c.vector.Len() != rows || len(c.vector.Nulls) > rows {
				return mismatch("column %s does not have %d values, as the first has", schema[i].Name, rows)
			}
			for row, text := range c.vector.Texts {
				if c.vector.Type == column.String && (!utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0) {
					return mismatch("row %d, column %s: the text is not UTF-8, or has a zero byte", row+1, schema[i].Name)
				}
			}
			var err error
			b.Cols[i], err = c.as(schema[i].Type)
			if err != nil {
				return mismatch("column %s: %v", schema[i].Name, err)
			}
		}
		return nil
	})
}

func (e *Engine) insert(ctx context.Context, target string, fill func(column.Schema, *column.Batch) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	relation, err := e.host.Catalog().Resolve(sql.RelationName{Name: sql.Name{Text: target}})
	if err != nil {
		return public(err)
	}
	b := column.NewBatch(relation.Schema)
	err = fill(relation.Schema, b)
	if err == nil {
		_, err = e.host.Submit(engine.Entry{Rows: &engine.Rows{Parts: []engine.Part{{Target: relation.Name, Batch: b}}}})
	}
	return public(err)
}

func mismatch(format string, args ...any) error {
	return sql.Errorf(sql.Pos{}, sql.DatatypeMismatch, format, args...)
}

// Column is the values of one column, for AppendColumns. It may share memory
// with the slice that it was made of, which can be reused once that returns.
type Column struct {
	vector column.Vector
	times  []time.Time // of Timestamps, whose vector has lost their nanoseconds
}

// as converts the column to a type that refines its own.
func (c Column) as(t column.Type) (column.Vector, error) {
	if c.vector.Type == t && !t.IsDecimal() {
		return c.vector, nil
	}
	converted := column.Vector{Type: t}
	var arena column.Arena
	for row := range c.vector.Len() {
		value := c.vector.Value(row)
		var err error
		switch {
		case value.Null:
		case c.times != nil:
			value, err = column.TimeValue(t, value.Word, int64(time.Duration(c.times[row].Nanosecond())%time.Microsecond))
		case value.Type.IsDecimal() && t.IsDecimal():
			var fits bool
			value, fits = arena.Decimal(t, value.Decimal())
			if !fits {
				err = column.ErrRange
			}
		default:
			value, err = scalar.Convert(value, t)
		}
		if err != nil {
			return converted, fmt.Errorf("row %d does not fit type %s: %w", row+1, t, err)
		}
		converted.Append(value)
	}
	return converted, nil
}

// WithNulls returns the column with a null wherever nulls is true.
func (c Column) WithNulls(nulls []bool) Column {
	c.vector.Nulls = nulls
	return c
}

// Strings returns a column of type string.
func Strings(values []string) Column {
	return Column{vector: column.Vector{Type: column.String, Texts: values}}
}

// Longs returns a column of type long.
func Longs(values []int64) Column {
	return Column{vector: column.Vector{Type: column.Long, Words: values}}
}

// Ints returns a column of type int.
func Ints(values []int32) Column {
	return words(column.Int, values, func(n int32) int64 { return int64(n) })
}

// Doubles returns a column of type double.
func Doubles(values []float64) Column { return words(column.Double, values, column.FloatWord) }

// Floats returns a column of type float.
func Floats(values []float32) Column {
	return words(column.Float, values, func(f float32) int64 { return column.FloatWord(float64(f)) })
}

// Bools returns a column of type bool.
func Bools(values []bool) Column { return words(column.Bool, values, column.BoolWord) }

// Timestamps returns a column of type timestamp, to the microsecond, or of type timestamp(9).
func Timestamps(values []time.Time) Column {
	c := words(column.Timestamp, values, time.Time.UnixMicro)
	c.times = values
	return c
}

// Decimals returns a column of any decimal type, whose values are unscaled / 10^scale. They are rounded to that type.
func Decimals(unscaled []int64, scale int) Column {
	const noScale = decimal.WordDigits + 1 // AppendColumns refuses it
	if scale < 0 || scale > decimal.WordDigits {
		scale = noScale
	}
	return Column{vector: column.Vector{Type: column.DecimalOf(decimal.WordDigits, scale), Words: unscaled}}
}

// Bytes returns a column of type bytea.
func Bytes(values [][]byte) Column {
	vector := column.Vector{Type: column.Bytes}
	var arena column.Arena
	for _, value := range values {
		vector.AppendText(arena.String(value))
	}
	return Column{vector: vector}
}

func words[T any](t column.Type, values []T, word func(T) int64) Column {
	vector := column.Vector{Type: t, Words: make([]int64, len(values))}
	for i, value := range values {
		vector.Words[i] = word(value)
	}
	return Column{vector: vector}
}
