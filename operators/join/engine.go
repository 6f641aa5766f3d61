package join

import "github.com/freshet-sql/freshet/operators"

// Engine describes a join of any of the engines, so that a planner can change what they have in common.
type Engine interface {
	operators.Spec
	Common() Spec
	// WithCommon returns a copy of the join with another Spec.
	WithCommon(Spec) Engine
}

// Common returns the Spec itself, and so that of an engine that embeds it.
func (s Spec) Common() Spec { return s }

// WithCommon implements Engine.
func (a Asof) WithCommon(common Spec) Engine {
	a.Spec = common
	return a
}

// WithCommon implements Engine.
func (e Equi) WithCommon(common Spec) Engine {
	e.Spec = common
	return e
}

// WithCommon implements Engine.
func (l Lookup) WithCommon(common Spec) Engine {
	l.Spec = common
	return l
}

// WithCommon implements Engine.
func (s Semi) WithCommon(common Spec) Engine {
	s.Spec = common
	return s
}

// WithCommon implements Engine.
func (s Snapshot) WithCommon(common Spec) Engine {
	s.Spec = common
	return s
}

// WithCommon implements Engine.
func (t TableLookup) WithCommon(common Spec) Engine {
	t.Spec = common
	return t
}

// WithCommon implements Engine.
func (w Window) WithCommon(common Spec) Engine {
	w.Spec = common
	return w
}
