package session

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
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
	if name, ok := e.(*sql.Column); ok {
		return s.bindUser(b, name)
	}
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
		f = s.connectionFunction(name)
		if f.Call == nil || b.User(name) != nil {
			return nil, nil
		}
	}
	return f.Bind(b, call)
}

// bindUser binds the bare word user. It is the user's name unless a column has that name.
func (s *Session) bindUser(b *scalar.Binder, name *sql.Column) (*scalar.Expr, error) {
	if !name.Name.Is("user") || name.Qualifier.Text != "" || name.Name.IsQuoted() {
		return nil, nil
	}
	_, err := b.Column(name)
	if e, ok := errors.AsType[*sql.Error](err); ok && e.Code == sql.UndefinedColumn {
		return scalar.Constant(column.StringValue(s.options.User)), nil
	}
	return nil, nil
}

// connectionFunction returns a function that acts on connections or their locks. For another name its Call is nil.
func (s *Session) connectionFunction(name string) pgcatalog.Function {
	processID, lockKey := []column.Type{column.Int}, []column.Type{column.Long, column.Long}
	f := pgcatalog.Function{Result: column.Bool, Volatile: true}
	switch name {
	case "pg_cancel_backend":
		f.Params, f.Call = processID, s.cancelBackend
	case "pg_terminate_backend":
		f.Params, f.Call = processID, s.terminateBackend
	case "pg_advisory_unlock":
		f.Params, f.Optional, f.Call = lockKey, 1, s.unlock
	case "pg_advisory_unlock_all":
		f.Result = column.String
		f.Call = func([]column.Value) (column.Value, error) {
			s.releaseSessionLocks()
			return void, nil
		}
	case "pg_advisory_lock", "pg_advisory_xact_lock", "pg_try_advisory_lock", "pg_try_advisory_xact_lock":
		mode := lockMode{waits: !strings.Contains(name, "_try_"), forTransaction: strings.Contains(name, "_xact_")}
		if mode.waits {
			f.Result = column.String
		}
		f.Params, f.Optional = lockKey, 1
		f.Call = func(args []column.Value) (column.Value, error) {
			taken, err := s.takeLock(lockKeyOf(args), mode)
			if mode.waits {
				return void, err
			}
			return column.BoolValue(taken), err
		}
	}
	return f
}

// void is the result of a function that PostgreSQL declares to return nothing.
var void = column.StringValue("")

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
	return void, context.Cause(ctx)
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

func (c catalogClient) Connections() []pgcatalog.Connection { return c.session.connections() }

func (c catalogClient) PreparedStatements() []pgcatalog.PreparedStatement {
	var list []pgcatalog.PreparedStatement
	for _, name := range slices.Sorted(maps.Keys(c.session.prepared)) {
		if p := c.session.prepared[name]; name != "" {
			list = append(list, pgcatalog.PreparedStatement{Name: name, Text: p.Text, Params: p.Params, FromSQL: p.fromSQL})
		}
	}
	return list
}

func (c catalogClient) Size(relation string) (size pgcatalog.Size, _ error) {
	view, err := c.session.host.View(relation)
	if err != nil {
		return size, err
	}
	size.Rows = int64(view.Rows[0].Len())
	size.Bytes = view.Rows[0].Bytes()
	return size, nil
}
