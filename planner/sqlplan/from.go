package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// from binds a from clause within outer. Its lateral parts see beside, which adds the items to their left.
func (p *planner) from(item sql.FromItem, outer, beside *namespace) (source, error) {
	switch item := item.(type) {
	case *sql.TableRef:
		return p.tableRef(item, outer)
	case *sql.DerivedTable:
		if item.Lateral {
			outer = beside
		}
		q, err := p.query(item.Query, outer)
		if err != nil {
			return source{}, err
		}
		return aliased(q, item.Alias, sql.Name{})
	case *sql.FunctionTable:
		if p.readsFiles(item.Call) {
			return p.fileTable(item)
		}
		return p.functionTable(item, beside)
	case *sql.Join:
		left, err := p.from(item.Left, outer, beside)
		if err != nil {
			return source{}, err
		}
		right, err := p.from(item.Right, outer, beside.inner(left))
		if err != nil {
			return source{}, err
		}
		return p.join(item, left, right, outer)
	}
	return source{query: query{node: oneRow()}}, nil
}

func sourceOf(q query, name sql.Name) source {
	return source{q, []*namedTable{{name: name, columns: q.outputs}}}
}

// aliased names a query and its columns. Without an alias it goes by name.
func aliased(q query, alias sql.TableAlias, name sql.Name) (source, error) {
	if alias.Name.Text != "" {
		name = alias.Name
	}
	columns, err := renamed(q.outputs, name, alias.Columns)
	return sourceOf(query{q.node, columns}, name), err
}

func (p *planner) tableRef(ref *sql.TableRef, outer *namespace) (source, error) {
	if common := outer.commonTable(ref.Table); common != nil {
		q, err := p.readCommon(common, ref.Pos)
		if err != nil {
			return source{}, err
		}
		return aliased(q, ref.Alias, ref.Table.Name)
	}
	r, err := p.env.Relation(ref.Table)
	if err != nil {
		return source{}, err
	}
	if r.Query != nil {
		return p.readView(r, ref)
	}
	outputs := p.newOutputs(r.Schema)
	scan := p.scan(r, idsOf(outputs))
	if alias := ref.Alias.Name.Text; alias != "" {
		for _, o := range outputs {
			p.columns[o.id].Name = alias + "." + o.name
		}
	}
	shown := len(outputs) - r.SystemColumns
	from, err := aliased(query{scan, p.seen(r, outputs[:shown:shown])}, ref.Alias, ref.Table.Name)
	from.tables[0].scan = scan
	from.tables[0].system = outputs[shown:]
	return from, err
}

func (p *planner) scan(r *Relation, ids []int) *relation.Scan {
	snapshot := slices.IndexFunc(p.reads, func(read *Relation) bool { return read.Name == r.Name })
	if snapshot < 0 {
		snapshot = len(p.reads)
		p.reads = append(p.reads, r)
	}
	rowID := p.newColumn("row_id()", column.Long)
	arrival := p.newColumn("eventTimestamp()", column.Long)
	return relation.New(&relation.Scan{Source: r, Snapshot: snapshot, IDs: ids, RowID: rowID, Arrival: arrival})
}
