package relational

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// SubqueryKind says what a Subquery makes of its rows.
type SubqueryKind uint8

// The kinds of subquery.
const (
	OneValue SubqueryKind = iota
	Exists
	AllValues // an array
	// Extremes is an array of the least and greatest value, and a null if there is
	// one. An any or all over it is that over all values, except = any and <> all.
	Extremes
	Contains // whether the arguments after the outer values are one of the rows
)

// Subquery computes a value from the rows of Input. It runs that once for each
// distinct set of outer values, as long as the answers fit its share of the budget.
type Subquery struct {
	Kind  SubqueryKind
	Pos   sql.Pos
	Input Operator
	// Passes take the first arguments of Eval, in order.
	Passes []Pass

	outers  *column.Keys // the outer values that have an answer
	answers []answer     // by slot of outers
	members *column.Keys // for Contains: the rows of all answers, each with the slot of its answer
	memory  account

	rows        buffer        // the values at hand; for Contains, those of all answers
	args, keyed column.Batch  // scratch
	slot        column.Vector // scratch
	columns     []int         // 0, 1, 2 and so on
}

type answer struct {
	value column.Value
	// For Contains: its distinct rows, and those of them that have a null.
	from, to  int
	withNulls []int
}

const (
	answerBytes = 128
	memberBytes = 64
	// memoShare is the part of the budget, one in so many, past which answers are forgotten.
	memoShare = 4
)

// Eval appends the value for each of n rows of arguments to out.
func (s *Subquery) Eval(x *Exec, args []column.Vector, n int, out *column.Vector) error {
	s.args.Cols = args
	if s.columns == nil {
		s.columns = column.Sequence(len(args) + 1)
	}
	s.args = *s.args.InEqualForm(s.columns[len(s.Passes):len(args)])
	for row := range n {
		slot, err := s.answerFor(x, row, out.Type)
		switch {
		case err != nil:
			s.outers = nil
			return err
		case s.Kind == Contains:
			out.Append(s.contains(slot, row))
		case len(args) == 0:
			out.Repeat(s.answers[slot].value, n)
			return nil
		default:
			out.Append(s.answers[slot].value)
		}
	}
	return nil
}

// answerFor returns the slot of the answer for the outer values of a row, and runs Input if there is none yet.
func (s *Subquery) answerFor(x *Exec, row int, result column.Type) (int32, error) {
	outer := s.columns[:len(s.Passes)]
	isFull := len(s.answers) > 1 && s.memory.bytes+s.rows.memory.bytes > x.MaxBytes/memoShare
	if s.outers == nil || isFull {
		s.forgetAnswers(x)
	}
	slot := s.outers.Slot(&s.args, outer, row)
	if err := x.step(1); err != nil || int(slot) < len(s.answers) {
		return slot, err
	}
	passRow(s.Passes, &s.args, row)
	var found answer
	var err error
	switch s.Kind {
	case OneValue:
		found.value, err = s.oneValue(x, result)
	case Exists:
		found.value, err = s.exists(x)
	case AllValues, Extremes:
		found.value, err = s.array(x, result)
	case Contains:
		found, err = s.gatherMembers(x, slot)
	}
	if err != nil {
		return slot, err
	}
	s.answers = append(s.answers, found)
	return slot, s.memory.add(x, answerBytes+len(found.value.Text))
}

func (s *Subquery) forgetAnswers(x *Exec) {
	s.outers = column.NewSharedKeys(typesOf(&s.args, s.columns[:len(s.Passes)]))
	s.answers = nil
	s.members = nil
	s.memory.close(x)
	s.rows.clear(x)
}

func (s *Subquery) oneValue(x *Exec, result column.Type) (column.Value, error) {
	value, rows := column.NullOf(result), 0
	err := s.Input.Run(x, func(b *column.Batch) error {
		rows += b.Len()
		if rows > 1 {
			return sql.Errorf(s.Pos, sql.CardinalityViolation, "more than one row returned by a subquery used as an expression")
		}
		value = b.Cols[0].Value(0)
		return nil
	})
	return value, err
}

func (s *Subquery) exists(x *Exec) (column.Value, error) {
	found := false
	err := s.Input.Run(x, func(*column.Batch) error {
		found = true
		return errEnough
	})
	if found {
		err = nil
	}
	return column.BoolValue(found), err
}

