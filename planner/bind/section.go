package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/section"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// bindCrossSection binds a cross-section with its where and its selection.
func bindCrossSection(b *queryBinder, r rows, q *sql.StreamQuery) (rows, error) {
	cs := q.Section
	if in, plain := q.Input.(*sql.StreamInput); plain && slices.ContainsFunc(in.Steps, isWindow) {
		return rows{}, sql.Errorf(cs.Pos, sql.FeatureNotSupported, "a cross section cannot take rows from a window").
			WithHint("insert them into a stream first; where and @purge leave out old keys")
	}
	r = b.currentRows(r)
	named := cs.Name.Text != "" && !b.plan.Once
	if named {
		r = b.pickVisible(r)
	}
	def := section.Definition{Time: section.NoTime, Named: named, Purge: b.purge}
	timeType, err := column.Timestamp, error(nil)
	def.Keys, err = b.binder(r).BindAll(cs.Keys...)
	if err != nil {
		return rows{}, err
	}
	if cs.Time != nil {
		def.Time, err = b.timeColumn(r, cs.Time)
		if err != nil {
			return rows{}, err
		}
		timeType = r.fields[def.Time].Type
	}
	if err := sectionTrigger(b, cs, timeType, &def); err != nil {
		return rows{}, err
	}
	s := newSelectionBinder(b, r, q, column.Field{Name: "section_time", Type: timeType})
	node := &plan.Node{Name: "cross section", Detail: "by " + formatAll(cs.Keys)}
	if q.Output != nil || b.plan.Once {
		s.calls.PerRow = true
		if err := s.bind(); err != nil {
			return rows{}, err
		}
		if err := s.sectionFilter(&def); err != nil {
			return rows{}, err
		}
		node.Detail += ": " + s.describe()
	}
	def.Selection = s.Selection
	node.Op = def
	node.Meaning = "cross section by " + r.meanings(def.Keys...) + " group by " + r.meanings(def.GroupBy...)
	if !cs.LastBatchOnly {
		node.Unbounded = b.keepsEvery("key")
	}
	out := b.addNamed(node, s.fields, r)
	if named {
		err = nameSection(b, cs.Name, node, def.Input)
	}
	return out, err
}

func nameSection(b *queryBinder, name sql.Name, node *plan.Node, schema column.Schema) error {
	if b.partition != nil {
		return sql.Errorf(name.Pos, sql.FeatureNotSupported, "a cross section in a partition cannot have a name").
			WithHint("define it outside, with the partition's key among its keys")
	}
	return b.declare(name.Pos, &catalog.Relation{Name: name.Text, Kind: catalog.Section, Schema: schema}, node)
}

// sectionFilter binds the where over the input, the section's time and aggregates of its own.
func (s *selectionBinder) sectionFilter(def *section.Definition) (err error) {
	if s.q.Where == nil {
		return nil
	}
	calls := &aggregate.Binder{Rows: s.b.binder(s.r), PerRow: true, Describe: s.r.meaning}
	binder := withAggregates(s.b.binder(s.r), calls, len(s.Input)+len(s.Extras))
	def.Where, err = intercepting(binder, func(e sql.Expr) (*scalar.Expr, error) {
		if i := s.extraOf(e); i >= 0 {
			return scalar.Column(len(s.Input)+i, s.Extras[i].Type), nil
		}
		return nil, nil
	}).Condition(s.q.Where)
	def.WhereCalls = calls.Calls
	return err
}

func sectionTrigger(b *queryBinder, cs *sql.CrossSection, timeType column.Type, def *section.Definition) (err error) {
	o := b.constants().options("this cross section", cs.Options)
	def.UpdatedGroupsOnly = o.boolean("updated_context_groups_only", false)
	eventTime := cs.Trigger.Kind == sql.TriggerEvery && o.boolean("event_time", false)
	if err := o.done(); err != nil {
		return err
	}
	needsTime := func(what string) error {
		return sql.Errorf(cs.Trigger.Pos, sql.SyntaxError, "%s needs a time column", what).
			WithHint("name one before the trigger, as in: time ts")
	}
	t := &def.Trigger
	switch kind := cs.Trigger.Kind; {
	case cs.LastBatchOnly && kind != sql.TriggerKeyCount:
		return sql.Errorf(cs.Pos, sql.SyntaxError, "last batch only needs trigger key count")
	case kind == sql.TriggerKeyCount && cs.Time == nil:
		return needsTime("trigger key count")
	case kind == sql.TriggerKeyCount:
		return keyCountTrigger(b, cs, t)
	case eventTime && cs.Time == nil:
		return needsTime("event_time")
	case eventTime:
		t.Every, err = b.constants().interval(cs.Trigger.Every, "the trigger's period", timeType)
		t.When = section.EventInterval
		t.Every = timeType.Unit().FromMicros(t.Every)
	case kind == sql.TriggerEvery:
		t.When = section.ClockInterval
		t.Every, err = b.constants().interval(cs.Trigger.Every, "the trigger's period", column.Timestamp)
	case kind == sql.TriggerPerRow:
		t.When = section.PerRow
	}
	return err
}

func keyCountTrigger(b *queryBinder, cs *sql.CrossSection, t *section.Trigger) (err error) {
	written := cs.Trigger
	*t = section.Trigger{When: section.KeyCount, Count: written.Count.Int, LastBatchOnly: cs.LastBatchOnly}
	switch {
	case t.Count < 1:
		return wrongArgument(written.Count, "the key count", "at least 1")
	case written.OrWait != nil:
		t.OrWait, err = b.constants().interval(written.OrWait, "or wait", column.Timestamp)
	case written.OrNext != nil:
		t.OrNext = written.OrNext.Int
		if t.OrNext < 1 || t.OrNext >= t.Count {
			return wrongArgument(written.OrNext, "or next", "at least 1 and below the key count")
		}
	}
	return err
}
