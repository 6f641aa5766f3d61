package let

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// cells is the state of a function that keeps one value for each window, or none yet.
// A window without one has a zero in values, so that nulls there come only from the rows.
type cells struct {
	values state.Cells
	isSet  state.Values[bool]
}

// keepCells makes cells the state of a node, with the type of its result or another.
func (o *operator) keepCells(n *node, c *cells, t column.Type) state.Scope {
	scope := o.keep(n, c)
	c.values.Declare(scope, "value", column.Schema{{Name: "value", Type: t}})
	c.isSet.Declare(scope, "is set")
	slots := o.assigners[n.grouping].slots
	scope.BeforeSave(func() { c.grow(slots.Cap()) }) // cells past the end would be saved as nulls
	return scope
}

func (c *cells) vector() *column.Vector { return &c.values.Cols[0] }

func (c *cells) has(window int32) bool { return int(window) < len(c.isSet) && c.isSet[window] }

// get returns a window's value, or null if it has none.
func (c *cells) get(window int32) column.Value {
	if !c.has(window) {
		return column.NullOf(c.vector().Type)
	}
	return c.vector().Value(int(window))
}

func (c *cells) put(window int32, value column.Value) {
	if int(window) >= c.vector().Len() {
		c.grow(int(window) + 1)
	}
	c.vector().Set(int(window), value)
	*c.isSet.At(window) = true
}

func (c *cells) grow(windows int) {
	c.vector().Repeat(column.Value{}, max(windows-c.vector().Len(), 0))
}

func (c *cells) reset(window int32) {
	if int(window) < len(c.isSet) {
		c.vector().Set(int(window), column.Value{})
		c.isSet[window] = false
	}
}

// lists is the state of a function that keeps some values for each window.
type lists struct{ of state.Rings[column.Value] }

// keepLists makes lists of values of a type the state of a node.
func (o *operator) keepLists(n *node, l *lists, t column.Type) {
	scope := o.keep(n, l)
	l.of.Declare(scope, "values", state.OfType("value", t))
}

// reset keeps the memory of a short list for the next window.
func (l *lists) reset(window int32) {
	if values := l.of.At(window); values.Len() > column.BatchRows {
		*values = column.Ring[column.Value]{}
	} else {
		values.Clear()
	}
}