func (s *Subquery) array(x *Exec, result column.Type) (column.Value, error) {
	defer s.rows.clear(x)
	err := s.Input.Run(x, func(b *column.Batch) error {
		if err := s.rows.add(x, b); err != nil || s.Kind == AllValues {
			return err
		}
		s.rows.memory.close(x)
		keepExtremes(&s.rows.Cols[0])
		return nil
	})
	if err != nil || s.rows.Len() == 0 {
		return column.ArrayValue(result.Elem()), err
	}
	return column.Value{Type: result, Text: string(column.PackArray(nil, &s.rows.Cols[0]))}, nil
}

// keepExtremes leaves the least value, the greatest, and the last in order, which is null if any is.
func keepExtremes(v *column.Vector) {
	least, greatest, last := v.Value(0), v.Value(0), v.Value(0)
	for row := range v.Len() {
		value := v.Value(row)
		if column.Compare(value, least) < 0 {
			least = value
		}
		if column.Compare(value, last) > 0 {
			last = value
		}
		if greatest.Null || !value.Null && column.Compare(value, greatest) > 0 {
			greatest = value
		}
	}
	v.Reset()
	v.Append(least)
	v.Append(greatest)
	v.Append(last)
}

// withSlot returns some columns, and after them the slot of an answer: the key of members.
func (s *Subquery) withSlot(columns []column.Vector, slot int32, n int) (*column.Batch, []int) {
	s.slot.Type = column.Long
	s.slot.Resize(n)
	s.slot.Words[n-1] = int64(slot)
	s.keyed.Cols = append(append(s.keyed.Cols[:0], columns...), s.slot)
	if len(s.Passes) == 0 {
		return &s.keyed, s.columns[:len(columns)]
	}
	return &s.keyed, s.columns[:len(columns)+1]
}

func (s *Subquery) gatherMembers(x *Exec, slot int32) (answer, error) {
	found := answer{from: s.rows.Len()}
	var fresh []int32
	var distinct column.Batch
	err := s.Input.Run(x, func(b *column.Batch) error {
		b = b.InEqualForm(s.columns[:len(b.Cols)])
		fresh = fresh[:0]
		for row := range b.Len() {
			keyed, key := s.withSlot(b.Cols, slot, row+1)
			if s.members == nil {
				s.members = column.NewSharedKeys(typesOf(keyed, key))
			}
			known := s.members.Len()
			member := s.members.Slot(keyed, key, row)
			if int(member) < known {
				continue
			}
			if b.AnyNull(s.columns[:len(b.Cols)], row) {
				found.withNulls = append(found.withNulls, s.rows.Len()+len(fresh))
			}
			fresh = append(fresh, int32(row))
		}
		if err := s.memory.add(x, memberBytes*len(fresh)); err != nil {
			return err
		}
		return emitRows(x, b, fresh, &distinct, func(rows *column.Batch) error { return s.rows.add(x, rows) })
	})
	found.to = s.rows.Len()
	return found, err
}

// contains is true if a row equals the arguments, and null if only nulls keep one from it.
func (s *Subquery) contains(slot int32, row int) column.Value {
	found, wanted := &s.answers[slot], s.args.Cols[len(s.Passes):]
	if found.from == found.to {
		return column.BoolValue(false)
	}
	keyed, key := s.withSlot(wanted, slot, row+1)
	if keyed.AnyNull(key, row) {
		for member := found.from; member < found.to; member++ {
			if s.mayEqual(member, wanted, row) {
				return column.NullOf(column.Bool)
			}
		}
		return column.BoolValue(false)
	}
	if s.members.FindRow(keyed, key, row) != column.NoSlot {
		return column.BoolValue(true)
	}
	for _, member := range found.withNulls {
		if s.mayEqual(member, wanted, row) {
			return column.NullOf(column.Bool)
		}
	}
	return column.BoolValue(false)
}

func (s *Subquery) mayEqual(member int, wanted []column.Vector, row int) bool {
	for i := range wanted {
		a, b := s.rows.Cols[i].Value(member), wanted[i].Value(row)
		if !a.Null && !b.Null && column.Compare(a, b) != 0 {
			return false
		}
	}
	return true
}
