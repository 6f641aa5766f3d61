package scalar

import (
	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/sql"
)

// wall is the time that a clock in the zone shows, as if that were UTC.
func (t timestamp) wall(zone calendar.Zone) timestamp { return timestamp(zone.Wall(int64(t))) }

// fromWall is the reverse of wall.
func (t timestamp) fromWall(zone calendar.Zone) timestamp { return timestamp(zone.Instant(int64(t))) }

// offsetOf reads an interval as a zone that is so far east of Greenwich.
func offsetOf(east calendar.Span) (int64, error) {
	if east.Months != 0 || east.Days != 0 {
		return 0, unfit(sql.InvalidParameterValue, "an interval that stands for a time zone cannot have months or days")
	}
	return east.Micros, nil
}

func wallAtOffset(east calendar.Span, t timestamp) (timestamp, error) {
	offset, err := offsetOf(east)
	if err != nil {
		return 0, err
	}
	return inRange(int64(t) + offset)
}

func instantAtOffset(t timestamp, east calendar.Span) (timestamp, error) {
	east.Micros = -east.Micros
	return wallAtOffset(east, t)
}

func parseZone(name string) (calendar.Zone, error) {
	zone, err := calendar.ParseZone(name)
	if err != nil {
		return zone, problem(sql.InvalidParameterValue, "%v", err)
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
