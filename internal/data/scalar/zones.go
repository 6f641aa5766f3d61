package scalar

import (
	"strings"
	"time"
	_ "time/tzdata" // zones must work on a machine without a zone database

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// wall is the time that a clock in the zone shows, as if that were UTC.
func (t timestamp) wall(zone *time.Location) timestamp {
	_, offset := t.utc().In(zone).Zone()
	return t + timestamp(int64(offset)*column.Second)
}

// fromWall is the reverse of wall.
func (t timestamp) fromWall(zone *time.Location) timestamp {
	// As in PostgreSQL, a skipped time has the earlier offset and a repeated one the later.
	const day = timestamp(column.Day)
	if later := t - ((t + day).wall(zone) - (t + day)); later.wall(zone) == t {
		return later
	}
	return t - ((t - day).wall(zone) - (t - day))
}

// backFromWall returns the instant of a wall time that t was rounded down to.
func backFromWall(start, t timestamp, zone *time.Location) timestamp {
	if sameOffset := start - (t.wall(zone) - t); sameOffset.wall(zone) == start {
		return sameOffset
	}
	return start.fromWall(zone)
}

// ParseZone reads the name of a time zone, or an offset from UTC.
func ParseZone(name string) (*time.Location, error) {
	if _, offset, zoned, ok := column.ParseTimestamp("2000-01-01 00:00" + name); ok && zoned {
		return time.FixedZone(name, int(offset/column.Second)), nil
	}
	zone, err := time.LoadLocation(name)
	for _, recase := range []func(string) string{initcap, strings.ToUpper} { // as in america/new_york and utc
		if err != nil {
			zone, err = time.LoadLocation(recase(name))
		}
	}
	if err != nil || name == "" || strings.EqualFold(name, "Local") {
		return nil, problem(sql.InvalidParameterValue,
			"there is no time zone %q; write a name like Europe/Berlin or an offset like +02:00", name)
	}
	return zone, nil
}

// atTimeZone goes from an instant to a wall time, and in SQL also back, as PostgreSQL's does.
func atTimeZone(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
	if zone, t := args[0], args[1]; b.Dialect == SQL && t.flavor == WallTime {
		return fromZone(b, pos, []*Expr{t, zone})
	}
	return flavored(WallTime)(b.resolve(pos, lookup("timezone"), args))
}

func fromZone(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
	return flavored(Plain)(b.resolve(pos, lookup("from_zone"), args))
}
