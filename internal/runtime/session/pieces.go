package session

import (
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// maxUnfinishedBytes bounds a statement that arrives in pieces.
const maxUnfinishedBytes = 256 << 10

// Parse returns the statements of a client's text. psql and JDBC cut their input at every
// semicolon, also inside a partition or a function's body. Such a piece gives no
// statements: it is kept until the rest has come, or until the text "rollback".
func (s *Session) Parse(text string) ([]sql.Statement, error) {
	earlier := s.unfinished
	s.unfinished = ""
	if earlier != "" && strings.EqualFold(strings.Trim(text, "; \t\r\n"), "rollback") {
		s.notify(errorf("", "the unfinished statement is discarded"))
		earlier = ""
	}
	text = earlier + text
	statements, err := sql.Parse(&sql.Source{Text: text})
	if err == nil || !sql.Incomplete(text) {
		return statements, err
	}
	if len(text) > maxUnfinishedBytes {
		return nil, errorf(sql.ProgramLimitExceeded, "an unfinished statement is over the limit of %d bytes", maxUnfinishedBytes).
			WithHint("send it in one piece, or write partition with (...) ( ... ) and $$ ... $$, which clients do not cut")
	}
	if earlier == "" {
		s.notify(errorf("", "the statement is unfinished: waiting for its end").WithHint("rollback discards it"))
	}
	if !strings.HasSuffix(strings.TrimSpace(text), ";") {
		text += "\n;" // JDBC drops the semicolon
	}
	s.unfinished = text + "\n"
	return nil, nil
}
