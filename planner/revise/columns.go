package revise

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/sql"
)

// DroppedPrefix begins the name that a dropped column has in Lineage.Former, so that no new column gets its values.
const DroppedPrefix = "\x00dropped "

// columnEditor changes a copy of the statement that defines a stream or a table.
type columnEditor struct {
	relation    *catalog.Relation
	statement   sql.Statement
	columns     *[]sql.ColumnDef // of the statement
	annotations *sql.Annotations // of the statement
	constraints []sql.Constraint // of a table
	former      column.Schema    // as in catalog.Lineage
}

func newColumnEditor(r *catalog.Relation) (*columnEditor, error) {
	statement, err := sql.ParseOne(r.Definition.Text, r.Definition.Level())
	if err != nil {
		return nil, err
	}
	c := &columnEditor{relation: r, statement: statement, former: slices.Clone(r.Schema)}
	switch s := statement.(type) {
	case *sql.DefineStream:
		c.columns = &s.Columns
		c.annotations = &s.Annotations
	case *sql.DefineTable:
		c.constraints = s.Constraints
		c.columns = &s.Columns
		c.annotations = &s.Annotations
	}
	if r.Definition.Level() < sql.Level2 {
		c.keepBasicTypes()
	}
	return c, nil
}

// keepBasicTypes respells the types that would be others at the level that the altered text is read at.
func (c *columnEditor) keepBasicTypes() {
	for i := range *c.columns {
		if name := &(*c.columns)[i].Type; name.IsRefined() {
			name.Name = c.relation.Schema[i].Type.Elem().String()
			name.Modifiers = nil
		}
	}
}

// hasOwnColumns reports whether a relation is one whose columns are written in its definition, and can be changed.
func hasOwnColumns(r *catalog.Relation) bool {
	return (r.Kind == catalog.Stream || r.Kind == catalog.Table) && r.Definition.Kind == r.Kind &&
		!r.IsBuiltIn() && r.Definition.Relations[0] == r
}

func (c *columnEditor) edit(e *Editor, old *catalog.Definition) (Edit, error) {
	statement, err := sql.ParseOne(sql.Print(c.statement), sql.Current)
	if err != nil {
		return Edit{}, err
	}
	edit, err := e.alter(old, statement)
	edit.Lineage.Former = c.former
	return edit, err
}

// AlterRelation returns the edits of alter stream or alter table. There are none if the relation may be absent, and is.
func (e *Editor) AlterRelation(s *sql.AlterRelation) ([]Edit, error) {
	r, err := e.catalog.Resolve(s.Name)
	switch {
	case err != nil && s.IfExists:
		return nil, nil
	case err != nil:
		return nil, err
	case !hasOwnColumns(r):
		return nil, sql.Errorf(s.Name.Name.Pos, sql.WrongObjectType, "the columns of %s %s cannot be altered", r.Kind, r.Name)
	case string(r.Kind) != s.Kind:
		return nil, sql.Errorf(s.Name.Name.Pos, sql.WrongObjectType, "%q is not a %s", r.Name, s.Kind).
			WithHint("use: alter %s %s", r.Kind, r.Name)
	}
	c, err := newColumnEditor(r)
	if err != nil {
		return nil, err
	}
	for _, change := range s.Changes {
		if err := c.apply(change); err != nil {
			return nil, err
		}
		if err := e.checkUnread(r, change); err != nil {
			return nil, err
		}
	}
	edit, err := c.edit(e, r.Definition)
	return []Edit{edit}, err
}

func (c *columnEditor) find(name sql.Name) int {
	return slices.IndexFunc(*c.columns, func(def sql.ColumnDef) bool { return def.Name.Is(name.Text) })
}

func (c *columnEditor) apply(change sql.ColumnChange) error {
	r, name := c.relation, change.Column.Name
	at := c.find(name)
	isAdded := change.Action == sql.AddColumn
	switch {
	case change.Optional && isAdded == (at >= 0):
		return nil
	case isAdded && at >= 0:
		return c.duplicate(name)
	case isAdded && r.Kind == catalog.Stream && change.Column.NotNull:
		return sql.Errorf(name.Pos, sql.FeatureNotSupported, "a column of a stream cannot be not null")
	case isAdded:
		*c.columns = append(*c.columns, change.Column)
		return nil
	case at < 0:
		return sql.Errorf(name.Pos, sql.UndefinedColumn, "%s %s has no column %q", r.Kind, r.Name, name.Text).
			Suggest(name.Text, r.Schema.Names())
	case change.Action == sql.RenameColumn:
		return c.rename(at, change.To)
	}
	return c.drop(at, name)
}

func (c *columnEditor) duplicate(name sql.Name) error {
	return sql.Errorf(name.Pos, sql.DuplicateColumn, "%s %s already has a column %q", c.relation.Kind, c.relation.Name, name.Text)
}

