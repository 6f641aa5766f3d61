package engine

import (
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// ErrOutOfTurn is the error of an entry that another has come before.
var ErrOutOfTurn = sql.Errorf(sql.Pos{}, sql.ObjectInUse, "another entry has taken this turn")

// Turn makes an entry a compare-and-swap on a named counter in the engine's state,
// so that it counts once however many processes submit it, and however often.
type Turn struct {
	Counter string
	// The entry is applied only if the counter stands at From. Whether it then succeeds or not, the counter moves to To.
	From, To int64
	// Note stays with the counter until its next turn, if the entry succeeds.
	Note string
}

// counterKey says where among the positions a counter is stored. The prefix is part of format 1.
func counterKey(name string) positionKey { return positionKey{name: "lane " + name} }

// Counter returns where a counter stands, and the note of its last turn.
func (e *Engine) Counter(name string) (at int64, note string) {
	digits, note, exists := strings.Cut(e.positions[counterKey(name)], " ")
	if !exists {
		return 0, ""
	}
	at, _ = strconv.ParseInt(digits, 10, 64) // setCounter wrote them
	return at, note
}

func (e *Engine) setCounter(name string, at int64, note string) {
	e.positions[counterKey(name)] = strconv.FormatInt(at, 10) + " " + note
}

func (e *Engine) isDue(turns []Turn) bool {
	for _, turn := range turns {
		if at, _ := e.Counter(turn.Counter); at != turn.From {
			return false
		}
	}
	return true
}

func (e *Engine) take(turns []Turn, succeeded bool) {
	for _, turn := range turns {
		if !succeeded {
			turn.Note = ""
		}
		e.setCounter(turn.Counter, turn.To, turn.Note)
	}
}
