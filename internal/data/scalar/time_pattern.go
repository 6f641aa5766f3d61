package scalar

import (
	"errors"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/sql"
)

// A format of times is in PostgreSQL's letters (YYYY-MM-DD) or Java's (yyyy-MM-dd).
// The type of a function's parameter says how its argument is parsed.
type (
	layout     calendar.Pattern
	javaLayout calendar.Pattern
)

func parseLayout(format string) (layout, error) { return layout(calendar.PostgresPattern(format)), nil }

func parseJavaLayout(format string) (javaLayout, error) {
	pattern, err := calendar.JavaPattern(format)
	if err != nil {
		return nil, problem(sql.InvalidDatetimeFormat, "%v", err)
	}
	return javaLayout(pattern), nil
}

func (l layout) format(t timestamp) (string, error) {
	return formatIn(t, javaLayout(l), calendar.Zone{})
}

func (l layout) parse(text string) (timestamp, error) {
	return parseIn(text, javaLayout(l), calendar.Zone{})
}

func (l layout) formatSpan(s calendar.Span) (string, error) {
	text, err := calendar.Pattern(l).FormatSpan(s)
	if err != nil {
		return "", problem(sql.InvalidParameterValue, "%v", err)
	}
	return withinLimit(text)
}

func formatIn(t timestamp, l javaLayout, zone calendar.Zone) (string, error) {
	return withinLimit(calendar.Pattern(l).Format(int64(t), zone))
}

func parseIn(text string, l javaLayout, zone calendar.Zone) (timestamp, error) {
	parsed, err := calendar.Pattern(l).Parse(text, zone)
	switch {
	case errors.Is(err, calendar.ErrNoSuchDay):
		return 0, unfit(sql.DatetimeFieldOverflow, "%v", err)
	case err != nil:
		return 0, unfit(sql.InvalidDatetimeFormat, "%v", err)
	}
	return inRange(parsed.In(zone))
}
