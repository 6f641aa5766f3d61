package catalog

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// Lineage is what a definition has from having been altered, which its text does not say.
// It is stored with the text. That of a definition which is as it was made is zero.
type Lineage struct {
	// Edition counts the times that it has been given a new text.
	Edition int64
	// FormerName is the name that it had before the last of them.
	FormerName string
	// Former has the columns that a stream or table had before the last of them, under their present names.
	Former column.Schema
	// Unseen are columns that it does not know, as they were added after it was written.
	// A * leaves them out, and the rows that it inserts get their defaults.
	Unseen []ColumnName
	// Connectors numbers its sources and sinks, so that each keeps its position. Without it they go by their order.
	Connectors []int64
	// Filed is the canonical text that the query files have for it, if a client has altered it since.
	Filed string
}

// ColumnName names a column of a relation. Both names are folded.
type ColumnName struct{ Relation, Column string }

// ColumnName names one of the relation's columns.
func (r *Relation) ColumnName(col int) ColumnName {
	return ColumnName{sql.Fold(r.Name), sql.Fold(r.Schema[col].Name)}
}

// Sees reports whether the definition knows a column.
func (l Lineage) Sees(r *Relation, col int) bool {
	return len(l.Unseen) == 0 || !slices.Contains(l.Unseen, r.ColumnName(col))
}

// Seen lists the columns of a relation that the definition knows.
func (l Lineage) Seen(r *Relation) []int {
	return slices.DeleteFunc(column.Sequence(len(r.Schema)), func(col int) bool { return !l.Sees(r, col) })
}

// ConnectorNumber returns the number of the ith source or sink.
func (l Lineage) ConnectorNumber(i int) int64 {
	if i < len(l.Connectors) {
		return l.Connectors[i]
	}
	return int64(i)
}

// Equal reports whether two lineages say the same.
func (l Lineage) Equal(other Lineage) bool {
	return l.Edition == other.Edition && l.FormerName == other.FormerName && l.Filed == other.Filed &&
		slices.Equal(l.Former, other.Former) && slices.Equal(l.Unseen, other.Unseen) && slices.Equal(l.Connectors, other.Connectors)
}

// Encode writes the fields in order.
func (l Lineage) Encode(out *column.Encoder) {
	out.Int(l.Edition)
	out.Text(l.FormerName)
	out.Count(len(l.Former))
	for _, f := range l.Former {
		out.Text(f.Name)
		out.Int(int64(f.Type))
	}
	out.Count(len(l.Unseen))
	for _, c := range l.Unseen {
		out.Text(c.Relation)
		out.Text(c.Column)
	}
	out.Count(len(l.Connectors))
	for _, number := range l.Connectors {
		out.Int(number)
	}
	out.Text(l.Filed)
}

// DecodeLineage reads what Encode wrote.
func DecodeLineage(in *column.Decoder) Lineage {
	l := Lineage{Edition: in.Int(), FormerName: in.Text()}
	for range in.Count() {
		l.Former = append(l.Former, column.Field{Name: in.Text(), Type: column.Type(in.Int())})
	}
	for range in.Count() {
		l.Unseen = append(l.Unseen, ColumnName{Relation: in.Text(), Column: in.Text()})
	}
	for range in.Count() {
		l.Connectors = append(l.Connectors, in.Int())
	}
	l.Filed = in.Text()
	return l
}

// Syntax returns the definition's statement. For a stream that a query implied, it is parsed from the text.
func (d *Definition) Syntax() (sql.Statement, error) {
	if d.Statement != nil {
		return d.Statement, nil
	}
	return sql.ParseOne(d.Text, d.Level())
}

// Find returns the definition of a user that has a kind and a name, or nil.
func (c *Catalog) Find(kind Kind, name string) *Definition {
	for _, d := range c.definitions {
		if d.Text != "" && d.Kind == kind && sql.Fold(d.Name) == sql.Fold(name) {
			return d
		}
	}
	return nil
}
