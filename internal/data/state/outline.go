package state

import (
	"cmp"
	"slices"
	"strings"
)

// Component is some containers that are kept or lost together when a query is altered, such as those
// of one aggregate. All that an operator declares outside any other is its core, whose ID is empty.
type Component struct {
	ID     string // the path under which its containers are declared
	Name   string
	Parent string // the ID of the component that it is lost with
	// IsResult says that it only serves one column of the output, and may go with that column.
	IsResult bool
	// Meaning is what else has to stay the same for the state to be valid. An empty one fits any.
	Meaning string
	// Variant tells apart components whose names differ only in their numbers, as a window's size does.
	Variant string
	Headers []Header
}

// Outline describes an operator's state without any of its contents. A component comes after its parent.
type Outline []Component

// Component is Under for containers that the rest of the operator can do without.
func (s Scope) Component(name string) Scope { return s.enter(Component{Name: name}) }

// Result is Component for the state of one column of the output.
func (s Scope) Result(name string) Scope { return s.enter(Component{Name: name, IsResult: true}) }

func (s Scope) enter(c Component) Scope {
	s = s.Under(c.Name)
	c.ID = s.path
	c.Parent = s.set.components[s.component].ID
	s.component = slices.IndexFunc(s.set.components, func(known Component) bool { return known.ID == c.ID })
	if s.component < 0 {
		s.component = len(s.set.components)
		s.set.components = append(s.set.components, c)
	}
	return s
}

// Means adds to the Meaning of the scope's component.
func (s Scope) Means(meaning string) { s.set.components[s.component].Meaning += meaning + ";" }

// Varies sets the Variant of the scope's component.
func (s Scope) Varies(variant string) { s.set.components[s.component].Variant = variant }

// Outline describes what has been declared.
func (s *Set) Outline() Outline {
	outline := slices.Clone(s.components)
	for _, c := range s.containers {
		outline[c.component].Headers = append(outline[c.component].Headers, c.Header)
	}
	return outline
}

// Find returns the component with an ID, or nil.
func (o Outline) Find(id string) *Component {
	if i := slices.IndexFunc(o, func(c Component) bool { return c.ID == id }); i >= 0 {
		return &o[i]
	}
	return nil
}

// IsEmpty reports whether the operator has declared nothing.
func (o Outline) IsEmpty() bool {
	return !slices.ContainsFunc(o, func(c Component) bool { return len(c.Headers) > 0 })
}

// HoldsRows reports whether the component has rows of the input in it.
func (c *Component) HoldsRows() bool {
	return slices.ContainsFunc(c.Headers, func(h Header) bool { return h.Kind == KindRows || h.Kind == KindChunks })
}

func (c *Component) header(id string) (Header, bool) {
	if i := slices.IndexFunc(c.Headers, func(h Header) bool { return h.ID == id }); i >= 0 {
		return c.Headers[i], true
	}
	return Header{}, false
}

// Fit says whether one component can take the state of another, and how their rows differ.
type Fit struct {
	OK      bool
	Lacking []string // columns that the old rows do not have, and that no formula makes
	Dropped []string // columns that the new rows do not have
}

// FitFrom compares a component with the one that had its ID. Rows may gain and lose columns.
// Only a result must have the very same containers.
func (c *Component) FitFrom(old *Component, formulas map[string]Formula) Fit {
	fit := Fit{OK: old.Meaning == "" || old.Meaning == c.Meaning}
	for _, wanted := range c.Headers {
		had, found := old.header(wanted.ID)
		switch {
		case !found:
			fit.OK = fit.OK && !c.IsResult
		case had.Kind != wanted.Kind || had.Version != wanted.Version:
			fit.OK = false
		case wanted.hasSchema():
			for _, name := range wanted.columnsBeyond(had) {
				if _, isComputable := had.inputsOf(formulas[name]); !isComputable {
					fit.Lacking = append(fit.Lacking, name)
				}
			}
			fit.Dropped = append(fit.Dropped, had.columnsBeyond(wanted)...)
		case len(wanted.columnsBeyond(had))+len(had.columnsBeyond(wanted)) > 0:
			fit.OK = false
		}
	}
	for _, had := range old.Headers {
		if _, found := c.header(had.ID); !found && (c.IsResult || had.Kind == KindRows) {
			fit.OK = false
		}
	}
	return fit
}

// hasSchema reports whether the columns are those of a query's rows, and not those of a Go type.
func (h Header) hasSchema() bool {
	return h.Kind == KindRows || h.Kind == KindCells || h.Kind == KindChunks
}

func (h Header) indexOf(wanted Column) int {
	return slices.IndexFunc(h.Columns, func(c Column) bool {
		return strings.EqualFold(c.Name, wanted.Name) && c.Type == wanted.Type && c.Refers == wanted.Refers
	})
}

func (h Header) columnsBeyond(other Header) (names []string) {
	for _, c := range h.Columns {
		if other.indexOf(c) < 0 {
			names = append(names, c.Name)
		}
	}
	return names
}

// Renaming gives old state the names that it has after an alter. The zero Renaming changes none.
type Renaming struct {
	Paths   map[string]string // of containers, or of the components that they are under
	Columns map[string]string // of rows
}

func (r Renaming) path(id string) string {
	for from, to := range r.Paths { // no two of them begin one id
		if rest, found := strings.CutPrefix(id, from); found && (rest == "" || rest[0] == '/' || rest[0] == '*') {
			return to + rest
		}
	}
	return id
}

func (r Renaming) header(h Header) Header {
	h.ID = r.path(h.ID)
	h.Columns = slices.Clone(h.Columns)
	for i, c := range h.Columns {
		h.Columns[i].Refers = r.path(c.Refers)
		if h.hasSchema() {
			h.Columns[i].Name = cmp.Or(r.Columns[c.Name], c.Name)
		}
	}
	return h
}

// Renamed returns the outline under its new names.
func (o Outline) Renamed(r Renaming) Outline {
	renamed := slices.Clone(o)
	for i := range renamed {
		c := &renamed[i]
		c.ID = r.path(c.ID)
		c.Parent = r.path(c.Parent)
		c.Headers = slices.Clone(c.Headers)
		for j, h := range c.Headers {
			c.Headers[j] = r.header(h)
		}
	}
	return renamed
}

// Renumbering pairs the components whose names differ only in their numbers, which shift when one
// is added or removed: first those of equal variants, and then the others in order.
func (o Outline) Renumbering(next Outline) map[string]string {
	paths := map[string]string{}
	taken := map[string]bool{}
	pair := func(matches func(old, successor Component) bool) {
		for _, old := range o {
			for _, successor := range next {
				isFree := old.Variant != "" && paths[old.ID] == "" && !taken[successor.ID]
				if isFree && withoutNumber(old.ID) == withoutNumber(successor.ID) && matches(old, successor) {
					paths[old.ID] = successor.ID
					taken[successor.ID] = true
				}
			}
		}
	}
	pair(func(old, successor Component) bool { return old.Variant == successor.Variant })
	pair(func(_, _ Component) bool { return true })
	for _, old := range o {
		if old.Variant != "" && paths[old.ID] == "" {
			paths[old.ID] = old.ID + " (gone)" // since another may now have its number
		}
	}
	return paths
}

func withoutNumber(id string) string {
	if at := strings.LastIndex(id, " #"); at >= 0 && strings.Trim(id[at+2:], "0123456789") == "" {
		return id[:at]
	}
	return id
}
