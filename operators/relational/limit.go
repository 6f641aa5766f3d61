package relational

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// Limit skips Offset rows and passes Count. Either may be nil. With Order, the
// rows are sorted first, and no more are kept than can come out.
type Limit struct {
	Input         Operator
	Order         []column.SortKey
	Count, Offset *Expr
	WithTies      bool // the rows that tie with the last one come too

	sort Sort
	last column.Batch // the last wanted row, to find its ties by
	view column.Batch
}

// noLimit is above any number of rows, and twice it does not overflow.
const noLimit = 1 << 60

// Run implements Operator.
func (l *Limit) Run(x *Exec, emit Emit) error {
	skip, err := rowCount(x, l.Offset, 0, "offset", sql.InvalidRowCountInOffset)
	if err != nil {
		return err
	}
	wanted, err := rowCount(x, l.Count, noLimit, "limit", sql.InvalidRowCountInLimit)
	if err != nil || wanted == 0 {
		return err
	}
	done := false
	err = l.ordered(skip+wanted).Run(x, func(b *column.Batch) error {
		from := min(skip, b.Len())
		to := min(from+wanted, b.Len())
		skip -= from
		wanted -= to - from
		if wanted == 0 && l.WithTies {
			to = l.pastTies(b, from, to)
		}
		if from < to {
			if err := emit(l.view.View(b, from, to)); err != nil {
				return err
			}
		}
		mayTieOn := l.WithTies && to == b.Len()
		done = wanted == 0 && !mayTieOn
		if done {
			return errEnough
		}
		return nil
	})
	if done {
		return nil
	}
	return err
}

// ordered returns the rows in order, of which the first top are wanted.
func (l *Limit) ordered(top int) Operator {
	if len(l.Order) == 0 {
		return l.Input
	}
	l.sort.Input = l.Input
	l.sort.Keys = l.Order
	if !l.WithTies {
		l.sort.top = top
	}
	return &l.sort
}

// pastTies moves to past the rows that tie with the last wanted one, which is in [from, to) or came earlier.
func (l *Limit) pastTies(b *column.Batch, from, to int) int {
	if from < to {
		l.last.ResetLike(b)
		l.last.Gather(b, []int32{int32(to - 1)})
	}
	for to < b.Len() && column.CompareRows(l.Order, b, to, &l.last, 0) == 0 {
		to++
	}
	return to
}

func rowCount(x *Exec, e *Expr, absent int, clause string, code sql.Code) (int, error) {
	if e == nil {
		return absent, nil
	}
	n, err := e.value(x)
	switch {
	case err != nil || n.Null:
		return absent, err
	case n.Word < 0:
		return 0, sql.Errorf(sql.Pos{}, code, "%s must not be negative", clause)
	}
	return int(min(n.Word, noLimit)), nil
}
