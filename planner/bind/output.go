package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// wantedKinds returns the kinds of row that a query puts out.
func wantedKinds(q *sql.StreamQuery) row.Kinds {
	if q.Output == nil {
		return row.CurrentRows
	}
	return kindsOf(q.Output.Events)
}

func kindsOf(events sql.Events) row.Kinds {
	switch events {
	case sql.CurrentEvents:
		return row.CurrentRows
	case sql.ExpiredEvents:
		return row.ExpiredRows
	}
	return row.AllRows
}

// bindOutput sends the selected rows where the query says.
func bindOutput(b *queryBinder, r rows, q *sql.StreamQuery) error {
	switch {
	case len(r.fields) > maxColumns:
		return tooManyColumns(q.Position())
	case q.Output == nil && b.plan.Once:
		b.plan.Result = r.node
		return nil
	case q.Output == nil:
		return nil
	case q.Output.Action != sql.InsertAction:
		return bindTableChange(b, r, q.Output)
	}
	target, err := findTarget(b, r, q.Output.Target)
	if err != nil {
		return err
	}
	r, err = fitTarget(b, r, target, q.Output.Target.Name.Pos)
	if err != nil {
		return err
	}
	if q.Output.PartitionBy != nil {
		r, err = bindPartitionBy(b, r, target, q.Output.PartitionBy)
		if err != nil {
			return err
		}
	}
	insert := row.Insert{KeepPartition: q.Output.Target.Inner}
	node := &plan.Node{Name: "insert", Detail: "into " + target.Name, Op: insert, Target: target, Keyable: keyableColumns(q, r)}
	if target.Kind == catalog.Table {
		node = &plan.Node{Name: node.Name, Detail: node.Detail, Op: table.Insert{Table: target.Node}, Writes: target}
	}
	if target.Kind == catalog.Table && !b.plan.Once && !b.isDeletedFrom(target) {
		node.Unbounded = "table " + target.Name + " keeps every row; a query that deletes from it, defined first, would bound it"
	}
	b.add(node, r)
	noteTarget(b, target)
	return nil
}

// keyableColumns lists the selected columns that may carry a shard key into the target: all if the query
// begins with the * of one stream, and otherwise those selected by name before any * or list of names.
// Stored shards rely on this rule, so it cannot be widened.
func keyableColumns(q *sql.StreamQuery, selected rows) []int {
	if _, isOneStream := q.Input.(*sql.StreamInput); isOneStream && (q.Items == nil || isStar(q.Items[0])) {
		return column.Sequence(len(selected.fields))
	}
	var columns []int
	for i, item := range q.Items {
		if isStar(item) || hasAliases(item) {
			break
		}
		if _, isName := item.Expr.(*sql.Column); isName {
			columns = append(columns, i)
		}
	}
	return columns
}

// isDeletedFrom reports whether any query so far takes rows out of a table.
func (b *statementBinder) isDeletedFrom(t *catalog.Relation) bool {
	deletesHere := func(n *plan.Node) bool { return n.Name == deleteNode && n.Writes == t }
	deletes := func(d *catalog.Definition) bool {
		return slices.Contains(d.Targets, t) && slices.ContainsFunc(d.Nodes, func(n *operators.Node) bool {
			return n.Name == deleteNode && slices.Contains(n.Writes, t.Node)
		})
	}
	return slices.ContainsFunc(b.plan.Nodes, deletesHere) || slices.ContainsFunc(b.catalog.Definitions(), deletes)
}

// noteTarget notes that the query's rows end in a relation.
func noteTarget(b *queryBinder, target *catalog.Relation) {
	b.entry.Target = target.Name
	b.def.Targets = append(b.def.Targets, target)
}

