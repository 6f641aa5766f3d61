package session

import (
	"context"
	"time"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// maxSleep keeps the argument of pg_sleep within a time.Duration.
const maxSleep = 365 * 24 * time.Hour

// bindFunction binds the functions that ask about the session, and declines anything else.
func (s *Session) bindFunction(b *scalar.Binder, e sql.Expr) (*scalar.Expr, error) {
	call, ok := e.(*sql.Call)
	if !ok || call.Namespace.Text != "" {
		return nil, nil
	}
	name := sql.Fold(call.Name.Text)
	switch n := len(call.Args); {
	case n == 0:
		if text, ok := s.fact(name); ok {
			return scalar.Constant(column.StringValue(text)), nil
		}
	case name == "current_setting" && n <= 2:
		return external(b, call, s.currentSetting, column.String, column.Bool)
	case name == "pg_sleep" && n == 1:
		return external(b, call, s.sleep, column.Double)
	}
	return nil, nil
}

func (s *Session) fact(function string) (string, bool) {
	switch function {
	case "version":
		return "PostgreSQL " + postgresVersion + " (Freshet)", true
	case "current_user", "session_user", "current_role", "user":
		return s.options.User, true
	case "current_database", "current_catalog":
		return s.options.Database, true
	case "current_schema":
		return "public", true
	}
	return "", false
}

// external binds a call of fn, which returns a string and is not called if its first argument is null.
func external(b *scalar.Binder, call *sql.Call, fn func(args []column.Vector, row int) (column.Value, error), types ...column.Type) (*scalar.Expr, error) {
	args := make([]*scalar.Expr, len(call.Args))
	for i, arg := range call.Args {
		var err error
		if args[i], err = b.BindAs(arg, types[i]); err != nil {
			return nil, err
		}
	}
	return scalar.External(call.Name.Text, column.String, args, func(args []column.Vector, rows int, out *column.Vector) (err error) {
		for row := 0; row < rows && err == nil; row++ {
			value := column.NullOf(column.String)
			if !args[0].IsNull(row) {
				value, err = fn(args, row)
			}
			out.Append(value)
		}
		return err
	}), nil
}

func (s *Session) currentSetting(args []column.Vector, row int) (column.Value, error) {
	setting, err := s.setting(sql.Name{Text: args[0].Texts[row]})
	if mayBeMissing := len(args) > 1 && args[1].Value(row).True(); err != nil && mayBeMissing {
		return column.NullOf(column.String), nil
	}
	return column.StringValue(setting.Value), err
}

func (s *Session) sleep(args []column.Vector, row int) (column.Value, error) {
	ctx, seconds := s.running, min(args[0].Value(row).Float(), maxSleep.Seconds())
	select {
	case <-time.After(time.Duration(seconds * float64(time.Second))):
	case <-ctx.Done():
	}
	return column.StringValue(""), context.Cause(ctx)
}
