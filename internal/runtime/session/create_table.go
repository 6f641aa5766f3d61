package session

import (
	"errors"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/sql"
)

// createTable runs a create table that is temporary or copies columns. The engine gets an ordinary one.
func (s *Session) createTable(statement *sql.DefineTable) (*Result, error) {
	if s.resumption != nil {
		return nil, sql.Errorf(statement.Position(), sql.FeatureNotSupported,
			"a table in a file whose state is kept cannot be temporary or like another").WithHint("write out its columns, without temp")
	}
	name := statement.Name
	existing := s.host.Catalog().Relation(name.Text)
	if statement.Temporary && existing != nil && !s.isTemporary(existing) {
		return nil, sql.Errorf(name.Pos, sql.DuplicateTable, "%s %q already exists", existing.Kind, existing.Name).
			WithHint("a temporary table shares its name with all others, so choose another")
	}
	plain := *statement
	plain.Temporary = false
	plain.Likes = nil
	for _, like := range slices.Backward(statement.Likes) {
		model, err := s.host.Catalog().Resolve(like.Table)
		if err != nil {
			return nil, err
		}
		if err := copyColumns(&plain, model, like); err != nil {
			return nil, placedAt(like.Table.Name, err)
		}
	}
	result, err := s.submitText(sql.Print(&plain))
	if err != nil {
		return nil, placedAt(name, err)
	}
	if created := s.host.Catalog().Relation(name.Text); statement.Temporary && existing == nil && created != nil {
		s.temporary = append(s.temporary, temporaryTable{created.Name, created.Definition.Text, sql.Canonical(created.Definition.Statement)})
	}
	return result, nil
}

// temporaryTable is one that a session has made. Its text tells it from another that has since taken its name.
type temporaryTable struct{ name, text, canonical string }

func (s *Session) isTemporary(r *catalog.Relation) bool {
	return r != nil && slices.ContainsFunc(s.temporary, func(t temporaryTable) bool {
		return t.name == r.Name && (t.text == r.Definition.Text || r.Definition.Lineage.Filed == t.canonical)
	})
}

// forgetDropped follows a drop, after which another session may make the very same table.
func (s *Session) forgetDropped() {
	s.temporary = slices.DeleteFunc(s.temporary, func(t temporaryTable) bool { return s.host.Catalog().Relation(t.name) == nil })
}

// placedAt moves an error whose place is in a text that the user has not seen.
func placedAt(name sql.Name, err error) error {
	if e, ok := errors.AsType[*sql.Error](err); ok {
		return &sql.Error{Pos: name.Pos, Code: e.Code, Message: e.Message, Hint: e.Hint}
	}
	return err
}

// copyColumns writes out one like of a table.
func copyColumns(t *sql.DefineTable, model *catalog.Relation, like sql.LikeTable) error {
	bare, err := sql.ParseOne("create table t "+columnList(model.Schema), sql.Current)
	if err != nil {
		return err
	}
	columns := bare.(*sql.DefineTable).Columns
	for i, notNull := range model.NotNull {
		columns[i].NotNull = notNull
	}
	if written, ok := definitionOf(model); ok {
		for i := range min(len(columns), len(written.Columns)) {
			if like.Defaults {
				columns[i].Default = written.Columns[i].Default
			}
			if like.Identity {
				columns[i].Identity = written.Columns[i].Identity
			}
		}
		copyConstraints(t, written, like)
	}
	t.Columns = slices.Insert(slices.Clone(t.Columns), like.Place, columns...)
	return nil
}

func definitionOf(r *catalog.Relation) (*sql.DefineTable, bool) {
	statement, _ := sql.ParseOne(r.Definition.Text, r.Definition.Level())
	written, isTable := statement.(*sql.DefineTable)
	return written, isTable
}

func copyConstraints(t, model *sql.DefineTable, like sql.LikeTable) {
	for _, a := range model.Annotations {
		if name := sql.FoldCall(a.Name.Text); like.Keys && (name == "primarykey" || name == "index") {
			t.Annotations = append(slices.Clip(t.Annotations), a)
		}
	}
	for _, c := range model.Constraints {
		if c.Check == nil {
			c.Name = sql.Name{} // it also names an index, which no two tables can share
		}
		if c.Check == nil && like.Keys || c.Check != nil && like.Checks {
			t.Constraints = append(slices.Clip(t.Constraints), c)
		}
	}
}

func (s *Session) dropTemporary() error {
	var failures []error
	for _, table := range s.temporary {
		if s.isTemporary(s.host.Catalog().Relation(table.name)) {
			_, err := s.submitText("drop table " + sql.QuoteName(table.name))
			failures = append(failures, err)
		}
	}
	s.temporary = nil
	return errors.Join(failures...)
}
