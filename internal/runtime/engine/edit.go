package engine

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/sql"
)

// Fate is what edited query files mean for a definition.
type Fate string

// The fates. After the first three the definition starts without state, or not at all.
const (
	Unchanged Fate = "unchanged"
	OfClient  Fate = "made by a client"
	Added     Fate = "new"
	Changed   Fate = "changed"
	Removed   Fate = "removed"
	Dependent Fate = "uses one that is changed or removed"
)

// Edit pairs a definition of the engine with one of the query files. Either may be nil.
type Edit struct {
	Stored, Wanted *catalog.Definition
	Fate           Fate
	fromFile       bool
}

// Drops reports whether the stored definition has to go.
func (e Edit) Drops() bool { return e.Fate == Changed || e.Fate == Removed || e.Fate == Dependent }

// LosesState reports whether anything is lost with it that the files cannot bring back.
func (e Edit) LosesState() bool { return e.Drops() && (len(e.Stored.Nodes) > 0 || !e.fromFile) }

func (e Edit) String() string {
	d := cmp.Or(e.Stored, e.Wanted)
	return string(d.Kind) + " " + d.Name
}

// Compare holds the engine's definitions against those that query files give. Two are
// the same if their texts are, but for spacing, comments and the letter case of names.
func (e *Engine) Compare(wanted *catalog.Catalog) []Edit {
	edits, unmatched := e.match(wanted)
	var doomed []*catalog.Definition
	for i := range edits {
		if edit := &edits[i]; edit.Fate == Removed {
			doomed = append(doomed, edit.Stored)
			if at := slices.IndexFunc(unmatched, func(d *catalog.Definition) bool { return replaces(d, edit.Stored) }); at >= 0 {
				edit.Fate, edit.Wanted, unmatched = Changed, unmatched[at], slices.Delete(unmatched, at, at+1)
			}
		}
	}
	dependents := e.catalog.Dependents(doomed...)
	for i := range edits {
		if slices.Contains(dependents, edits[i].Stored) {
			edits[i].Fate = Dependent
		}
	}
	for _, d := range unmatched {
		edits = append(edits, Edit{Wanted: d, Fate: Added})
	}
	return edits
}

// match pairs equal definitions, and returns the wanted ones that are left over.
func (e *Engine) match(wanted *catalog.Catalog) (edits []Edit, unmatched []*catalog.Definition) {
	byText, matched := map[string][]*catalog.Definition{}, map[*catalog.Definition]bool{}
	for _, d := range wanted.Definitions() {
		text := canonical(d)
		byText[text] = append(byText[text], d)
	}
	for _, d := range e.catalog.Definitions() {
		edit, text := Edit{Stored: d, Fate: OfClient, fromFile: e.facts[d].fromFile}, canonical(d)
		if equal := byText[text]; len(equal) > 0 {
			edit.Fate, edit.Wanted, byText[text], matched[equal[0]] = Unchanged, equal[0], equal[1:], true
		} else if edit.fromFile {
			edit.Fate = Removed
		}
		if d.Text != "" {
			edits = append(edits, edit)
		}
	}
	return edits, slices.DeleteFunc(slices.Clone(wanted.Definitions()), func(d *catalog.Definition) bool { return matched[d] })
}

func canonical(d *catalog.Definition) string {
	if d.Statement != nil {
		return sql.Canonical(d.Statement)
	}
	if statement, err := parseStored(d.Text); err == nil {
		return sql.Canonical(statement)
	}
	return d.Name // it is built in
}

// replaces guesses whether one definition is an edit of another. Only a word in a message depends on it.
func replaces(wanted, stored *catalog.Definition) bool {
	sameTarget := func(a, b *catalog.Relation) bool { return sql.Fold(a.Name) == sql.Fold(b.Name) }
	return wanted.Kind == stored.Kind && (sql.Fold(wanted.Name) == sql.Fold(stored.Name) ||
		len(stored.Targets) > 0 && slices.EqualFunc(wanted.Targets, stored.Targets, sameTarget))
}

// definitionID tells a definition from all that there are or have been.
type definitionID struct {
	born int64
	kind catalog.Kind
	name string
}

func (e *Engine) idOf(d *catalog.Definition) definitionID {
	return definitionID{e.facts[d].born, d.Kind, d.Name}
}

// Dropping returns the entry that drops the definitions that have to go, if there are any.
func (e *Engine) Dropping(edits []Edit) (entry Entry, needed bool) {
	for _, edit := range edits {
		if edit.Drops() {
			entry.retired = append(entry.retired, e.idOf(edit.Stored))
		}
	}
	return entry, entry.retired != nil
}

func (e *Engine) retire(ids []definitionID) {
	doomed := slices.DeleteFunc(slices.Clone(e.catalog.Definitions()), func(d *catalog.Definition) bool {
		return !slices.Contains(ids, e.idOf(d))
	})
	e.remove(append(doomed, e.catalog.Dependents(doomed...)...))
}
