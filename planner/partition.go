package planner

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	partitions "github.com/freshet-sql/freshet/operators/partition"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/sql"
)

// partition is the partition block that is being planned.
type partition struct {
	node      *operators.Node
	label     *operators.Query
	routes    map[*catalog.Relation]partitions.Route
	entrances map[*catalog.Relation]rows
	inner     []*catalog.Relation
}

func (b *builder) definePartition(s *sql.Partition) (err error) {
	b.def.Kind, b.def.Backfill = catalog.Partition, s.Annotations.Find("backfill") != nil
	if b.def.Name, err = b.nameOf(s.Annotations, "partition", 0); err != nil {
		return err
	}
	if err := b.checkAnnotations(s.Annotations, "purge", "backfill", "snapshot"); err != nil {
		return err
	}
	p := &partition{label: &operators.Query{Name: b.def.Name, Pos: s.Position()},
		routes: map[*catalog.Relation]partitions.Route{}, entrances: map[*catalog.Relation]rows{}}
	if err := b.partitionKeys(p, s); err != nil {
		return err
	}
	b.partition = p
	for _, q := range s.Queries {
		if RunsOnce(q) {
			return sql.Errorf(q.Position(), sql.SyntaxError, "a query in a partition needs an input and a target").
				WithHint("end it with \"insert into\"")
		}
		if err := b.planQuery(q); err != nil {
			return err
		}
	}
	return nil
}

// partitionKeys plans the node that owns the keys, and how each keyed stream finds its own.
func (b *builder) partitionKeys(p *partition, s *sql.Partition) error {
	streams := make([]*catalog.Relation, len(s.Keys))
	var values []*scalar.Expr
	var details []string
	for i, key := range s.Keys {
		var err error
		if streams[i], err = b.relation(key.Stream); err != nil {
			return err
		}
		if slices.Contains(streams[:i], streams[i]) {
			return sql.Errorf(key.Stream.Name.Pos, sql.DuplicateObject, "the partition has two keys for %s", streams[i].Name)
		}
		route, err := b.route(rowsOf(streams[i]), key)
		if err != nil {
			return err
		}
		p.routes[streams[i]], values = route, append(values, route.Key)
		details = append(details, describeKey(key)+" of "+streams[i].Name)
	}
	values, err := b.commonKeys(values)
	if err != nil {
		return err
	}
	spec := partitions.Spec{Key: values[0].Type}
	if spec.Purge, err = purgePeriod(s.Annotations); err != nil {
		return err
	}
	p.node = &operators.Node{Name: "partition", Detail: "with " + strings.Join(details, ", "), Query: p.label, Spec: spec}
	if spec.Purge == 0 && slices.ContainsFunc(s.Keys, func(key sql.PartitionKey) bool { return key.Value != nil }) {
		p.node.Unbounded = "it keeps every key; @purge forgets idle ones"
	}
	b.add(p.node)
	for i, stream := range streams {
		route := p.routes[stream]
		route.Key, route.Partition = values[i], p.node
		p.routes[stream] = route
	}
	return nil
}

func describeKey(key sql.PartitionKey) string {
	if key.Value == nil {
		return "ranges"
	}
	return sql.Format(key.Value)
}

func (b *builder) route(r rows, key sql.PartitionKey) (route partitions.Route, err error) {
	if key.Value != nil {
		route.Key, err = b.binder(r).Bind(key.Value)
		return route, err
	}
	route.Key = scalar.Constant(column.StringValue(""))
	for _, part := range key.Ranges {
		condition, err := b.binder(r).Condition(part.Cond)
		if err != nil {
			return route, err
		}
		route.Ranges = append(route.Ranges, partitions.Range{Condition: condition, Label: part.Label})
	}
	return route, nil
}

// commonKeys gives the keys of all streams one type. Where they have none, Siddhi compares them as text.
func (b *builder) commonKeys(keys []*scalar.Expr) ([]*scalar.Expr, error) {
	binder := b.binder(rows{})
	if unified, err := binder.Unify(keys...); err == nil && unified[0].Type != column.Unknown {
		return unified, nil
	}
	texts := make([]*scalar.Expr, len(keys))
	for i, key := range keys {
		var err error
		if texts[i], err = binder.Apply(key.Pos, "convert", key, scalar.Constant(column.StringValue("string"))); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// entrance returns the rows of a stream inside the partition. All its queries share them,
// so a row goes through the whole block for one key before it does for the next.
func (p *partition) entrance(b *builder, stream *catalog.Relation) rows {
	if slices.Contains(p.inner, stream) {
		return rowsOf(stream)
	}
	r, planned := p.entrances[stream]
	if planned {
		return r
	}
	node := &operators.Node{Name: "to every key", Detail: stream.Name, Spec: partitions.Broadcast{}, Reads: []*operators.Node{p.node}}
	if route, keyed := p.routes[stream]; keyed {
		node = &operators.Node{Name: "route", Detail: stream.Name, Spec: route, Writes: []*operators.Node{p.node}}
	}
	r = b.take(node, stream)
	node.Query, p.entrances[stream] = p.label, r
	return r
}

func (b *builder) innerStream(name sql.RelationName) (*catalog.Relation, error) {
	if b.partition == nil {
		return nil, sql.Errorf(name.Name.Pos, sql.UndefinedTable, "stream %s is private to a partition, and there is none here", name)
	}
	var names []string
	for _, r := range b.partition.inner {
		if sql.Fold(r.Name) == sql.Fold(name.String()) {
			return r, nil
		}
		names = append(names, r.Name)
	}
	return nil, sql.Errorf(name.Name.Pos, sql.UndefinedTable, "no earlier query of this partition inserts into %s", name).
		Suggest(name.String(), names)
}

// defineInnerStream adds a private stream to the partition, unless it has it or there is no partition.
func (b *builder) defineInnerStream(name sql.RelationName, schema column.Schema) {
	if _, err := b.innerStream(name); err == nil || b.partition == nil {
		return
	}
	node := &operators.Node{Name: "stream", Detail: name.String(), Schema: schema, Spec: row.Pass{}}
	b.add(node)
	node.Query = b.partition.label
	b.partition.inner = append(b.partition.inner,
		&catalog.Relation{Name: name.String(), Kind: catalog.Stream, Schema: schema, Node: node, Definition: b.def})
}
