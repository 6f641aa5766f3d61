package bind

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/sql"
)

// waitingLimit reads @limit(waiting = N).
func waitingLimit(q *sql.StreamQuery) (int, error) {
	limit := q.Annotations.Find("limit")
	if limit == nil {
		return let.MaxWaiting, nil
	}
	if err := checkKeys(limit, limitKeys(limit)...); err != nil {
		return 0, err
	}
	const most = 1 << 30
	n, err := annotatedCount(limit, "waiting", let.MaxWaiting)
	if err == nil && (n == 0 || n > most) {
		return 0, sql.Errorf(limit.Pos, sql.InvalidParameterValue, "the limit on waiting rows must be from 1 to %d", most)
	}
	return int(n), err
}

func (l *letBinder) bindTime() (err error) {
	p, clause := l.plan, l.q.Time
	p.Purge = l.b.purge
	p.Waiting, err = waitingLimit(l.q)
	if err != nil || clause == nil {
		return err
	}
	p.Time, err = l.b.timeColumn(l.r, clause.Column)
	if err != nil || clause.From == nil {
		return err
	}
	p.From, err = l.instant(clause.From)
	if err != nil || clause.To == nil {
		return err
	}
	p.To, err = l.instant(clause.To)
	if err == nil && p.To < p.From {
		return wrongArgument(clause.To, "the end of between", "after its start")
	}
	return err
}

// instant reads a bound of the time clause as microseconds.
func (l *letBinder) instant(e sql.Expr) (int64, error) {
	value, err := l.b.constants().value(e, "a bound of the time")
	if err != nil {
		return 0, err
	}
	wanted := column.Timestamp
	if l.plan.RowTime().Type.InMicros() == column.Time {
		wanted = column.Time
	}
	if value.Type == column.String {
		text := value.Text
		value, err = column.Parse(wanted, text)
		if err != nil && l.plan.RowTime().Type.IsInteger() {
			value, err = column.Parse(column.Long, text)
		}
	}
	unit := value.Type.Unit()
	if err != nil || unit == 0 || (value.Type.InMicros() == column.Time) != (wanted == column.Time) ||
		math.Abs(float64(unit.Micros(value.Word))) > 1<<61 {
		return 0, wrongArgument(e, "a bound of the time", "a "+wanted.String())
	}
	return unit.Micros(value.Word), nil
}

func (l *letBinder) bindSlices() (err error) {
	parallel := l.q.Annotations.Find("parallel")
	switch {
	case parallel == nil:
		return nil
	case l.q.Time == nil || l.q.Time.To == nil:
		return sql.Errorf(parallel.Pos, sql.InvalidParameterValue, "@parallel cuts an interval into slices, so it needs time ... between").
			WithHint("write from S time ts between '2024-01-01' and '2024-02-01'")
	case len(parallel.Elements) != 1 || parallel.Value("") == nil:
		return sql.Errorf(parallel.Pos, sql.InvalidParameterValue, "@parallel needs the length of a slice").
			WithHint("write @parallel(240 min)")
	}
	l.plan.Slice, err = annotatedDuration(parallel, "")
	return err
}

// warnOfSlices names the columns whose values differ from those of a run without @parallel.
func (l *letBinder) warnOfSlices() {
	p := l.plan
	for _, c := range l.columns {
		g := c.grouping
		if p.Slice == 0 || g == nil || g.FitsSlices(p.From, p.To, p.Slice) {
			continue
		}
		l.b.warn(c.Name.Pos, "column %s reaches across the slices of @parallel, each of which starts empty, so its values change",
			c.Name.Text).
			WithHint("give it a window of time that divides the slices, or remove @parallel")
	}
}
