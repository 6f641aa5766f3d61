package connector

import (
	"cmp"
	"os"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// Rules say which connectors there are, and which of them a client may define.
// A query file may define any.
type Rules struct {
	Types   []Type
	Files   *os.Root // has the files of clients; nil for none
	Network bool
}

// specsOf reads the connectors of a relation. Those that are wrong are listed too, and err is the first's.
func (r *Rules) specsOf(relation *catalog.Relation, trusted bool) (specs []*Spec, err error) {
	for _, a := range relation.Annotations {
		kind := sql.FoldCall(a.Name.Text)
		if kind != SourceKind && (kind != SinkKind || relation.Kind == catalog.Table) {
			continue
		}
		spec := &Spec{Relation: relation, Kind: kind, rules: r, trusted: trusted, variables: map[string]string{}}
		if spec.read(&Settings{Spec: spec, annotation: a}); err == nil {
			err = spec.Err()
		}
		specs = append(specs, spec)
	}
	return specs, err
}

// Declared returns the connectors that a statement would define.
func (r *Rules) Declared(statement sql.Statement, trusted bool) ([]*Spec, error) {
	var relation catalog.Relation
	var columns []sql.ColumnDef
	switch s := statement.(type) {
	case *sql.DefineStream:
		relation, columns = catalog.Relation{Name: s.Name.Text, Kind: catalog.Stream, Annotations: s.Annotations}, s.Columns
	case *sql.DefineTable:
		relation, columns = catalog.Relation{Name: s.Name.Text, Kind: catalog.Table, Annotations: s.Annotations}, s.Columns
	}
	for _, c := range columns {
		relation.Schema = append(relation.Schema, column.Field{Name: c.Name.Text}) // no option depends on a type
	}
	if len(columns) == 0 {
		return nil, nil
	}
	return r.specsOf(&relation, trusted)
}

// CheckFiles finds the first mistake in the connectors of statements from query files.
func (r *Rules) CheckFiles(statements ...sql.Statement) error {
	count := 0
	for _, statement := range statements {
		specs, err := r.Declared(statement, true)
		count += len(specs)
		if err := cmp.Or(err, checkCount(count, statement)); err != nil {
			return err
		}
	}
	return nil
}

func checkCount(count int, statement sql.Statement) error {
	if count > MaxConnectors {
		return sql.Errorf(statement.Position(), sql.ProgramLimitExceeded, "there cannot be more than %d sources and sinks", MaxConnectors)
	}
	return nil
}
