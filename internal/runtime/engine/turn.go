package engine

import (
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// ErrOutOfTurn is the error of an entry that another has come before.
var ErrOutOfTurn = sql.Errorf(sql.Pos{}, sql.ObjectInUse, "another entry has taken this turn")

// Turn makes an entry a compare-and-swap, so that it counts once however many
// processes submit it, and however often. A lane is a counter in the engine's state.
type Turn struct {
	Lane string
	// The entry is applied only if the lane stands at From. Whether it then succeeds or not, the lane moves to To.
	From, To int64
	// Note stays with the lane until its next turn, if the entry succeeds.
	Note string
}

func laneKey(lane string) positionKey { return positionKey{name: "lane " + lane} }

// Lane returns where a lane stands, and the note of its last turn.
func (e *Engine) Lane(name string) (at int64, note string) {
	digits, note, _ := strings.Cut(e.positions[laneKey(name)], " ")
	at, _ = strconv.ParseInt(digits, 10, 64) // a new lane stands at 0
	return at, note
}

func (e *Engine) isDue(turns []Turn) bool {
	for _, turn := range turns {
		if at, _ := e.Lane(turn.Lane); at != turn.From {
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
		e.positions[laneKey(turn.Lane)] = strconv.FormatInt(turn.To, 10) + " " + turn.Note
	}
}
