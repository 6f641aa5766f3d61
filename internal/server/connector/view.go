package connector

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// asChanges returns a materialized view with the columns of its changes, which are what its sinks get.
func asChanges(view *catalog.Relation) *catalog.Relation {
	changes := *view
	changes.Schema = view.LiveSchema()
	return &changes
}

// declaredByView is Declared for a view. Its columns are unknown until it is planned,
// so a sink that names a wrong one shows as failed.
func (r *Rules) declaredByView(s *sql.CreateView, trusted bool) ([]*Spec, error) {
	if !s.Materialized {
		return nil, nil
	}
	view := &catalog.Relation{Name: s.Name.Text, Kind: catalog.MaterializedView, Annotations: s.Annotations, Schema: column.Schema{{Name: "diff"}}}
	specs, _ := r.specsOf(view, trusted)
	for _, spec := range specs {
		if spec.err != nil && spec.err.Code != sql.UndefinedColumn {
			return specs, spec.err
		}
	}
	return specs, nil
}

// Upsert is for a sink with a key. It reports whether the rows are the changes of a view, and then
// leaves diff out of their messages: the sink is to write or delete the value of each row's key.
func (s *Settings) Upsert() bool {
	s.upserts = s.Relation.Kind == catalog.MaterializedView
	return s.upserts
}

// Deletes reports, for a sink that upserts, whether a row has left the view.
func (r *Rows) Deletes(row int) bool { return r.batch.Cols[len(r.batch.Cols)-1].Words[row] < 0 }

// mappedColumns returns how many of the relation's columns a message has.
func (c *Spec) mappedColumns() int {
	if c.upserts {
		return len(c.Relation.Schema) - 1
	}
	return len(c.Relation.Schema)
}
