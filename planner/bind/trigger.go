package bind

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/stream"
	"github.com/freshet-sql/freshet/operators/trigger"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// defineTrigger binds a stream, and the node that feeds it from the clock.
func defineTrigger(b *queryBinder, s *sql.DefineTrigger) error {
	if err := b.checkAnnotations(s.Annotations); err != nil {
		return err
	}
	var def trigger.Definition
	var detail string
	var err error
	atStart := s.Every == nil && strings.EqualFold(s.At.Text, "start")
	if s.Every != nil {
		detail = "every " + sql.Format(s.Every)
		def.Every, err = b.constants().interval(s.Every, "the period of a trigger", column.Timestamp)
	} else {
		detail = "at " + sql.Format(s.At)
	}
	if s.Every == nil && !atStart {
		def.Cron, err = trigger.ParseCron(s.At)
	}
	if err != nil {
		return err
	}
	source := &plan.Node{Name: "trigger", Detail: detail, Schema: trigger.Schema(), Op: def}
	if other := b.catalog.Relation(s.Name.Text); other != nil && canBeTriggered(other) && s.Position().Level() >= sql.Level2 {
		return triggerStream(b, s, source, other)
	}
	relation, node := newStream(s.Name.Text, trigger.Schema(), stream.DefaultRetention)
	relation.Kind = catalog.Trigger
	relation.Annotations = s.Annotations
	relation.AtStart = atStart
	b.add(node)
	source.Target = relation
	b.add(source)
	return b.declare(s.Name.Pos, relation, node)
}

func canBeTriggered(r *catalog.Relation) bool {
	return r.Kind == catalog.Stream && slices.EqualFunc(r.Schema, trigger.Schema(), sameField)
}

// triggerStream has a trigger feed a stream that exists. It then defines no relation, and is a query without an input.
func triggerStream(b *queryBinder, s *sql.DefineTrigger, source *plan.Node, stream *catalog.Relation) error {
	name, err := b.nameOf(s.Annotations, "query", b.catalog.QueryCount())
	if err != nil {
		return err
	}
	b.def.Kind = catalog.StreamQuery
	b.def.Name = name
	b.label = &operators.Query{Name: name, Pos: s.Position()}
	b.entry = &catalog.Query{Name: name, Text: s.Text(), Definition: b.def}
	b.def.Queries = append(b.def.Queries, b.entry)
	b.use(stream.Definition)
	source.Target = stream
	b.add(source)
	noteTarget(b, stream)
	return nil
}
