package calendar

import (
	"fmt"
	"path"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones must work on a machine without a zone database
	"unicode"
)

// Zone is a time zone: a named one, or a fixed offset. The zero Zone is UTC.
// Zones that were parsed from the same name are equal.
type Zone struct {
	name  string
	rules *time.Location // nil if the offset never changes; one for each name
	// offset is that of a zone without rules. With rules it is the one at the start
	// of 2020, by which short Buckets are numbered, so stored state depends on it.
	offset int64
}

// namedZones has each named Zone that was ever loaded, by its name.
var namedZones sync.Map

// ParseZone reads the name of a zone, such as Europe/Berlin, an offset east of UTC, such as +02:00,
// or a common abbreviation, such as PST.
func ParseZone(text string) (Zone, error) {
	if strings.EqualFold(text, "UTC") {
		return Zone{}, nil
	}
	if offset, ok := ParseOffset(text); ok {
		return Zone{name: text, offset: offset}, nil
	}
	if !strings.EqualFold(path.Clean(text), "Local") { // Go's name for the machine's zone
		for _, recase := range []func(string) string{path.Clean, capitalize, strings.ToUpper} {
			if zone, ok := loadZone(path.Clean(recase(text))); ok {
				return zone, nil
			}
		}
	}
	if offset, ok := commonOffset(text); ok {
		return Zone{name: strings.ToUpper(text), offset: offset}, nil
	}
	return Zone{}, fmt.Errorf("there is no time zone %.80q; write a name like Europe/Berlin or an offset like +02:00", text)
}

// MachineZone returns the zone that this machine is set to.
func MachineZone() Zone { return zoneOf(time.Local) }

func loadZone(name string) (Zone, bool) {
	if zone, ok := namedZones.Load(name); ok {
		return zone.(Zone), true
	}
	rules, err := time.LoadLocation(name)
	if err != nil {
		return Zone{}, false
	}
	zone, _ := namedZones.LoadOrStore(name, zoneOf(rules))
	return zone.(Zone), true
}

func zoneOf(rules *time.Location) Zone {
	_, seconds := time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC).In(rules).Zone()
	return Zone{name: rules.String(), rules: rules, offset: int64(seconds) * Second}
}

// capitalize turns america/new_york into America/New_York.
func capitalize(name string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		startsWord := !inWord
		inWord = unicode.IsLetter(r)
		if startsWord {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, name)
}

// String returns a name that ParseZone reads.
func (z Zone) String() string {
	if z.IsUTC() {
		return "UTC"
	}
	return z.name
}

// IsUTC reports whether z is the zero Zone.
func (z Zone) IsUTC() bool { return z.name == "" }

// Offset returns how far the zone's clocks are ahead of UTC at an instant.
func (z Zone) Offset(instant int64) int64 {
	if z.rules == nil {
		return z.offset
	}
	_, seconds := time.UnixMicro(instant).In(z.rules).Zone()
	return int64(seconds) * Second
}

// Abbreviation returns what the zone's time is called at an instant, such as CEST.
func (z Zone) Abbreviation(instant int64) string {
	if z.rules == nil {
		return z.String()
	}
	name, _ := time.UnixMicro(instant).In(z.rules).Zone()
	return name
}

// offsetCalled returns the offset that the zone calls by an abbreviation, in the year around a wall time.
func (z Zone) offsetCalled(abbreviation string, wall int64) (int64, bool) {
	for _, days := range [...]int64{1, -1, 122, -122, 183} {
		if near := wall + days*Day; strings.EqualFold(z.Abbreviation(near), abbreviation) {
			return z.Offset(near), true
		}
	}
	return 0, false
}

// Wall returns what the zone's clocks show at an instant.
func (z Zone) Wall(instant int64) int64 { return instant + z.Offset(instant) }

// Instant returns when the zone's clocks show a wall time. If they show it twice,
// that is the second time. If they skip it, it is when they would have shown it.
func (z Zone) Instant(wall int64) int64 {
	instant, _ := z.Resolve(wall)
	return instant
}

// Resolve is Instant, and also reports whether the clocks show the wall time twice.
func (z Zone) Resolve(wall int64) (instant int64, repeated bool) {
	if z.rules == nil {
		return wall - z.offset, false
	}
	// No offset is as much as a day, and no zone changes it twice in two days.
	withEarlierOffset, withLaterOffset := wall-z.Offset(wall-Day), wall-z.Offset(wall+Day)
	if withEarlierOffset == withLaterOffset || z.Wall(withLaterOffset) != wall {
		return withEarlierOffset, false
	}
	return withLaterOffset, z.Wall(withEarlierOffset) == wall
}

// lastChange returns when the offset that holds at an instant began. There must have been an earlier one.
func (z Zone) lastChange(instant int64) int64 {
	start, _ := time.UnixMicro(instant).In(z.rules).ZoneBounds()
	return start.UnixMicro()
}
