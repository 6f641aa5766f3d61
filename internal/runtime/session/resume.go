package session

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

// resumption is what a session knows of query files that its engine may have run before.
type resumption struct {
	// defined has each definition of the files, and whether the engine has it unchanged.
	defined map[sql.Statement]bool
	// marks has each other statement, and the position that the engine stores once it has run.
	marks   map[sql.Statement]*engine.Position
	current sql.Statement // the one that is running
}

// Resume compares the statements of query files with an engine's stored state, and returns how they
// differ. It changes nothing in the engine. From then on Run and Check skip the definitions that
// the engine has, and the writes that it took at any earlier start.
func (s *Session) Resume(ctx context.Context, statements []sql.Statement) ([]engine.Edit, error) {
	draft := NewDraft(nil)
	for _, statement := range statements {
		// A read or a write may name something that only rows or clients create.
		if err := draft.Check(ctx, statement); err != nil && Defines(statement) {
			return nil, err
		}
	}
	wanted := draft.Catalog()
	edits := s.host.Compare(wanted)
	r := &resumption{defined: map[sql.Statement]bool{}, marks: map[sql.Statement]*engine.Position{}}
	for _, edit := range edits {
		if edit.Wanted != nil {
			r.defined[edit.Wanted.Statement] = edit.Status == engine.Unchanged
		}
	}
	seen := map[[sha256.Size]byte]int{}
	for _, statement := range statements {
		if _, defines := r.defined[statement]; !defines {
			sum := sha256.Sum256([]byte(sql.Canonical(statement)))
			seen[sum]++
			name := fmt.Sprintf("statement %x %d", sum, seen[sum])
			r.marks[statement] = &engine.Position{Owner: changedBy(statement, wanted), Name: name, Value: "done"}
		}
	}
	s.resumption = r
	return edits, nil
}

// Reconcile is Resume for a start. It drops what the files have changed or removed, calls run to
// execute their statements, and then defines again what clients had built on that. Unless mayDrop, it refuses with
// a StateLoss rather than drop any state.
func (s *Session) Reconcile(ctx context.Context, statements []sql.Statement, mayDrop bool, run func() error) error {
	edits, err := s.Resume(ctx, statements)
	if err != nil {
		return err
	}
	lost := slices.DeleteFunc(slices.Clone(edits), func(e engine.Edit) bool { return !e.LosesState() })
	if len(lost) > 0 && !mayDrop {
		return StateLoss(lost)
	}
	if err := s.host.DropEdited(edits); err != nil {
		return err
	}
	for _, edit := range lost {
		s.notify(errorf(sql.Warning, "dropped the state of %s (%s)", edit, edit.Status))
	}
	if err := run(); err != nil {
		return err
	}
	client := New(s.host, Options{Notify: s.options.Notify, Files: Files{Root: s.options.Files.Root}})
	defer client.Close()
	for _, edit := range lost {
		if edit.Status != engine.Dependent || edit.Wanted != nil {
			continue
		}
		if err := client.Run(ctx, edit.Stored.Statement, nil); err != nil {
			s.notify(errorf(sql.Warning, "%s no longer fits, and is gone: %v; it was: %s", edit, err, edit.Stored.Text))
		}
	}
	return nil
}

// StateLoss is the error of a start that would have lost the state of these definitions.
type StateLoss []engine.Edit

func (lost StateLoss) Error() string {
	var text strings.Builder
	text.WriteString("the queries differ from the stored ones, and these would lose their state:")
	for _, edit := range lost {
		fmt.Fprintf(&text, "\n  %s (%s)", edit, edit.Status)
	}
	return text.String()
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
	case *sql.Merge:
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

// label adds the current statement's position to its entry, so that both are stored or neither is.
func (r *resumption) label(entry *engine.Entry) {
	if r != nil {
		_, defines := r.defined[r.current]
		entry.Position = r.marks[r.current]
		entry.FromFile = defines || entry.Position != nil
	}
}
