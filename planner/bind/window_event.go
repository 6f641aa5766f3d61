package bind

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// eventWindows keep aggregates and no rows, so each is bound together with the selection.
var eventWindows = []string{"tumble", "hop"}

func isEventWindow(step sql.Step) bool {
	return isWindow(step) && slices.ContainsFunc(eventWindows, step.Name.Is)
}

// eventWindowOf returns the index of an input's tumble or hop step, or -1.
func eventWindowOf(in *sql.StreamInput) int { return slices.IndexFunc(in.Steps, isEventWindow) }

// bindEventWindow binds an input with a tumble or hop step, up to and with the selection.
func bindEventWindow(b *queryBinder, in *sql.StreamInput, q *sql.StreamQuery) (rows, error) {
	at := eventWindowOf(in)
	step := in.Steps[at]
	r, err := eventWindowInput(b, in, at, q)
	if err != nil {
		return rows{}, err
	}
	def := aggregate.Windows{Purge: b.purge}
	r, err = eventWindowArguments(b, r, step, &def)
	if err != nil {
		return rows{}, err
	}
	timeType := r.fields[def.Time].Type
	s := newSelectionBinder(b, r, q, column.Field{Name: "window_start_time", Type: timeType},
		column.Field{Name: "window_end_time", Type: timeType})
	if err := s.bind(); err != nil {
		return rows{}, err
	}
	def.Selection = s.Selection
	node := &plan.Node{Name: sql.Fold(step.Name.Text), Detail: "(" + formatAll(step.Args) + ") " + s.describe(), Op: def}
	node.Meaning = fmt.Sprintf("%s %s of %d every %d us in %s by %s",
		node.Name, r.meanings(r.column(def.Time)), def.Size, def.Slide, def.Zone, r.meanings(s.GroupBy...))
	node.Groups = [][]plan.Origin{r.namedColumns(q.GroupBy)}
	if len(s.GroupBy) > 0 && (def.Fill || aggregate.Lasting(s.Calls)) {
		node.Unbounded = b.keepsEvery("group")
	}
	return b.addNamed(node, s.fields, r), nil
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

func eventWindowArguments(b *queryBinder, r rows, step sql.Step, def *aggregate.Windows) (rows, error) {
	arguments, usage := 2, "tumble(time, length)"
	if step.Name.Is("hop") {
		arguments = 3
		usage = "hop(time, length, step)"
	}
	if len(step.Args) != arguments {
		return rows{}, sql.Errorf(step.Pos, sql.InvalidParameterValue, "#window.%s takes %d arguments, not %d",
			step.Name.Text, arguments, len(step.Args)).
			WithHint("write #window.%s", usage)
	}
	at, err := b.binder(r).Bind(step.Args[0])
	if err == nil {
		err = b.useAsTime(r, at, step.Args[0].Position())
	}
	if err == nil {
		def.Size, err = b.constants().interval(step.Args[1], "the window's length", at.Type)
	}
	if err == nil {
		def.Slide, err = b.constants().interval(step.Args[arguments-1], "the window's step", at.Type)
	}
	switch {
	case err != nil:
		return rows{}, err
	case def.Slide > def.Size:
		return rows{}, wrongArgument(step.Args[2], "the window's step", "at most its length").WithHint("write #window.%s", usage)
	case def.Overlap() > aggregate.MaxOverlap:
		return rows{}, sql.Errorf(step.Args[2].Position(), sql.ProgramLimitExceeded,
			"each row would be in %d windows; the limit is %d", def.Overlap(), aggregate.MaxOverlap).
			WithHint("take a longer step")
	}
	r, columns := b.compute(r, at)
	def.Time = columns[0]

	o := b.constants().options("#window."+step.Name.Text, step.Options)
	def.Fill = o.boolean("fill", false)
	def.Timeout = o.duration("timeout", 0)
	def.Zone = option(o, "zone", calendar.Zone{}, func(e sql.Expr, what string) (calendar.Zone, error) { return b.constants().zone(e, what, at.Type) })
	return r, o.done()
}
