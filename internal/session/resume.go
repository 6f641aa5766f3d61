package session

import (
	"crypto/sha256"
	"fmt"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/engine"
	"github.com/freshet-sql/freshet/sql"
)

// resumption is what a session knows of query files that its engine may have run before.
type resumption struct {
	defined map[sql.Statement]bool // the statements of the files' definitions: whether the engine has each
	marks   map[sql.Statement]*engine.Position
	current sql.Statement
}

// Resume has Run and Check take the statements of query files as those of an engine with
// stored state. They skip the definitions that the engine has, and the writes that it has
// taken at any earlier start. edits are those of Host.Compare with the files' catalog.
func (s *Session) Resume(statements []sql.Statement, wanted *catalog.Catalog, edits []engine.Edit) {
	r := &resumption{defined: map[sql.Statement]bool{}, marks: map[sql.Statement]*engine.Position{}}
	for _, edit := range edits {
		if edit.Wanted != nil {
			r.defined[edit.Wanted.Statement] = edit.Fate == engine.Unchanged
		}
	}
	seen := map[[sha256.Size]byte]int{}
	for _, statement := range statements {
		if _, defines := r.defined[statement]; !defines {
			sum := sha256.Sum256([]byte(sql.Canonical(statement)))
			seen[sum]++
			r.marks[statement] = &engine.Position{Owner: changedBy(statement, wanted), Name: fmt.Sprintf("statement %x %d", sum, seen[sum]), Value: "done"}
		}
	}
	s.resumption = r
}

// changedBy returns the relation whose rows a statement changes, if any.
// Once that has been dropped and defined anew, the statement runs again.
func changedBy(statement sql.Statement, c *catalog.Catalog) string {
	var name sql.RelationName
	switch s := statement.(type) {
	case *sql.Insert:
		name = s.Table
	case *sql.Update:
		name = s.Table
	case *sql.Delete:
		name = s.Table
	}
	if r := c.Relation(catalog.NameOf(name)); r != nil {
		return r.Name
	}
	return ""
}

// skips reports whether a statement has taken effect already. If not, it is the next to run.
func (s *Session) skips(statement sql.Statement) bool {
	r := s.resumption
	if r == nil {
		return false
	}
	r.current = statement
	mark := r.marks[statement]
	return r.defined[statement] || mark != nil && s.host.Position(mark.Owner, mark.Name) != ""
}

// label has the engine note, with the entry itself, that the current statement has run.
func (r *resumption) label(entry *engine.Entry) {
	if r != nil {
		_, defines := r.defined[r.current]
		entry.Position = r.marks[r.current]
		entry.FromFile = defines || entry.Position != nil
	}
}
