package sqlplan

import (
	"github.com/freshet-sql/freshet/catalog"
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
	}
	return described
}

// readView binds the select of a plain view in its place. It sees none of the names around it.
func (p *planner) readView(view *Relation, ref *sql.TableRef) (source, error) {
	p.viewReads++
	if p.viewReads > maxViewReads {
		return source{}, sql.Errorf(ref.Pos, sql.ProgramLimitExceeded, "the statement reads views more than %d times", maxViewReads)
	}
	q, err := p.query(view.Query, nil)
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
	return aliased(query{q.node, outputs}, ref.Alias, ref.Table.Name)
}
