package engine

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/sql"
)

// Observer follows a stream. The engine waits for its functions, and they must not call it.
type Observer struct {
	// Rows borrows each batch that the stream carries.
	Rows func(*column.Batch)
	// Partition, if set, borrows each batch that partition by sends on to the stream of a value.
	Partition func(value string, rows *column.Batch)
	// Dropped, if set, is told that the stream has been dropped, which ends the observation.
	Dropped func()
}

// Observe adds an observer to a stream, and returns the function that removes it.
func (e *Engine) Observe(stream string, observer Observer) (remove func(), err error) {
	r, err := e.relation(stream)
	if err != nil {
		return nil, err
	}
	if !r.IsStream() {
		return nil, sql.Errorf(sql.Pos{}, sql.WrongObjectType, "%s %q is not a stream, so it has no live rows", r.Kind, r.Name)
	}
	key := sql.Fold(r.Name)
	e.observers[key] = append(slices.Clip(e.observers[key]), &observer)
	e.tap(r)
	return func() {
		if i := slices.Index(e.observers[key], &observer); i >= 0 {
			e.observers[key] = slices.Delete(slices.Clone(e.observers[key]), i, i+1)
			e.tap(e.catalog.Relation(key))
		}
	}, nil
}

func (e *Engine) relation(name string) (*catalog.Relation, error) {
	return e.catalog.Resolve(sql.RelationName{Name: sql.Name{Text: name}})
}

func (e *Engine) tap(r *catalog.Relation) {
	observers := e.observers[sql.Fold(r.Name)]
	if len(observers) == 0 {
		e.graph.Tap(r.Node, nil)
		return
	}
	e.graph.Tap(r.Node, func(b *column.Batch) {
		for _, o := range observers {
			o.Rows(b)
		}
	})
}

// observePartition shows rows for the stream Out_value to the observers of Out.
func (e *Engine) observePartition(name string, rows *column.Batch) {
	for at := strings.LastIndexByte(name, '_'); at > 0; at = strings.LastIndexByte(name[:at], '_') {
		seen := false
		for _, o := range e.observers[sql.Fold(name[:at])] {
			if o.Partition != nil && slices.EqualFunc(e.catalog.Relation(name[:at]).Schema, rows.Cols, holds) {
				o.Partition(name[at+1:], rows)
				seen = true
			}
		}
		if seen {
			return
		}
	}
}

func holds(f column.Field, v column.Vector) bool { return f.Type == v.Type }

func (e *Engine) dismissObservers(r *catalog.Relation) {
	for _, o := range e.observers[sql.Fold(r.Name)] {
		if o.Dropped != nil {
			o.Dropped()
		}
	}
	delete(e.observers, sql.Fold(r.Name))
}
