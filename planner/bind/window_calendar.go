package bind

import (
	"fmt"
	"regexp"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

var monthsOrYears = regexp.MustCompile(`(?i)month|year`)

// windowLength reads the length or step of a window over times of type t. An interval keeps its months and days.
func (c constants) windowLength(e sql.Expr, what string, t column.Type) (calendar.Span, error) {
	if literal, ok := e.(*sql.Literal); ok && literal.Kind == sql.DurationLiteral && monthsOrYears.MatchString(literal.Text) {
		c.query.warn(e.Position(), "%s is a fixed %d days, so these windows do not follow the calendar", literal.Text, literal.Int/calendar.Day).
			WithHint("for that, write interval '%s'", literal.Text)
	}
	value, err := c.value(e, what)
	if err != nil || value.Type != column.Interval {
		micros, err := c.interval(e, what, t)
		return calendar.Span{Micros: micros}, err
	}
	if err := sql.Require(e.Position(), sql.Level2, "an interval as "+what); err != nil {
		return calendar.Span{}, err
	}
	span := calendar.UnpackSpan(value.Text)
	const mostMonths = 12_000
	switch {
	case span.Months < 0 || span.Days < 0 || span.Micros < 0:
		return span, wrongArgument(e, what, "above zero")
	case span.Months > mostMonths || span.Days > operators.MaxDuration/calendar.Day || span.Micros > operators.MaxDuration:
		return span, wrongArgument(e, what, "at most 1000 years")
	case span.Months > 0 && span != calendar.Span{Months: span.Months}:
		return span, wrongArgument(e, what, "either whole months, or days and time")
	}
	return span, checkLength(span.Length(), e, what, t)
}

// calendarOptions reads where the windows of a tumble or hop step lie: its zone, offset and trading hours.
func calendarOptions(o *options, def *aggregate.Windows, t column.Type) {
	c := o.constants
	def.Zone = option(o, "zone", calendar.Zone{}, func(e sql.Expr, what string) (calendar.Zone, error) { return c.zone(e, what, t) })
	def.Offset = option(o, "offset", 0, func(e sql.Expr, what string) (int64, error) { return c.offset(e, what, t) })
	def.Hours = option(o, "hours", nil, func(e sql.Expr, what string) (calendar.Hours, error) {
		switch {
		case def.Offset != 0:
			return nil, sql.Errorf(e.Position(), sql.InvalidParameterValue, "windows count from each opening, so hours cannot go with offset")
		case t == column.Date:
			return nil, sql.Errorf(e.Position(), sql.DatatypeMismatch, "%s does not apply to a date", what)
		case def.Size.Length() > calendar.Day:
			return nil, sql.Errorf(e.Position(), sql.InvalidParameterValue, "hours cut windows at each close, so they cannot be longer than a day")
		}
		return c.hours(e, what)
	})
}

func (c constants) offset(e sql.Expr, what string, t column.Type) (int64, error) {
	if err := sql.Require(e.Position(), sql.Level2, what); err != nil {
		return 0, err
	}
	offset, err := c.duration(e, what)
	if err != nil || offset == 0 {
		return 0, err
	}
	return offset, checkLength(max(offset, -offset), e, what, t)
}

func (c constants) hours(e sql.Expr, what string) (calendar.Hours, error) {
	if err := sql.Require(e.Position(), sql.Level2, what); err != nil {
		return nil, err
	}
	text, err := c.text(e, what)
	if err != nil {
		return nil, err
	}
	hours, err := calendar.ParseHours(text)
	if err != nil {
		return nil, sql.Errorf(e.Position(), sql.InvalidParameterValue, "%s: %v", what, err).WithHint("write hours = '09:30-11:30,13:00-15:00'")
	}
	return hours, nil
}

// calendarMeaning says what else the numbers of windows depend on than their lengths and their zone. It is mostly empty.
func calendarMeaning(def aggregate.Windows) string {
	if def.Slide.Months == 0 && def.Slide.Days == 0 && def.Offset == 0 && def.Hours == nil {
		return ""
	}
	return fmt.Sprintf(", %d months %d days, offset %d, hours %v", def.Slide.Months, def.Slide.Days, def.Offset, def.Hours)
}
