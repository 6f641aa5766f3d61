package engine

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/sql"
)

// EditStatus is what edited query files mean for a definition.
type EditStatus string

// The statuses. After the first three the definition starts without state, or not at all.
const (
	Unchanged EditStatus = "unchanged"
	OfClient  EditStatus = "made by a client"
	Added     EditStatus = "new"
	Changed   EditStatus = "changed"
	Removed   EditStatus = "removed"
	Dependent EditStatus = "uses one that is changed or removed"
)

// Edit pairs a definition of the engine with one of the query files. Either may be nil.
type Edit struct {
	Stored, Wanted *catalog.Definition
	Status         EditStatus
	fromFile       bool
}

// Drops reports whether the stored definition has to go.
func (e Edit) Drops() bool {
	return e.Status == Changed || e.Status == Removed || e.Status == Dependent
}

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
		edit := &edits[i]
		if edit.Status != Removed {
			continue
		}
		doomed = append(doomed, edit.Stored)
		if at := slices.IndexFunc(unmatched, func(d *catalog.Definition) bool { return replaces(d, edit.Stored) }); at >= 0 {
			edit.Status = Changed
			edit.Wanted = unmatched[at]
			unmatched = slices.Delete(unmatched, at, at+1)
		}
	}
	dependents := e.catalog.Dependents(doomed...)
	for i := range edits {
		if slices.Contains(dependents, edits[i].Stored) {
			edits[i].Status = Dependent
		}
	}
	for _, d := range unmatched {
		edits = append(edits, Edit{Wanted: d, Status: e.statusOfUnmatched(d)})
	}
	return edits
}

// statusOfUnmatched keeps a definition that is set aside from being made a second time.
func (e *Engine) statusOfUnmatched(wanted *catalog.Definition) EditStatus {
	for _, stored := range e.setAside {
		statement, err := sql.ParseOne(stored.text, stored.level)
		if err == nil && sql.Canonical(statement) == canonical(wanted) {
			return Unchanged
		}
	}
	return Added
}

// match pairs equal definitions, and returns the wanted ones that are left over.
func (e *Engine) match(wanted *catalog.Catalog) (edits []Edit, unmatched []*catalog.Definition) {
	byText := map[string][]*catalog.Definition{}
	for _, d := range wanted.Definitions() {
		text := canonical(d)
		byText[text] = append(byText[text], d)
	}
	matched := map[*catalog.Definition]bool{}
	for _, d := range e.catalog.Definitions() {
		edit := Edit{Stored: d, Status: OfClient, fromFile: e.facts[d].fromFile}
		text := canonical(d)
		if equal := byText[text]; len(equal) > 0 {
			edit.Status = Unchanged
			edit.Wanted = equal[0]
			matched[edit.Wanted] = true
			byText[text] = equal[1:]
		} else if edit.fromFile {
			edit.Status = Removed
		}
		if d.Text != "" {
			edits = append(edits, edit)
		}
	}
	unmatched = slices.DeleteFunc(slices.Clone(wanted.Definitions()), func(d *catalog.Definition) bool { return matched[d] })
	return edits, unmatched
}

func canonical(d *catalog.Definition) string {
	if d.Statement != nil {
		return sql.Canonical(d.Statement)
	}
	if statement, err := sql.ParseOne(d.Text, d.Level()); err == nil {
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
