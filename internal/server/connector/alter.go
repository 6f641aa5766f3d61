package connector

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// When a stream or table is altered, each connector whose position has the same name as before goes on:
// untouched if its annotation and the columns are the same, and otherwise after it has connected anew.

// connectors are those of one stream or table.
type connectors struct {
	inlets  []*Inlet
	outlets []*outlet
}

// of returns the connectors that a relation has. The caller holds the lock.
func (s *Set) of(relation string) connectors {
	isOther := func(l *link) bool { return l.dropped || sql.Fold(l.stream) != sql.Fold(relation) }
	return connectors{
		inlets:  slices.DeleteFunc(slices.Clone(s.inlets), func(in *Inlet) bool { return isOther(&in.link) }),
		outlets: slices.DeleteFunc(slices.Clone(s.outlets), func(o *outlet) bool { return isOther(&o.link) }),
	}
}

// adopt returns the connectors that a relation is to have: those of its new text, with each that it had before in the
// place of its successor. It also returns those that have no successor. The caller holds the lock.
func (s *Set) adopt(before, wanted connectors) (now, left connectors) {
	now.inlets, left.inlets = succeed(&s.inlets, before.inlets, wanted.inlets, func(in *Inlet) *link { return &in.link })
	now.outlets, left.outlets = succeed(&s.outlets, before.outlets, wanted.outlets, func(o *outlet) *link { return &o.link })
	return now, left
}

func succeed[T any](all *[]T, before, wanted []T, linkOf func(T) *link) (now, left []T) {
	for _, next := range wanted {
		at := slices.IndexFunc(before, func(old T) bool { return linkOf(old).name == linkOf(next).name })
		if at < 0 {
			*all = append(*all, next)
			now = append(now, next)
			continue
		}
		linkOf(before[at]).respecify(linkOf(next).Spec)
		now = append(now, before[at])
		before = slices.Delete(before, at, at+1)
	}
	return now, before
}

// respecify has the link go on under another Spec, once its goroutine has ended. So a source
// commits nothing more under the old one after the new one has read its position.
func (l *link) respecify(next *Spec) {
	latest := l.latestSpec()
	if next.text == latest.text && slices.Equal(next.Relation.Schema, latest.Relation.Schema) && idleOf(next) == idleOf(latest) {
		return
	}
	l.next = next
	l.halt()
	if l.cancel == nil {
		l.takeNextSpec()
	}
}

// idleOf returns the idle time of a connector's @watermark, or -1 without one.
func idleOf(spec *Spec) int64 {
	if spec.Relation.Watermark == nil {
		return -1
	}
	return spec.Relation.Watermark.Idle
}

// latestSpec needs the lock.
func (l *link) latestSpec() *Spec {
	if l.next != nil {
		return l.next
	}
	return l.Spec
}

func (l *link) takeNextSpec() {
	l.Spec = l.next
	l.next = nil
	l.status.Address = l.address
	l.status.Error = ""
	l.enter(Idle)
}

// rowsOf returns a queued batch in the columns that the sink now has. Those that it lacks are null.
func (o *outlet) rowsOf(q queued) (*column.Batch, error) {
	rows, err := q.load()
	schema := o.Relation.Schema
	if err != nil || slices.Equal(q.schema, schema) {
		return rows, err
	}
	fitted := column.NewBatch(schema)
	for col, f := range schema {
		from := q.schema.Index(f.Name)
		if from < 0 && len(q.schema) == len(schema) && schema.Index(q.schema[col].Name) < 0 { // it has been renamed
			from = col
		}
		if from >= 0 && q.schema[from].Type == f.Type {
			fitted.Cols[col] = rows.Cols[from]
		} else {
			fitted.Cols[col].Repeat(column.NullOf(f.Type), rows.Len())
		}
	}
	return fitted, nil
}