// listsColumns reports whether the values of an annotation are names of columns.
func listsColumns(a *sql.Annotation) bool {
	return slices.Contains([]string{"primarykey", "index", "shard", "watermark"}, sql.FoldCall(a.Name.Text))
}

func (c *columnEditor) rename(at int, to sql.Name) error {
	if other := c.find(to); other >= 0 && other != at {
		return c.duplicate(to)
	}
	name := &(*c.columns)[at].Name
	for _, a := range *c.annotations {
		for _, element := range a.Elements {
			if listsColumns(a) && name.Is(element.Value.Text) {
				element.Value.Text = to.Text
			}
		}
	}
	for _, constraint := range c.constraints {
		for _, mention := range mentionsIn(constraint, name.Text) {
			*mention = to
		}
	}
	if was := c.former.Index(name.Text); was >= 0 {
		c.former[was].Name = to.Text
	}
	*name = to
	return nil
}

// mentionsIn finds the places at which a constraint names a column.
func mentionsIn(constraint sql.Constraint, name string) (mentions []*sql.Name) {
	for i := range constraint.Unique {
		mentions = append(mentions, &constraint.Unique[i])
	}
	sql.Walk(constraint.Check, func(e sql.Expr) bool {
		if c, ok := e.(*sql.Column); ok {
			mentions = append(mentions, &c.Name)
		}
		return true
	})
	return slices.DeleteFunc(mentions, func(mention *sql.Name) bool { return !mention.Is(name) })
}

func (c *columnEditor) drop(at int, name sql.Name) error {
	if len(*c.columns) == 1 {
		return sql.Errorf(name.Pos, sql.InvalidTableDefinition, "%q is the only column of %s", name.Text, c.relation.Name)
	}
	isColumn := func(e sql.Element) bool { return name.Is(e.Value.Text) }
	for _, a := range *c.annotations {
		if a.Name.Is("index") {
			a.Elements = slices.DeleteFunc(a.Elements, isColumn)
		} else if listsColumns(a) && slices.ContainsFunc(a.Elements, isColumn) {
			return sql.Errorf(name.Pos, sql.DependentObjectsStillExist, "cannot drop %q: @%s of %s names it", name.Text, a.Name.Text, c.relation.Name)
		}
	}
	*c.annotations = slices.DeleteFunc(*c.annotations, func(a *sql.Annotation) bool { return a.Name.Is("index") && len(a.Elements) == 0 })
	*c.columns = slices.Delete(*c.columns, at, at+1)
	if s, ok := c.statement.(*sql.DefineTable); ok { // as in PostgreSQL, its constraints go with it
		s.Constraints = slices.DeleteFunc(s.Constraints, func(c sql.Constraint) bool { return len(mentionsIn(c, name.Text)) > 0 })
		c.constraints = s.Constraints
	}
	if was := c.former.Index(name.Text); was >= 0 {
		c.former[was].Name = DroppedPrefix + name.Text
	}
	return nil
}

// checkUnread refuses to take a name from a column that a query uses without naming it as one of the
// relation's: by a *, or by an update that goes by the names that it selects. Planning finds the other uses.
func (e *Editor) checkUnread(r *catalog.Relation, change sql.ColumnChange) error {
	name := change.Column.Name
	col := r.Schema.Index(name.Text)
	if change.Action == sql.AddColumn || col < 0 {
		return nil
	}
	updates := func(n *operators.Node) bool {
		write, isWrite := n.Spec.(table.Write)
		return isWrite && write.Table == r.Node && write.Update != nil
	}
	for _, d := range e.catalog.Dependents(r.Definition) {
		setsIt := slices.ContainsFunc(d.Nodes, updates) && slices.Contains(sql.Mentions(d.Statement), sql.Fold(name.Text))
		if d.Lineage.Sees(r, col) && (setsIt || selectsAllOf(d, r)) {
			return sql.Errorf(name.Pos, sql.DependentObjectsStillExist, "cannot %s column %q: %s %s uses it", change.Action, name.Text, d.Kind, d.Name).
				WithHint("alter or drop that first")
		}
	}
	return nil
}

func selectsAllOf(d *catalog.Definition, r *catalog.Relation) bool {
	var queries []*sql.StreamQuery
	switch s := d.Statement.(type) {
	case *sql.StreamQuery:
		queries = append(queries, s)
	case *sql.Partition:
		queries = s.Queries
	}
	for i, q := range queries {
		if bind.SelectsAll(q) && slices.Contains(d.Queries[i].Inputs, r.Name) {
			return true
		}
	}
	return false
}

