package state

import (
	"iter"
	"strconv"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Scope is where a container is declared: whose slots it is kept by, and how its id begins.
type Scope struct {
	set       *Set
	domain    *domain
	path      string
	version   int // less one
	component int // its index in the set
}

// domain is a range of slot numbers. Which of them are live is known in one of four ways:
// live lists them, they are the keys of a table, they are multiples of another domain's,
// or, if release is set, they are those that some container refers to.
type domain struct {
	id         string
	containers []*container // that are kept by its slots

	live iter.Seq[int32]

	base      *domain // of a multiple
	times     int32
	multiples []*domain

	release func(slot int32)
}

// Under returns the same slots, for containers whose ids go on with a name.
func (s Scope) Under(name string) Scope {
	s.path = s.idOf(name)
	return s
}

// Version returns the same scope for containers whose columns have changed their meaning.
// Versions begin at 1, and a stored piece of another version is refused.
func (s Scope) Version(version int) Scope {
	s.version = version - 1
	return s
}

// Times returns a scope that has n slots for each one of s: slot*n, slot*n+1 and so on.
func (s Scope) Times(n int) Scope {
	multiple := &domain{id: s.domain.id + "*" + strconv.Itoa(n), base: s.domain, times: int32(n)}
	s.domain.multiples = append(s.domain.multiples, multiple)
	s.domain = multiple
	return s
}

// Single returns the scope with one slot, for ids that begin like those of s.
func (s Scope) Single() Scope {
	s.domain = s.set.single
	return s
}

// Clear frees all that is kept by a slot: its values, its keys with all of theirs, and the items
// that its lists own. What the operator has derived from them is left to the operator.
func (s Scope) Clear(slot int32) { s.domain.clear(slot) }

func (d *domain) clear(slot int32) {
	for _, c := range d.containers {
		c.contents.clear(slot)
	}
	for _, multiple := range d.multiples {
		for i := range multiple.times {
			multiple.clear(slot*multiple.times + i)
		}
	}
}

// Derived counts the memory of something that is not stored, such as an index that AfterLoad builds.
func (s Scope) Derived(d Sized) { s.set.derived = append(s.set.derived, d) }

// BeforeSave has settle called before the state is read for saving.
func (s Scope) BeforeSave(settle func()) { s.set.beforeSave = append(s.set.beforeSave, settle) }

// AfterLoad has rebuild called once every container is loaded, after those that were given earlier.
func (s Scope) AfterLoad(rebuild func()) { s.set.afterLoad = append(s.set.afterLoad, rebuild) }

func (s Scope) idOf(name string) string {
	if s.path == "" {
		return name
	}
	return s.path + "/" + name
}

// newContainer begins a declaration. The caller adds its columns and gives it to the set.
func (s Scope) newContainer(name string, kind Kind, c contents) *container {
	return &container{Header: Header{ID: s.idOf(name), Kind: kind, Version: s.version + 1}, owner: s.domain, contents: c, component: s.component}
}

// scopeOf returns the scope whose slots are the rows of a container.
func (s Scope) scopeOf(c *container) Scope {
	return Scope{set: s.set, domain: c.defines, path: c.ID, component: s.component}
}

func (c *container) addColumn(name string, t column.Type) {
	c.Columns = append(c.Columns, Column{Name: name, Type: t})
	c.targets = append(c.targets, nil)
}

func (c *container) addReference(name string, target *domain) {
	c.Columns = append(c.Columns, Column{Name: name, Type: column.Int, Refers: target.id})
	c.targets = append(c.targets, target)
}

// addSchema adds the columns of rows. Those that share a name are told apart by a number.
func (c *container) addSchema(schema column.Schema) {
	var names Names
	for _, field := range schema {
		c.addColumn(names.Unique(field.Name), field.Type)
	}
}

// Names tells apart things that mean the same, such as an aggregate that a query has twice.
type Names struct{ uses map[string]int }

// Unique returns a name as it is the first time, and then with " #2", " #3" and so on.
func (n *Names) Unique(name string) string {
	if n.uses == nil {
		n.uses = map[string]int{}
	}
	n.uses[name]++
	if n.uses[name] == 1 {
		return name
	}
	return name + " #" + strconv.Itoa(n.uses[name])
}
