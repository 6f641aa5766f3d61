package bind

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/scope"
	"github.com/freshet-sql/freshet/sql"
)

// bindMerge binds the interleaving of streams by time, with the union of their columns.
func bindMerge(b *queryBinder, in *sql.MergeInput, q *sql.StreamQuery) (rows, error) {
	if q.Time == nil {
		return rows{}, sql.Errorf(in.Pos, sql.SyntaxError, "merge needs a time column").WithHint("write from A merge B time ts")
	}
	if len(in.Streams) > let.MaxMerged {
		return rows{}, sql.Errorf(in.Streams[let.MaxMerged].Pos, sql.ProgramLimitExceeded,
			"a merge takes at most %d streams", let.MaxMerged)
	}
	var def let.Merge
	var inputs []rows
	var union rows
	for _, stream := range in.Streams {
		r, err := bindMergedStream(b, stream, q.Time.Column)
		if err != nil {
			return rows{}, err
		}
		err = union.unite(r, stream.Pos)
		if err != nil {
			return rows{}, err
		}
		inputs = append(inputs, r)
		def.Streams = append(def.Streams, r.stream)
	}
	if b.mentioned("source_stream") || b.mentioned("sourcestream") {
		union.fields = append(union.fields, spelledField(&sql.Call{Name: sql.Name{Text: "source_stream"}}, column.String))
	}
	for i, r := range inputs {
		inputs[i] = widenForMerge(b, r, union.fields)
	}
	var err error
	def.Waiting, err = waitingLimit(q)
	if err != nil {
		return rows{}, err
	}
	o := b.constants().options("merge", in.Options)
	def.Schema = union.schema()
	def.MaxWait = o.duration("max_wait", 0)
	def.Time = def.Schema.Index(q.Time.Column.Name.Text)
	if def.MaxWait == 0 && o.find("max_wait") != nil {
		def.MaxWait = 1 // 0 would wait for ever
	}
	node := &plan.Node{Name: "merge", Detail: strings.Join(def.Streams, ", ") + " time " + q.Time.Column.Name.Text, Op: def}
	node.Meaning = "merge time " + sql.Fold(q.Time.Column.Name.Text)
	return b.addNamed(node, union.fields, inputs...), o.done()
}

func bindMergedStream(b *queryBinder, stream *sql.StreamInput, time *sql.Column) (rows, error) {
	r, err := bindInput(b, stream, "")
	if err != nil {
		return rows{}, err
	}
	r, err = currentOnly(b, r, stream, "merge")
	if err != nil {
		return rows{}, err
	}
	_, err = b.timeColumn(r, &sql.Column{Pos: time.Pos, Name: time.Name})
	return r, err
}

// unite adds the columns of other rows that are new by name.
func (r *rows) unite(other rows, pos sql.Pos) error {
	for _, f := range other.fields {
		i := r.schema().Index(f.Name)
		switch {
		case f.isUnnamed():
		case i < 0:
			r.fields = append(r.fields, field{Field: f.Field, Visibility: scope.Visibility{Qualifiers: slices.Clone(f.Qualifiers), Hidden: f.Hidden}})
		case r.fields[i].Type != f.Type:
			return sql.Errorf(pos, sql.DatatypeMismatch, "column %q is of type %s in %s, but of type %s before it",
				f.Name, f.Type, other.stream, r.fields[i].Type).
				WithHint("convert or rename one of them in a query of its own")
		default:
			r.fields[i].Qualifiers = append(r.fields[i].Qualifiers, f.Qualifiers...)
		}
	}
	return nil
}

// widenForMerge gives the rows of one input all columns of a merge.
func widenForMerge(b *queryBinder, r rows, fields []field) rows {
	values, schema := make([]*scalar.Expr, len(fields)), r.schema()
	for i, f := range fields {
		switch own := schema.Index(f.Name); {
		case f.spelled != nil:
			values[i] = scalar.Constant(column.StringValue(r.stream))
		case own >= 0:
			values[i] = r.column(own)
		default:
			values[i] = scalar.Constant(column.NullOf(f.Type))
		}
	}
	return b.project(r, values, fields)
}