// findTarget finds what a query inserts into, and defines it as a stream if it is new.
func findTarget(b *queryBinder, r rows, name sql.RelationName) (*catalog.Relation, error) {
	seen := map[string]bool{}
	for _, f := range r.fields {
		if seen[sql.Fold(f.Name)] {
			return nil, sql.Errorf(name.Name.Pos, sql.DuplicateColumn, "the column %q is repeated in the rows for %s", f.Name, name).
				WithHint("give one of them another name with \"as\"")
		}
		seen[sql.Fold(f.Name)] = true
	}
	switch {
	case name.Inner:
		defineInnerStream(b, name, Storable(r.schema()))
	case !b.plan.Once && catalog.NameOf(name) == name.Name.Text && b.catalog.Relation(name.Name.Text) == nil:
		implied := ImpliedStream(name.Name.Text, Storable(r.schema()))
		b.implied = append(b.implied, implied)
		b.catalog = b.catalog.Naming(implied)
	}
	target, err := b.relation(name)
	if err != nil {
		return nil, err
	}
	return target, CheckWritable(target, name.Name.Pos)
}

// CheckWritable refuses a relation that rows cannot be inserted into.
func CheckWritable(r *catalog.Relation, pos sql.Pos) error {
	switch {
	case r.IsBuiltIn():
		return sql.Errorf(pos, sql.InsufficientPrivilege, "%s is written only by the engine", r.Name)
	case r.IsStream() || r.Kind == catalog.Table || r.Kind == catalog.Window:
		return nil
	}
	return sql.Errorf(pos, sql.WrongObjectType, "cannot insert into %s %q", r.Kind, r.Name).WithHint("insert into the stream that feeds it")
}

// Storable gives a column of bare nulls a type.
func Storable(schema column.Schema) column.Schema {
	schema = slices.Clone(schema)
	for i, f := range schema {
		if f.Type == column.Unknown {
			schema[i].Type = column.String
		}
	}
	return schema
}

// fitTarget checks that rows have the number and types of a target's columns.
func fitTarget(b *queryBinder, r rows, target *catalog.Relation, pos sql.Pos) (rows, error) {
	mismatch := sql.Errorf(pos, sql.DatatypeMismatch, "%s %s has the columns %s, but the query gives %s",
		target.Kind, target.Name, target.Schema, r.schema())
	seen := target.Schema.Pick(b.def.Lineage.Seen(target))
	if len(r.fields) != len(seen) {
		return rows{}, b.misfit(mismatch, target, r)
	}
	values, fields := make([]*scalar.Expr, len(r.fields)), slices.Clone(r.fields)
	for i, want := range seen {
		values[i] = r.column(i)
		switch given := r.fields[i].Type; {
		case given == want.Type:
		case given.IsArray() && want.Type == column.Object && pos.Level() >= sql.Level2: // as Siddhi declares a set
			converted, err := b.binder(r).Apply(pos, "to_json", values[i])
			if err != nil {
				return rows{}, err
			}
			values[i] = converted
			fields[i].Type = want.Type
		case given == column.Unknown, scalar.Refines(given, want.Type):
			var err error
			values[i], err = b.binder(r).Assign(values[i], want.Type)
			if err != nil {
				return rows{}, err
			}
			fields[i].Type = want.Type
		default:
			mismatch.WithHint("convert(%s, '%s') would fit column %s", r.fields[i].Name, want.Type, want.Name)
			return rows{}, b.misfit(mismatch, target, r)
		}
	}
	values, fields, err := withUnseen(b, target, values, fields)
	if err != nil {
		return rows{}, err
	}
	return b.project(r, values, fields), nil
}

// bindPartitionBy passes the rows on, and also sends each to the stream of its value.
func bindPartitionBy(b *queryBinder, r rows, target *catalog.Relation, by sql.Expr) (rows, error) {
	if !target.IsStream() || b.syntax.Output.Target.Inner {
		return rows{}, sql.Errorf(by.Position(), sql.WrongObjectType,
			"partition by adds streams beside an ordinary stream, which %s is not", target.Name)
	}
	named := rows{fields: fieldsAs(target, sql.Name{})}
	value, err := b.binder(r).Bind(by)
	if err != nil { // The columns also go by the target's names.
		value, _ = b.binder(named).Bind(by)
		if value == nil {
			return rows{}, err
		}
	}
	def := let.Divide{Target: target.Name, Schema: target.Schema, By: value}
	return b.add(&plan.Node{Name: "partition by", Detail: sql.Format(by), Op: def}, r), nil
}
