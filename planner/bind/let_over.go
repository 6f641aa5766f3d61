package bind

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/sql"
)

// letGrouping is an over clause that has been bound.
type letGrouping struct {
	*let.Grouping
	written *sql.Over
}

func sameOver(a, b *sql.Over) bool {
	parts := func(o *sql.Over) sql.Expr {
		return &sql.Row{Fields: append([]sql.Expr{o.Size, o.Until, o.Aligned, o.Zone, o.Timeout}, o.By...)}
	}
	return a == b || a.Kind == b.Kind && sql.Equal(parts(a), parts(b))
}

// groupingOf returns the one grouping of all over clauses like this one, which may be nil.
func (l *letBinder) groupingOf(over *sql.Over) (*let.Grouping, error) {
	if over == nil {
		over = &sql.Over{}
	}
	if i := slices.IndexFunc(l.groupings, func(g letGrouping) bool { return sameOver(g.written, over) }); i >= 0 {
		return l.groupings[i].Grouping, nil
	}
	window, err := l.window(over)
	if err != nil {
		return nil, err
	}
	by, err := letScope{letBinder: l}.binder().BindAll(over.By...)
	if err != nil {
		return nil, err
	}
	g := l.plan.Group(window, by)
	if over.Until != nil {
		condition, err := letScope{letBinder: l, until: g}.binder().Condition(over.Until)
		if err != nil {
			return nil, err
		}
		l.plan.Until(g, condition)
	}
	l.groupings = append(l.groupings, letGrouping{g, over})
	return g, nil
}

func (l *letBinder) window(over *sql.Over) (window let.Over, err error) {
	window.Kind = over.Kind
	window.Unit = l.plan.Unit()
	timeType := l.plan.RowTime().Type
	switch over.Kind {
	case sql.EveryRows, sql.LastRows:
		window.Size = over.Size.Int
		if window.Size <= 0 {
			return window, wrongArgument(over.Size, "the number of rows in a window", "above zero")
		}
	case sql.EveryDuration, sql.GapDuration, sql.LastDuration:
		window.Size, err = l.b.constants().interval(over.Size, "the window's length", timeType)
		window.Size = min(window.Unit.FromMicros(window.Size), let.MaxSize)
	}
	if err == nil && over.Timeout != nil {
		window.Timeout, err = l.b.constants().interval(over.Timeout, "the timeout", column.Timestamp)
	}
	if err == nil && over.Zone != nil {
		window.Zone, err = l.b.constants().zone(over.Zone, "the zone", timeType)
	}
	if err == nil && over.Aligned != nil {
		err = align(&window, over.Aligned)
	}
	return window, err
}

// align reads a time of day or a timestamp. Without an offset it is local time in the window's zone.
func align(window *let.Over, written *sql.Literal) error {
	if parsed, err := calendar.ParseDateTime(written.Text, calendar.UnknownOrder); err == nil {
		window.Aligned = parsed.Wall
		if parsed.HasOffset {
			window.Aligned = window.Buckets().AlignedTo(parsed.In(window.Zone)).Origin
		}
		return nil
	}
	value, err := column.Parse(column.Time, written.Text)
	window.Aligned = value.Word
	if err != nil {
		return wrongArgument(written, "aligned", "a time of day or a timestamp")
	}
	return nil
}

func describeOver(over *sql.Over) string {
	var words []string
	if len(over.By) > 0 {
		words = append(words, "by", formatAll(over.By))
	}
	switch over.Kind {
	case sql.EveryDuration:
		words = append(words, "every", over.Size.Text)
	case sql.EveryRows:
		words = append(words, "every", over.Size.Text, "rows")
	case sql.UntilTrue:
		words = append(words, "until", sql.Format(over.Until))
	case sql.GapDuration:
		words = append(words, "gap", over.Size.Text)
	case sql.LastRows:
		words = append(words, "last", over.Size.Text, "rows")
	case sql.LastDuration:
		words = append(words, "last", over.Size.Text)
	}
	for i, setting := range []*sql.Literal{over.Aligned, over.Zone, over.Timeout} {
		if setting != nil {
			words = append(words, [...]string{"aligned", "zone", "timeout"}[i], sql.Format(setting))
		}
	}
	return strings.Join(words, " ")
}
