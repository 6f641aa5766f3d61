package revise

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/sql"
)

// The definitions of query files come from a catalog of their own, in which the files have been run.

// GivenName returns the name of a definition, unless it is only a number that it got by its place.
func GivenName(d *catalog.Definition) string {
	switch s := d.Statement.(type) {
	case *sql.StreamQuery:
		return bind.GivenName(s.Annotations)
	case *sql.Partition:
		return bind.GivenName(s.Annotations)
	}
	return d.Name
}

// Reserve keeps the name that a definition of the files gives itself from being given to another.
func (e *Editor) Reserve(wanted *catalog.Definition) { e.taken[sql.Fold(GivenName(wanted))] = true }

// Follow returns the edit that gives a definition the text that the files have for it. With a nil one it adds that.
func (e *Editor) Follow(old, wanted *catalog.Definition) (Edit, error) {
	statement, err := wanted.Syntax()
	if err != nil {
		return Edit{}, err
	}
	edit := e.Replace(old, statement)
	edit.Lineage.Unseen = wanted.Lineage.Unseen
	former := edit.Lineage.Former
	if former == nil {
		return edit, nil
	}
	// A column has been renamed if the files do that with alter, or if it has got another alias in a select list.
	schema := wanted.Relations[0].Schema
	isImplied := wanted.Statement == nil
	for col, f := range former[:min(len(former), len(schema))] {
		isReplaced := schema.Index(f.Name) < 0 && former.Index(schema[col].Name) < 0 && schema[col].Type == f.Type
		if isReplaced && (isImplied || wanted.Lineage.Former.Index(schema[col].Name) == col) {
			former[col].Name = schema[col].Name
		}
	}
	return edit, nil
}

// Refile returns the edit that plans an unchanged definition as the files do.
// It still does not see the columns that only clients have added.
func Refile(old, wanted *catalog.Definition, files *catalog.Catalog) Edit {
	statement, _ := old.Syntax() // it has been compared
	lineage := old.Lineage
	lineage.Filed = ""
	lineage.Unseen = slices.DeleteFunc(slices.Clone(lineage.Unseen), func(c catalog.ColumnName) bool {
		r := files.Relation(c.Relation)
		return r != nil && r.Schema.Index(c.Column) >= 0
	})
	lineage.Unseen = append(lineage.Unseen, wanted.Lineage.Unseen...)
	return Edit{Old: old, Statement: statement, Names: old.QueryNames(), Lineage: lineage}
}