// fitTarget returns the edits with those that make a query fit its target: the columns that
// it gives at the end are added, and those that it no longer gives get their defaults.
func fitTarget(c *catalog.Catalog, edits []Edit, query int, misfit *bind.Misfit) ([]Edit, error) {
	target := misfit.Target
	left, added, fits := matchByName(target.Schema, misfit.Given)
	if !fits {
		left, added, fits = matchByPlace(target.Schema, misfit.Given)
	}
	old := c.Relation(target.Name)
	isEdited := old == nil || slices.ContainsFunc(edits, func(e Edit) bool { return e.Old == old.Definition })
	if !fits || len(added) > 0 && (isEdited || !hasOwnColumns(old)) {
		if misfit.Cause.Hint == "" {
			misfit.Cause.Hint = "the columns that stay keep their order and types, and new ones come at the end"
		}
		return nil, misfit.Cause
	}
	lineage := &edits[query].Lineage
	lineage.Unseen = slices.DeleteFunc(slices.Clone(lineage.Unseen), func(c catalog.ColumnName) bool { return c.Relation == sql.Fold(target.Name) })
	for _, col := range left {
		lineage.Unseen = append(lineage.Unseen, target.ColumnName(col))
	}
	if len(added) == 0 {
		return edits, nil
	}
	widened, err := widen(c, old, added)
	return append(edits, widened), err
}

func widen(c *catalog.Catalog, r *catalog.Relation, added column.Schema) (Edit, error) {
	editor, err := newColumnEditor(r)
	if err != nil {
		return Edit{}, err
	}
	implied, err := bind.ImpliedStream(r.Name, added).Syntax()
	if err != nil {
		return Edit{}, err
	}
	*editor.columns = append(*editor.columns, implied.(*sql.DefineStream).Columns...)
	return editor.edit(NewEditor(c), r.Definition)
}

func fitsInto(given, wanted column.Field) bool {
	return given.Type == wanted.Type || given.Type == column.Unknown
}

// matchByName returns the columns of a target that are not given, and the given ones that it lacks.
func matchByName(target, given column.Schema) (left []int, added column.Schema, fits bool) {
	matched := 0
	for col, f := range target {
		if matched < len(given) && sql.Fold(given[matched].Name) == sql.Fold(f.Name) && fitsInto(given[matched], f) {
			matched++
		} else {
			left = append(left, col)
		}
	}
	added = given[matched:]
	return left, bind.Storable(added), matched > 0 && !sharesName(added, target)
}

// matchByPlace is matchByName for a query whose names are not those of its target.
func matchByPlace(target, given column.Schema) (left []int, added column.Schema, fits bool) {
	shared := min(len(target), len(given))
	added = given[shared:]
	fits = slices.EqualFunc(given[:shared], target[:shared], fitsInto) && !sharesName(added, target) && !sharesName(given, target[shared:])
	return column.Sequence(len(target))[shared:], bind.Storable(added), fits
}

func sharesName(a, b column.Schema) bool {
	return slices.ContainsFunc(a, func(f column.Field) bool { return b.Index(f.Name) >= 0 })
}

// withPartitionStreams gives the streams that "partition by" has made beside an edited one the same new columns.
func withPartitionStreams(c *catalog.Catalog, edits []Edit) []Edit {
	all := slices.Clone(edits)
	isEdited := func(d *catalog.Definition) bool {
		return slices.ContainsFunc(edits, func(e Edit) bool { return e.Old == d })
	}
	for _, edit := range edits {
		define, isStream := edit.Statement.(*sql.DefineStream)
		if !isStream || edit.Old == nil || !isDivided(c, edit.Old) {
			continue
		}
		for _, r := range c.Relations() {
			isBeside := strings.HasPrefix(sql.Fold(r.Name), sql.Fold(edit.Old.Name)+"_") && slices.Equal(r.Schema, edit.Old.Relations[0].Schema)
			if !isBeside || r.Kind != catalog.Stream || !hasOwnColumns(r) || isEdited(r.Definition) {
				continue
			}
			if beside, err := withColumns(c, r, define.Columns, edit.Lineage.Former); err == nil { // otherwise its rows are refused with a warning
				all = append(all, beside)
			}
		}
	}
	return all
}

func withColumns(c *catalog.Catalog, r *catalog.Relation, columns []sql.ColumnDef, former column.Schema) (Edit, error) {
	editor, err := newColumnEditor(r)
	if err != nil {
		return Edit{}, err
	}
	*editor.columns = columns
	editor.former = former
	return editor.edit(NewEditor(c), r.Definition)
}

func isDivided(c *catalog.Catalog, stream *catalog.Definition) bool {
	divides := func(n *operators.Node) bool {
		divide, isDivide := n.Spec.(let.Divide)
		return isDivide && divide.Target == stream.Name
	}
	return slices.ContainsFunc(c.Dependents(stream), func(d *catalog.Definition) bool { return slices.ContainsFunc(d.Nodes, divides) })
}
