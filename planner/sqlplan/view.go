package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/planner/rules/sqlrules"
	"github.com/freshet-sql/freshet/sql"
)

// maxViewReads bounds the plain views that a statement reads, also through others, as each can double its size.
const maxViewReads = 1000

// RelationOf describes a relation of the catalog.
func RelationOf(r *catalog.Relation) *Relation {
	described := &Relation{
		Name: r.Name, Schema: r.Schema, Key: r.PrimaryKey, Unique: r.Unique, Indexes: r.Indexes,
		Defaults: r.Defaults, Serials: r.Serials, Appends: r.Kind == catalog.Stream,
	}
	if r.Kind == catalog.View {
		described.Query = r.Definition.Statement.(*sql.CreateView).Query
		described.Unseen = r.Definition.Lineage.Unseen
	}
	return described
}

// readView binds the select of a plain view in its place. It sees none of the names around it.
func (p *planner) readView(view *Relation, ref *sql.TableRef) (source, error) {
	p.viewReads++
	if p.viewReads > maxViewReads {
		return source{}, sql.Errorf(ref.Pos, sql.ProgramLimitExceeded, "the statement reads views more than %d times", maxViewReads)
	}
	unseen := p.env.Unseen
	p.env.Unseen = view.Unseen
	q, err := p.query(view.Query, nil)
	p.env.Unseen = unseen
	if err == nil {
		q, err = p.typed(q)
	}
	if err != nil {
		return source{}, err
	}
	outputs := make([]output, len(view.Schema))
	for i, field := range view.Schema {
		outputs[i] = output{name: field.Name, id: q.outputs[i].id}
	}
	return aliased(query{q.node, p.seen(view, outputs)}, ref.Alias, ref.Table.Name)
}

// seen leaves out the columns that were added to a relation after the view at hand was written.
func (p *planner) seen(r *Relation, outputs []output) []output {
	if len(p.env.Unseen) == 0 {
		return outputs
	}
	return slices.DeleteFunc(slices.Clone(outputs), func(o output) bool {
		return slices.Contains(p.env.Unseen, catalog.ColumnName{Relation: sql.Fold(r.Name), Column: sql.Fold(o.name)})
	})
}

// OnlyKey returns the values of the first index of the one relation that the plan reads, if it needs no other rows.
func (p *Plan) OnlyKey() []column.Value {
	if len(p.Reads) != 1 {
		return nil
	}
	return sqlrules.OnlyLookup(p.rewritten(Input{})).Equal
}
