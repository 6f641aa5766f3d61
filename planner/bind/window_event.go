package bind

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// eventWindows keep aggregates and no rows, so each is bound together with the selection.
var eventWindows = []string{"tumble", "hop", "gap"}

func isEventWindow(step sql.Step) bool {
	return isWindow(step) && slices.ContainsFunc(eventWindows, step.Name.Is)
}

// eventWindowOf returns the index of an input's tumble, hop or gap step, or -1.
func eventWindowOf(in *sql.StreamInput) int { return slices.IndexFunc(in.Steps, isEventWindow) }

// bindEventWindow binds an input with a tumble, hop or gap step, up to and with the selection.
func bindEventWindow(b *queryBinder, in *sql.StreamInput, q *sql.StreamQuery) (rows, error) {
	at := eventWindowOf(in)
	step := in.Steps[at]
	r, err := eventWindowInput(b, in, at, q)
	if err != nil {
		return rows{}, err
	}
	r, time, err := eventWindowTime(b, r, step)
	if err != nil {
		return rows{}, err
	}
	timeType := r.fields[time].Type
	s := newSelectionBinder(b, r, q, column.Field{Name: "window_start_time", Type: timeType},
		column.Field{Name: "window_end_time", Type: timeType})
	node := &plan.Node{Name: sql.Fold(step.Name.Text)}
	if step.Name.Is("gap") {
		err = bindGap(b, s, node, step, r, time)
	} else {
		err = bindTumbleOrHop(b, s, node, step, r, time)
	}
	if err != nil {
		return rows{}, err
	}
	node.Detail = "(" + formatAll(step.Args) + ") " + s.describe()
	node.Groups = [][]plan.Origin{r.namedColumns(q.GroupBy)}
	if len(s.GroupBy) > 0 && aggregate.Lasting(s.Calls) {
		node.Unbounded = b.keepsEvery("group")
	}
	return b.addNamed(node, s.fields, r), nil
}

// bindGap binds the selection, and gives the node its operator and its meaning.
func bindGap(b *queryBinder, s *selectionBinder, node *plan.Node, step sql.Step, r rows, time int) error {
	if err := sql.Require(step.Pos, sql.Level2, "#window.gap"); err != nil {
		return err
	}
	length, err := b.constants().interval(step.Args[1], "the gap", r.fields[time].Type)
	if err != nil {
		return err
	}
	if err := b.constants().options("#window.gap", step.Options).done(); err != nil {
		return err
	}
	if err := s.bind(); err != nil {
		return err
	}
	node.Op = aggregate.Gap{Selection: s.Selection, Time: time, Length: length, Purge: b.purge}
	node.Meaning = fmt.Sprintf("gap %s by %s", r.meanings(r.column(time)), r.meanings(s.GroupBy...))
	return nil
}

// bindTumbleOrHop is bindGap for those.
func bindTumbleOrHop(b *queryBinder, s *selectionBinder, node *plan.Node, step sql.Step, r rows, time int) error {
	def := aggregate.Windows{Time: time, Purge: b.purge}
	if err := windowLengths(b, step, &def, r.fields[time].Type); err != nil {
		return err
	}
	o := b.constants().options("#window."+step.Name.Text, step.Options)
	def.Fill = o.boolean("fill", false)
	def.Timeout = o.duration("timeout", 0)
	calendarOptions(o, &def, r.fields[time].Type)
	if err := o.done(); err != nil {
		return err
	}
	if err := s.bind(); err != nil {
		return err
	}
	def.Selection = s.Selection
	node.Op = def
	node.Meaning = fmt.Sprintf("%s %s of %d every %d us in %s%s by %s", node.Name, r.meanings(r.column(time)),
		def.Size.Length(), def.Slide.Length(), def.Zone, calendarMeaning(def), r.meanings(s.GroupBy...))
	if len(s.GroupBy) > 0 && def.Fill {
		node.Unbounded = b.keepsEvery("group")
	}
	return nil
}

// eventWindowInput binds the rows that enter the window. As it keeps none, filters after it apply to those too.
func eventWindowInput(b *queryBinder, in *sql.StreamInput, at int, q *sql.StreamQuery) (rows, error) {
	step := in.Steps[at]
	refuse := func(pos sql.Pos, what string) (rows, error) {
		return rows{}, sql.Errorf(pos, sql.FeatureNotSupported,
			"#window.%s keeps aggregates, not rows, so it cannot go with %s", step.Name.Text, what).
			WithHint("use two queries, with a stream between them")
	}
	for _, later := range in.Steps[at+1:] {
		if later.Kind != sql.FilterStep {
			return refuse(later.Pos, "a later #"+later.Name.Text)
		}
	}
	switch {
	case q.Section != nil:
		return refuse(q.Section.Pos, "a cross section")
	case q.Let != nil || q.Time != nil:
		return refuse(step.Pos, "let")
	case wantedKinds(q) == row.ExpiredRows:
		return refuse(q.Output.Pos, "expired events")
	}
	r, err := readInput(b, in, "")
	if err == nil {
		r, err = bindSteps(b, r, slices.Concat(in.Steps[:at], in.Steps[at+1:]))
	}
	if err != nil {
		return rows{}, err
	}
	if r.expires {
		return refuse(step.Pos, "another window")
	}
	return b.filter(r, q.Where)
}

// eventWindowTime checks the number of a step's arguments, and returns the rows with the column of its first.
func eventWindowTime(b *queryBinder, r rows, step sql.Step) (_ rows, time int, _ error) {
	arguments, usage := 2, sql.Fold(step.Name.Text)+"(time, length)"
	if step.Name.Is("hop") {
		arguments = 3
		usage = hopUsage
	}
	if len(step.Args) != arguments {
		return rows{}, 0, sql.Errorf(step.Pos, sql.InvalidParameterValue, "#window.%s takes %d arguments, not %d",
			step.Name.Text, arguments, len(step.Args)).
			WithHint("write #window.%s", usage)
	}
	at, err := b.binder(r).Bind(step.Args[0])
	if err == nil {
		err = b.useAsTime(r, at, step.Args[0].Position())
	}
	if err != nil {
		return rows{}, 0, err
	}
	r, columns := b.compute(r, at)
	return r, columns[0], nil
}

const hopUsage = "hop(time, length, step)"

// windowLengths reads the length and the step of a tumble or hop over times of type t.
func windowLengths(b *queryBinder, step sql.Step, def *aggregate.Windows, t column.Type) (err error) {
	def.Size, err = b.constants().windowLength(step.Args[1], "the window's length", t)
	def.Slide = def.Size
	if err != nil || !step.Name.Is("hop") {
		return err
	}
	def.Slide, err = b.constants().windowLength(step.Args[2], "the window's step", t)
	switch {
	case err != nil:
		return err
	case def.Slide.Length() > def.Size.Length():
		return wrongArgument(step.Args[2], "the window's step", "at most its length").WithHint("write #window.%s", hopUsage)
	case (def.Size.Months == 0) != (def.Slide.Months == 0):
		return sql.Errorf(step.Args[2].Position(), sql.InvalidParameterValue, "the length and the step must both be in months, or neither")
	case def.Overlap() > aggregate.MaxOverlap:
		return sql.Errorf(step.Args[2].Position(), sql.ProgramLimitExceeded,
			"each row would be in %d windows; the limit is %d", def.Overlap(), aggregate.MaxOverlap).
			WithHint("take a longer step")
	}
	return nil
}
