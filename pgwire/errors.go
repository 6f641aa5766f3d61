package pgwire

import (
	"errors"
	"strings"

	"github.com/jackc/pgproto3/v2"

	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

func errorf(code sql.Code, format string, args ...any) *sql.Error {
	return sql.Errorf(sql.Pos{}, code, format, args...)
}

// fatal marks an error after which the connection is closed.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

func isFatal(err error) bool {
	_, marked := errors.AsType[fatal](err)
	return marked || errors.Is(err, errHungUp) || errors.Is(err, host.ErrClosed) || errors.Is(err, session.ErrTooSlow)
}

// response describes err to a client whose latest query has the given text.
func response(severity string, err error, query string) *pgproto3.ErrorResponse {
	e, ok := errors.AsType[*sql.Error](err)
	if !ok {
		e = errorf(sql.InternalError, "%v", err)
	}
	r := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity,
		Code: string(e.Code), Message: cString(e.Message), Hint: cString(e.Hint),
	}
	switch source := e.Pos.Source; {
	case source == nil:
	case source.Name != "":
		r.Where = cString(e.Pos.Location())
	case source.Text == query:
		r.Position = int32(e.Pos.Character())
	case query != "" && strings.HasSuffix(source.Text, query): // the last piece of a statement that came in several
		r.InternalQuery = source.Text
		r.InternalPosition = int32(e.Pos.Character())
	}
	return r
}

// cString makes text fit for a field that ends at the first zero byte.
func cString(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")
}

func (c *conn) sendNotice(notice *sql.Error) {
	severity := "NOTICE"
	if notice.Code == sql.Warning {
		severity = "WARNING"
	}
	message := (*pgproto3.NoticeResponse)(response(severity, notice, c.query))
	if message.Code == "" {
		message.Code = "00000"
	}
	c.send(message)
}
