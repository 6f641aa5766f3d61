package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// Misfit is the error of an altered query whose columns are not those of its target.
type Misfit struct {
	Cause  *sql.Error
	Target *catalog.Relation
	Given  column.Schema
}

func (m *Misfit) Error() string { return m.Cause.Error() }
func (m *Misfit) Unwrap() error { return m.Cause }

func (b *statementBinder) misfit(cause *sql.Error, target *catalog.Relation, given rows) error {
	if b.def.Lineage.Edition == 0 {
		return cause
	}
	return &Misfit{Cause: cause, Target: target, Given: given.schema()}
}

// hideUnseen returns the fields of a relation, in which no bare name and no * reaches a column that the statement does not know.
func (b *statementBinder) hideUnseen(relation *catalog.Relation, alias sql.Name) []field {
	fields := fieldsAs(relation, alias)
	for col := range fields {
		if !b.def.Lineage.Sees(relation, col) {
			fields[col].Hidden = true
			fields[col].Shadowed = true
		}
	}
	return fields
}

// dropUnseen leaves of a stream's rows the columns that the statement knows, so that all later steps stay as they were.
func (b *queryBinder) dropUnseen(r rows, relation *catalog.Relation) rows {
	seen := b.def.Lineage.Seen(relation)
	if len(seen) == len(relation.Schema) || !relation.IsStream() {
		return r
	}
	return b.pick(r, seen)
}

// withUnseen takes a value for each column of a target that the statement knows, and adds the defaults of the others.
func withUnseen(b *queryBinder, target *catalog.Relation, values []*scalar.Expr, fields []field) ([]*scalar.Expr, []field, error) {
	for col, f := range target.Schema {
		if b.def.Lineage.Sees(target, col) {
			continue
		}
		value, err := defaultOf(b, target, col)
		if err != nil {
			return nil, nil, err
		}
		values = slices.Insert(values, col, value)
		fields = slices.Insert(fields, col, unnamedField(f.Name, f.Type))
	}
	return values, fields, nil
}

// Default returns the value that a column gets in a row that gives none.
func Default(c *catalog.Catalog, r *catalog.Relation, col int) (*scalar.Expr, error) {
	return defaultOf(&queryBinder{statementBinder: &statementBinder{catalog: c, def: &catalog.Definition{}}}, r, col)
}

// GivenName returns the name that @info gives, or "".
func GivenName(annotations sql.Annotations) string {
	if name := infoName(annotations); name != nil {
		return name.Text
	}
	return ""
}

// checkRunAnnotations is checkAnnotations for a query or a partition, which may have @backfill and @warmup.
func (b *statementBinder) checkRunAnnotations(list sql.Annotations, known ...string) error {
	b.def.Backfill = b.def.Backfill || list.Find("backfill") != nil
	if b.def.Level() >= sql.Level2 {
		b.def.Warmup = b.def.Warmup || list.Find("warmup") != nil
		known = append(known, "warmup")
	}
	return b.checkAnnotations(list, append(known, "backfill")...)
}
