package bind

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/operators/join"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// Each engine here reads its options and fills in its node. What is wrong with
// them is kept in joinBinder.options.

const (
	defaultGarbageSize = 5000
	defaultMaxDelay    = 3 * calendar.Second
)

// defaultDelay is that of max_delayed_time. Retained rows need none, since they end.
func defaultDelay(b *queryBinder) int64 {
	if b.plan.Once {
		return join.Never
	}
	return defaultMaxDelay
}

// refuse makes it an error to have given an option.
func (p *joinBinder) refuse(name, why string) {
	if value := p.options.find(name); value != nil && p.options.err == nil {
		p.options.err = sql.Errorf(value.Position(), sql.InvalidParameterValue, "option %s %s", name, why)
	}
}

func (p *joinBinder) ttl() int64 {
	ttl := p.options.duration("ttl", 0)
	if ttl == 0 {
		p.refuse("ttl", "must be above zero")
	}
	return ttl
}

func (p *joinBinder) timed() bool { return len(p.syntax.Time) > 0 }

// order reads what asof and window joins share, given the names of their options for giving up a wait.
func (p *joinBinder) order(waits ...string) (sorted bool) {
	p.options.count("garbage_size", defaultGarbageSize)
	sorted = p.options.boolean("sort_by_time", false)
	if !p.timed() {
		for _, name := range append(waits, "sort_by_time") {
			p.refuse(name, "needs a time column, as in: time ts")
		}
	}
	for _, name := range waits {
		if sorted {
			p.refuse(name, "cannot be combined with sort_by_time")
		}
	}
	return sorted
}

// unbounded says what makes the state grow: the given rows, if any, or else the keys.
func (p *joinBinder) unbounded(rows string) string {
	switch {
	case p.spec.TTL > 0:
		return ""
	case rows != "":
		return rows + "; with (ttl = ...) forgets old ones"
	case p.spec.Purge == 0 && p.syntax.On != nil:
		return "it keeps every key; @purge or with (ttl = ...) forgets idle ones"
	}
	return ""
}

const idleRightRows = "a key without left rows keeps all its right rows"

func (p *joinBinder) asof(node *plan.Node) {
	asof := join.Asof{Spec: p.spec, Sorted: p.order("delayed_time"),
		Delay: p.options.duration("delayed_time", join.Never), Tolerance: p.options.duration("tolerance", join.Never)}
	node.Op = asof
	node.Unbounded = p.unbounded("")
	if p.timed() && !asof.Sorted {
		node.Unbounded = p.unbounded(idleRightRows)
	}
}

func (p *joinBinder) window(defaultDelay int64) (w join.Window, unbounded string) {
	w = join.Window{SincePrevious: p.syntax.Window.SincePrevious, Sorted: p.order("max_delayed_time", "timeout_trigger")}
	if w.SincePrevious || w.Sorted || !p.timed() {
		defaultDelay = join.Never
	}
	w.MaxDelay = p.options.duration("max_delayed_time", defaultDelay)
	w.Timeout = p.options.boolean("timeout_trigger", false)
	if w.Timeout && w.MaxDelay == join.Never {
		p.refuse("timeout_trigger", "needs a max_delayed_time, which has no default here")
	}
	w.ClosedRight = p.options.choice("closed", "left", "right") == "right"
	switch {
	case !w.SincePrevious:
		p.refuse("closed", "is for since previous: between includes both its ends")
	case w.ClosedRight && !p.timed():
		p.refuse("closed", "cannot be 'right' without a time column")
	}
	if w.SincePrevious || p.timed() && !w.Sorted {
		unbounded = p.unbounded(idleRightRows)
	}
	return w, unbounded
}

func (p *joinBinder) equi(node *plan.Node, defaultDelay int64) {
	node.Op = join.Equi{Spec: p.spec, GarbageSize: p.options.count("garbage_size", defaultGarbageSize),
		MaxDelay: p.options.duration("max_delayed_time", defaultDelay)}
}

var matches = map[string]join.Match{"first": join.MatchFirst, "last": join.MatchLast, "all": join.MatchAll}

func bindLookupJoin(b *queryBinder, p *joinBinder, node *plan.Node) error {
	lookup := join.Lookup{Spec: p.spec, Match: matches[p.options.choice("match", "last", "all")]}
	all := lookup.Match == join.MatchAll
	lookup.Inner = p.options.boolean("is_inner_join", all)
	if all && !lookup.Inner {
		p.refuse("is_inner_join", "cannot be false with match = 'all', which is always an inner join")
	}
	if p.table != nil {
		return bindTableLookup(b, p, lookup, node)
	}
	node.Op = lookup
	node.Unbounded = p.unbounded("")
	if all {
		node.Unbounded = p.unbounded("it keeps every right row")
	}
	return nil
}

func bindTableLookup(b *queryBinder, p *joinBinder, lookup join.Lookup, node *plan.Node) error {
	spec := join.TableLookup{Lookup: lookup, Table: p.table.Node}
	for _, step := range p.syntax.Right.Steps {
		if step.Kind != sql.FilterStep {
			return sql.Errorf(step.Pos, sql.SyntaxError, "%s %s can only have filters here", p.table.Kind, p.table.Name)
		}
		filter, err := b.binder(p.sides[join.Right]).Condition(step.Filter)
		if err != nil {
			return err
		}
		spec.Filters = append(spec.Filters, filter)
	}
	node.Op = spec
	node.Reads = []*catalog.Relation{p.table}
	return nil
}

func (p *joinBinder) semi(node *plan.Node) {
	p.options.count("garbage_size", defaultGarbageSize)
	node.Op = join.Semi{Spec: p.spec, Match: matches[p.options.choice("match", "first", "last")]}
	node.Unbounded = p.unbounded("left rows wait for a match without limit")
}

func (p *joinBinder) snapshot(node *plan.Node) {
	snapshot := join.Snapshot{Spec: p.spec, Full: p.syntax.Kind == sql.FullJoin}
	all := p.options.choice("match", "last", "all") == "all"
	node.Unbounded = p.unbounded("")
	for port, name := range []string{join.Left: "keep_left_duplicates", join.Right: "keep_right_duplicates"} {
		snapshot.Sides[port].Time = join.NoTime // It has been checked, and has no effect.
		if p.options.boolean(name, all) {
			snapshot.Match[port] = join.MatchAll
			node.Unbounded = p.unbounded("it keeps every row of a side")
		} else if all {
			p.refuse(name, "cannot be false with match = 'all'")
		}
	}
	node.Op = snapshot
}
