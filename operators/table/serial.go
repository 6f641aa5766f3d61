package table

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/sql"
)

// Serial is a column that numbers the rows that bring no value for it.
type Serial struct {
	Column           int
	Start, Increment int64
	Always           bool // a SQL statement may not give a value
}

// counter is the state of a Serial. It only moves forward, even if the row that got a number is
// refused: otherwise a number that a user had taken by hand would stop every later insert.
type counter struct {
	Last    int64 `state:"last"`
	Started bool  `state:"started"`
}

func (t *Table) declareCounters(scope state.Scope) {
	t.counters = make([]counter, len(t.def.Serials))
	for i, serial := range t.def.Serials {
		state.DeclareValue(scope, "serial "+sql.Fold(t.def.Schema[serial.Column].Name), &t.counters[i])
	}
}

// ContinueCounters makes an emptied table go on numbering where it stood before.
func (t *Table) ContinueCounters(before *Table) { copy(t.counters, before.counters) }

// NextNumber draws from the serial with this index in the table's Definition.
func (t *Table) NextNumber(index int) (column.Value, error) {
	serial, c := t.def.Serials[index], &t.counters[index]
	field := t.def.Schema[serial.Column]
	next := serial.Start
	if c.Started {
		next = c.Last + serial.Increment
	}
	wrapped := c.Started && next > c.Last != (serial.Increment > 0)
	if wrapped || field.Type == column.Int && (next > math.MaxInt32 || next < math.MinInt32) {
		return column.Value{}, sql.Errorf(sql.Pos{}, sql.SequenceLimitExceeded, "column %q of table %s has run out of numbers", field.Name, t.def.Name)
	}
	*c = counter{Last: next, Started: true}
	return column.Value{Type: field.Type, Word: next}, nil
}

// numbered returns rows with a number in place of each null in a serial column. It leaves b as it
// is, and the result is valid until the next call.
func (t *Table) numbered(b *column.Batch) (*column.Batch, error) {
	if len(t.def.Serials) == 0 || b == nil {
		return b, nil
	}
	rows := &t.numberedRows
	rows.Cols = append(rows.Cols[:0], b.Cols...)
	rows.Meta = b.Meta
	t.numbers = slices.Grow(t.numbers, len(t.def.Serials))[:len(t.def.Serials)]
	for i, serial := range t.def.Serials {
		given, numbers := &b.Cols[serial.Column], &t.numbers[i]
		numbers.Type = given.Type
		numbers.Resize(0)
		for row := range b.Len() {
			value := given.Value(row)
			if value.Null {
				next, err := t.NextNumber(i)
				if err != nil {
					return b, err
				}
				value = next
			}
			numbers.Append(value)
		}
		rows.Cols[serial.Column] = *numbers
	}
	return rows, nil
}
