// Package scope finds the columns that a name or a star means, for streaming queries and for SQL.
//
// It only says which columns match. Whether none or several are an error, and in what
// words, is for each dialect to say.
//
// This package is part of the engine. Programs use the root package, freshet.
package scope

import (
	"slices"

	"github.com/freshet-sql/freshet/sql"
)

// Visibility says in which ways a column can be named. With the zero value, its bare name and * mean it.
type Visibility struct {
	Qualifiers []string // any of them may precede its name
	Hidden     bool     // a star leaves it out
	Shadowed   bool     // it is meant only after a qualifier
}

// Under reports whether a qualifier may precede the column's name.
func (v Visibility) Under(qualifier sql.Name) bool {
	return slices.ContainsFunc(v.Qualifiers, qualifier.Is)
}

// reachedBy is Under for a qualifier that may be empty.
func (v Visibility) reachedBy(qualifier sql.Name) bool {
	return qualifier.Text == "" && !v.Shadowed || v.Under(qualifier)
}

// Visible returns v, for a Column that embeds it.
func (v Visibility) Visible() Visibility { return v }

// Column is a dialect's own description of a column, which embeds a Visibility.
type Column interface {
	ColumnName() string
	Visible() Visibility
}

// Find returns the places of the columns that a name may mean. Its qualifier may be empty.
func Find[C Column](columns []C, qualifier, name sql.Name) []int {
	var found []int
	for i, c := range columns {
		if name.Is(c.ColumnName()) && c.Visible().reachedBy(qualifier) {
			found = append(found, i)
		}
	}
	return found
}

// Star returns the places of the columns that * stands for. Its qualifier may be empty.
func Star[C Column](columns []C, qualifier sql.Name) []int {
	var found []int
	for i, c := range columns {
		if v := c.Visible(); !v.Hidden && v.reachedBy(qualifier) {
			found = append(found, i)
		}
	}
	return found
}
