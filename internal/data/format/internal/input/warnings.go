package input

import (
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
)

// doubts is what the times of one column in one block have shown.
type doubts struct {
	counts        int // numbers other than 0 that were taken for milliseconds
	inJanuary1970 int // of those
	compact       int // of those, the ones whose digits are a date by compactPattern

	compactPattern string

	lostNanos column.Type // the type, if a time had nanoseconds that it has no room for

	hasRepeated bool
	repeatedDay int64 // of the first wall time that the clocks show twice
}

func (d *doubts) noteCount(micros int64, compactPattern string) {
	if micros == 0 {
		return
	}
	d.counts++
	if micros > 0 && micros < 31*calendar.Day {
		d.inJanuary1970++
	}
	if compactPattern != "" {
		d.compact++
		d.compactPattern = compactPattern
	}
}

func (d *doubts) noteRepeated(wall int64) {
	if !d.hasRepeated {
		d.hasRepeated = true
		d.repeatedDay = calendar.FloorTo(wall, calendar.Day)
	}
}

// Warn gives a block the warnings about the values that were read since the last call.
func (all Spellings) Warn(into *format.Block) {
	for col := range all {
		s := &all[col]
		if s.doubts != (doubts{}) {
			into.Warnings = s.appendWarnings(into.Warnings)
			s.doubts = doubts{}
		}
	}
}

func (s *Spelling) appendWarnings(warnings []string) []string {
	d := &s.doubts
	switch {
	case d.counts == 0:
	case d.compact == d.counts:
		warnings = append(warnings, fmt.Sprintf("column %s: its numbers are read as milliseconds since 1970, but look like dates; "+
			"set the option times=%s, or epoch=ms", s.column, d.compactPattern))
	case d.inJanuary1970 == d.counts:
		warnings = append(warnings, fmt.Sprintf("column %s: as milliseconds, its numbers are all in January 1970; "+
			"state their unit with the option epoch=s, days or ms", s.column))
	}
	if d.lostNanos != column.Unknown {
		warnings = append(warnings, column.LostNanosWarning(s.column, d.lostNanos))
	}
	if d.hasRepeated {
		warnings = append(warnings, fmt.Sprintf("column %s: it has times that the clocks of %s show twice on %s, and each is read as "+
			"the second; only an offset or an abbreviation after a time can tell the two apart",
			s.column, s.zone, calendar.AppendDate(nil, d.repeatedDay)))
	}
	return warnings
}
