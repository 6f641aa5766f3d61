package planner

import (
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/stream"
	"github.com/freshet-sql/freshet/operators/trigger"
	"github.com/freshet-sql/freshet/sql"
)

// defineTrigger plans a stream, and the node that feeds it from the clock.
func (b *builder) defineTrigger(s *sql.DefineTrigger) error {
	if err := b.checkAnnotations(s.Annotations); err != nil {
		return err
	}
	var def trigger.Definition
	var detail string
	var err error
	atStart := s.Every == nil && strings.EqualFold(s.At.Text, "start")
	if s.Every != nil {
		detail = "every " + sql.Format(s.Every)
		def.Every, err = b.interval(s.Every, "the period of a trigger", column.Timestamp)
	} else if detail = "at " + sql.Format(s.At); !atStart {
		def.Cron, err = trigger.ParseCron(s.At)
	}
	if err != nil {
		return err
	}
	relation := newStream(s.Name.Text, trigger.Schema(), stream.DefaultRetention)
	relation.Kind, relation.Annotations, relation.AtStart = catalog.Trigger, s.Annotations, atStart
	b.add(relation.Node)
	b.add(&operators.Node{Name: "trigger", Detail: detail, Schema: relation.Schema, Spec: def, Into: relation.Node})
	return b.declare(s.Name.Pos, relation)
}
