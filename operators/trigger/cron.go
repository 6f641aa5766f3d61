package trigger

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/freshet-sql/freshet/sql"
)

// cronSearchYears is how far ahead a schedule's next time is looked for.
const cronSearchYears = 200

var cronParser = cron.MustNewParser(cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
	cron.YearOptional | cron.Extended).WithMaxSearchYears(cronSearchYears)

// Cron is a checked schedule, in the notation of the cron library.
type Cron string

// ParseCron reads a schedule in the form of Quartz, which Siddhi uses: second,
// minute, hour, day, month, weekday and perhaps year. Its times are in UTC.
func ParseCron(text *sql.Literal) (Cron, error) {
	fail := func(cause string) error {
		return sql.Errorf(text.Pos, sql.InvalidParameterValue, "%q is not a cron schedule: %s", text.Text, cause).
			WithHint("write second, minute, hour, day, month and weekday, as in '0 30 9 ? * MON-FRI'")
	}
	fields := strings.Fields(strings.ToUpper(text.Text))
	if len(fields) != 6 && len(fields) != 7 {
		return "", fail("it needs 6 or 7 fields, and has " + strconv.Itoa(len(fields)))
	}
	for i := range fields {
		fields[i] = cronFields[i].boundSteps(fields[i])
	}
	weekdays, ok := unixWeekdays(fields[5])
	if !ok {
		return "", fail("weekdays run from 1, Sunday, to 7")
	}
	fields[5] = weekdays
	if len(fields) == 7 && fields[6] == "*" {
		fields = fields[:6]
	}
	checked := Cron("TZ=UTC " + strings.Join(fields, " "))
	if _, err := checked.Schedule(); err != nil {
		return "", fail(err.Error())
	}
	return checked, nil
}

// Schedule returns the times that c stands for.
func (c Cron) Schedule() (Schedule, error) {
	schedule, err := cronParser.Parse(string(c))
	if err != nil {
		return nil, err
	}
	return func(after int64) int64 {
		next := schedule.Next(time.UnixMicro(after).UTC())
		if next.IsZero() {
			return Never
		}
		return next.UnixMicro()
	}, nil
}

var (
	weekdayNumber = regexp.MustCompile(`(^|[,-])\d+`) // not a step or the n of #n
	lastWeekday   = regexp.MustCompile(`(\w)L$`)
)

// unixWeekdays rewrites Quartz's weekdays, where Sunday is 1 and 6L is the last
// Friday of a month, for the library, where they are 0 and 5#L.
func unixWeekdays(field string) (rewritten string, ok bool) {
	if field == "L" {
		return "SAT", true
	}
	ok = true
	field = weekdayNumber.ReplaceAllStringFunc(field, func(match string) string {
		digits := strings.TrimLeft(match, ",-")
		day, _ := strconv.Atoi(digits)
		ok = ok && day >= 1 && day <= 7
		return strings.TrimSuffix(match, digits) + strconv.Itoa(day-1)
	})
	return lastWeekday.ReplaceAllString(field, "$1#L"), ok
}
