package bind

import (
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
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
	relation, node := newStream(s.Name.Text, trigger.Schema(), stream.DefaultRetention)
	relation.Kind = catalog.Trigger
	relation.Annotations = s.Annotations
	relation.AtStart = atStart
	b.add(node)
	b.add(&plan.Node{Name: "trigger", Detail: detail, Schema: relation.Schema, Op: def, Target: relation})
	return b.declare(s.Name.Pos, relation, node)
}
