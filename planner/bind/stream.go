package bind

import (
	"math"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/stream"
	"github.com/freshet-sql/freshet/planner/lower"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

func defineStream(b *queryBinder, s *sql.DefineStream) error {
	schema, err := b.schemaOf(s.Columns)
	if err != nil || b.repeats(s.Name, catalog.Stream, schema, s.Annotations) {
		return err
	}
	if err := b.checkAnnotations(s.Annotations, "retain", "onerror", "source", "sink", "shard", "watermark"); err != nil {
		return err
	}
	retention, err := retentionOf(s.Annotations.Find("retain"))
	if err != nil {
		return err
	}
	relation, node := newStream(s.Name.Text, schema, retention)
	relation.Annotations = s.Annotations
	for col, c := range s.Columns {
		relation.Defaults = append(relation.Defaults, c.Default)
		if _, err := defaultOf(b, relation, col); err != nil {
			return err
		}
	}
	relation.Shard, err = shardOf(s.Annotations.Find("shard"), schema)
	if err != nil {
		return err
	}
	b.add(node)
	if err := b.declare(s.Name.Pos, relation, node); err != nil {
		return err
	}
	if err := defineGate(b, relation, s.Annotations.Find("watermark")); err != nil {
		return err
	}
	return defineFaultStream(b, relation, s.Annotations.Find("onerror"))
}

// newStream returns a stream and its node, which is not in a plan yet.
func newStream(name string, schema column.Schema, retention stream.Retention) (*catalog.Relation, *plan.Node) {
	relation := &catalog.Relation{Name: name, Kind: catalog.Stream, Schema: schema}
	spec := stream.Spec{Schema: schema, Retention: retention}
	return relation, &plan.Node{Name: "stream", Detail: name, Schema: schema, Op: spec, Defines: relation}
}

// retentionOf reads @retain. The limits that it gives take the place of both default ones.
func retentionOf(a *sql.Annotation) (r stream.Retention, err error) {
	if a == nil || len(a.Elements) == 0 {
		return stream.DefaultRetention, nil
	}
	err = checkKeys(a, "rows", "time", "bytes")
	if err != nil {
		return r, err
	}
	r.Rows, err = annotatedCount(a, "rows", math.MaxInt64)
	if err != nil {
		return r, err
	}
	r.Bytes, err = annotatedCount(a, "bytes", math.MaxInt64)
	if err != nil {
		return r, err
	}
	r.Time, err = annotatedDuration(a, "time")
	return r, err
}

// defineFaultStream adds !S, which gets the rows of S that fail in a query, with the error in its last column.
func defineFaultStream(b *queryBinder, of *catalog.Relation, onError *sql.Annotation) error {
	if onError == nil {
		return nil
	}
	action := onError.Value("action")
	if err := checkKeys(onError, "action"); err != nil || action == nil || strings.EqualFold(action.Text, "log") {
		return err
	}
	if !strings.EqualFold(action.Text, "stream") {
		return wrongArgument(action, "action of @OnError", "'stream' or 'log'").
			WithHint("every failed row is also kept in freshet.rejected")
	}
	faults, node := newStream("!"+of.Name,
		append(slices.Clone(of.Schema), column.Field{Name: "_error", Type: column.String}), stream.DefaultRetention)
	b.add(node)
	return b.declare(onError.Pos, faults, node)
}

// ImpliedStream returns the definition of a stream that comes into being by being written to.
func ImpliedStream(name string, schema column.Schema) *catalog.Definition {
	columns := make([]string, len(schema))
	for i, f := range schema {
		columns[i] = sql.Backquote(f.Name) + " " + f.Type.String()
	}
	d := SystemStream(name, schema, stream.DefaultRetention)
	d.Text = "define stream " + sql.Backquote(name) + " (" + strings.Join(columns, ", ") + ")"
	return d
}

// SystemStream returns the definition of a stream that is built in.
func SystemStream(name string, schema column.Schema, retention stream.Retention) *catalog.Definition {
	relation, node := newStream(name, schema, retention)
	relation.Definition = &catalog.Definition{Kind: relation.Kind, Name: name, Relations: []*catalog.Relation{relation}}
	lower.Plan(&plan.Plan{Definition: relation.Definition, Nodes: []*plan.Node{node}})
	return relation.Definition
}
