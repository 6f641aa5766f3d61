package session

import (
	"context"
	"iter"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/runtime/pgcatalog"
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
	if value, ok := s.fact(name); ok && len(call.Args) == 0 {
		return scalar.Constant(column.StringValue(value)), nil
	}
	f := pgcatalog.Function{Result: column.String, Volatile: true}
	switch name {
	case "current_setting":
		f.Call = s.currentSetting
		f.Params = []column.Type{column.String, column.Bool}
		f.Optional = 1
	case "set_config":
		f.Call = s.setConfig
		f.Params = []column.Type{column.String, column.String, column.Bool}
	case "pg_backend_pid":
		return scalar.Constant(column.IntValue(int32(s.ProcessID))), nil
	case "pg_sleep":
		f.Call = s.sleep
		f.Params = []column.Type{column.Double}
	default:
		return nil, nil
	}
	return f.Bind(b, call)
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

func (s *Session) currentSetting(args []column.Value) (column.Value, error) {
	setting, err := s.setting(sql.Name{Text: args[0].Text})
	if mayBeMissing := len(args) > 1 && args[1].True(); err != nil && mayBeMissing {
		return column.NullOf(column.String), nil
	}
	return column.StringValue(setting.Value), err
}

func (s *Session) setConfig(args []column.Value) (column.Value, error) {
	statement := &sql.Set{Name: sql.Name{Text: sql.Fold(args[0].Text)}, Value: args[1].Text, Local: args[2].True()}
	if err := s.setValue(statement); err != nil {
		return column.Value{}, err
	}
	return s.currentSetting(args[:1])
}

func (s *Session) sleep(args []column.Value) (column.Value, error) {
	ctx, seconds := s.running, min(args[0].Float(), maxSleep.Seconds())
	select {
	case <-time.After(time.Duration(seconds * float64(time.Second))):
	case <-ctx.Done():
	}
	return column.StringValue(""), context.Cause(ctx)
}

// catalogClient is a session as pg_catalog sees it.
type catalogClient struct{ session *Session }

func (c catalogClient) User() string     { return c.session.options.User }
func (c catalogClient) Database() string { return c.session.options.Database }
func (c catalogClient) IsReadOnly() bool { return c.session.options.ReadOnly }

func (c catalogClient) Settings() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for _, setting := range c.session.allSettings() {
			if !yield(setting.Name, setting.Value) {
				return
			}
		}
	}
}

func (c catalogClient) Bytes(relation string) (total int64, _ error) {
	view, err := c.session.host.View(relation)
	if err != nil {
		return 0, err
	}
	for _, b := range view.Rows[0] {
		total += int64(b.Bytes())
	}
	return total, nil
}
