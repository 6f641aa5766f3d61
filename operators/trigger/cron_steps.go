package trigger

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// cronField is the values that a field of Quartz's cron can have.
type cronField struct {
	least, greatest int
	names           string // of the values from the least on
}

var cronFields = [...]cronField{
	{0, 59, ""}, {0, 59, ""}, {0, 23, ""}, {1, 31, ""},
	{1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"},
	{1, 7, "SUN MON TUE WED THU FRI SAT"},
	{1970, 9999, ""},
}

// boundSteps gives each step in a list the range that it has in Quartz, where a/step
// goes on to the field's greatest value and may reach no other value than a. The
// library gives some fields another end, and refuses a step that is longer than its range.
func (f cronField) boundSteps(list string) string {
	terms := strings.Split(list, ",")
	for i, term := range terms {
		values, stepText, _ := strings.Cut(term, "/")
		first, end, ok := f.bounds(values)
		step, err := strconv.Atoi(stepText)
		if !ok || err != nil || step < 1 || step > f.greatest || term == "*/1" {
			continue // the library reads it, or says why it cannot
		}
		terms[i] = strconv.Itoa(first)
		if last := end - (end-first)%step; last > first {
			terms[i] = fmt.Sprintf("%d-%d/%d", first, last, step)
		}
	}
	return strings.Join(terms, ",")
}

// bounds reads the *, a or a-b before a step. It leaves out a range that wraps round.
func (f cronField) bounds(values string) (first, end int, ok bool) {
	if values == "*" || values == "" {
		return f.least, f.greatest, true
	}
	from, to, isRange := strings.Cut(values, "-")
	first, end = f.value(from), f.greatest
	if isRange {
		end = f.value(to)
	}
	return first, end, f.least <= first && first <= end && end <= f.greatest
}

// value returns -1 for a text that is neither a number nor a name.
func (f cronField) value(text string) int {
	if i := slices.Index(strings.Fields(f.names), text); i >= 0 {
		return f.least + i
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return -1
}
