package planner

import (
	"math"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/stream"
	"github.com/freshet-sql/freshet/sql"
)

func (b *builder) defineStream(s *sql.DefineStream) error {
	schema, err := schemaOf(s.Columns)
	if err != nil || b.repeats(s.Name, catalog.Stream, schema, s.Annotations) {
		return err
	}
	if err := b.checkAnnotations(s.Annotations, "retain", "onerror", "source", "sink", "shard"); err != nil {
		return err
	}
	retention, err := retentionOf(s.Annotations.Find("retain"))
	if err != nil {
		return err
	}
	relation := newStream(s.Name.Text, schema, retention)
	relation.Annotations = s.Annotations
	if relation.Shard, err = shardOf(s.Annotations.Find("shard"), schema); err != nil {
		return err
	}
	b.add(relation.Node)
	if err := b.declare(s.Name.Pos, relation); err != nil {
		return err
	}
	return b.defineFaultStream(relation, s.Annotations.Find("onerror"))
}

// newStream returns a stream whose node is not in a plan yet.
func newStream(name string, schema column.Schema, retention stream.Retention) *catalog.Relation {
	node := &operators.Node{ID: "stream", Name: "stream", Detail: name, Schema: schema, Spec: stream.Spec{Schema: schema, Retention: retention}}
	return &catalog.Relation{Name: name, Kind: catalog.Stream, Schema: schema, Node: node}
}

// retentionOf reads @retain. The limits that it gives take the place of both default ones.
func retentionOf(a *sql.Annotation) (r stream.Retention, err error) {
	if a == nil || len(a.Elements) == 0 {
		return stream.DefaultRetention, nil
	}
	if err = checkKeys(a, "rows", "time", "bytes"); err != nil {
		return r, err
	}
	if r.Rows, err = annotatedCount(a, "rows", math.MaxInt64); err != nil {
		return r, err
	}
	if r.Bytes, err = annotatedCount(a, "bytes", math.MaxInt64); err != nil {
		return r, err
	}
	r.Time, err = annotatedDuration(a, "time")
	return r, err
}

// defineFaultStream adds !S, which gets the rows of S that fail in a query, with the error in its last column.
func (b *builder) defineFaultStream(of *catalog.Relation, onError *sql.Annotation) error {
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
	faults := newStream("!"+of.Name,
		append(slices.Clone(of.Schema), column.Field{Name: "_error", Type: column.String}), stream.DefaultRetention)
	b.add(faults.Node)
	return b.declare(onError.Pos, faults)
}

// ImpliedStream returns the definition of a stream that comes into being by being written to.
func ImpliedStream(name string, schema column.Schema) *catalog.Definition {
	columns := make([]string, len(schema))
	for i, f := range schema {
		columns[i] = sql.Backquote(f.Name) + " " + f.Type.String()
	}
	d := definitionOf(newStream(name, schema, stream.DefaultRetention))
	d.Text = "define stream " + sql.Backquote(name) + " (" + strings.Join(columns, ", ") + ")"
	return d
}

// SystemStream returns the definition of a stream that is built in.
func SystemStream(name string, schema column.Schema, retention stream.Retention) *catalog.Definition {
	return definitionOf(newStream(name, schema, retention))
}

func definitionOf(r *catalog.Relation) *catalog.Definition {
	r.Definition = &catalog.Definition{Kind: r.Kind, Name: r.Name, Relations: []*catalog.Relation{r}, Nodes: []*operators.Node{r.Node}}
	return r.Definition
}
