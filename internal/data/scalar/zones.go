package scalar

import (
	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/sql"
)

// wall is the time that a clock in the zone shows, as if that were UTC.
func (t timestamp) wall(zone calendar.Zone) timestamp { return timestamp(zone.Wall(int64(t))) }

// fromWall is the reverse of wall.
func (t timestamp) fromWall(zone calendar.Zone) timestamp { return timestamp(zone.Instant(int64(t))) }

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
