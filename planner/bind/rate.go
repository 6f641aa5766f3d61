package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/rate"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

var rateNames = map[sql.RateKind]string{sql.RateAll: "all", sql.RateFirst: "first", sql.RateLast: "last", sql.RateSnapshot: "snapshot"}

// bindRated binds the body of a query and then its output rate. What the rate needs
// beside the selected columns, such as the group, is selected after them.
func bindRated(b *queryBinder, q *sql.StreamQuery) (rows, error) {
	if q.Rate == nil {
		return bindBody(b, q)
	}
	def, detail, err := rateOf(b, q)
	if err != nil {
		return rows{}, err
	}
	inner, keys := queryForRate(b, q, def.Mode)
	// A group that stops meeting having must still reach a snapshot, to be taken out.
	b.showsHaving = def.Mode == rate.Groups
	b.showsWindow = def.Mode == rate.Groups || def.Mode == rate.Rows
	b.syntax = inner
	r, err := bindBody(b, inner)
	if err != nil {
		return rows{}, err
	}
	def.Width = len(r.fields) - (len(inner.Items) - max(len(q.Items), 1))
	for i := range keys {
		def.Key = append(def.Key, def.Width+i)
	}
	node := &plan.Node{Name: "output rate", Detail: detail}
	switch {
	case def.Mode == rate.Rows:
		def.Key = steadyColumns(b, q, r)
	case def.Mode == rate.Groups:
		def.Plain = plainColumnsOfSnapshot(b, q, r, def.Width)
	case keys > 0 && def.Mode == rate.First && def.Events > 1:
		def.Purge = b.purge
		node.Unbounded = b.keepsEvery("group")
	case keys > 0 && def.Mode == rate.Latest:
		node.Unbounded = "its output rate remembers every group"
	}
	def.Input = r.schema()
	node.Op = def
	node.Meaning = "output " + rateNames[q.Rate.Kind]
	r = b.addNamed(node, r.fields[:def.Width], r)
	r.expires = false
	return r, nil
}

func rateOf(b *queryBinder, q *sql.StreamQuery) (def rate.Definition, detail string, err error) {
	switch kind := q.Rate.Kind; {
	case kind == sql.RateFirst:
		def.Mode = rate.First
	case kind == sql.RateLast:
		def.Mode = rate.Last
	case kind == sql.RateAll:
	case !expiresRows(b, q.Input):
		def.Mode = rate.Latest
	case aggregatesRows(b, q):
		def.Mode = rate.Groups
	default:
		def.Mode = rate.Rows
	}
	detail = rateNames[q.Rate.Kind] + " every "
	if q.Rate.Every != nil {
		def.Every, err = b.constants().interval(q.Rate.Every, "the period of an output rate", column.Timestamp)
		return def, detail + sql.Format(q.Rate.Every), err
	}
	def.Events = q.Rate.Events.Int
	if def.Events <= 0 {
		err = wrongArgument(q.Rate.Events, "the number of events", "above zero")
	}
	return def, detail + sql.Format(q.Rate.Events) + " events", err
}

// expiresRows reports whether an input has a window that takes its rows back.
func expiresRows(b *queryBinder, input sql.Input) bool {
	switch in := input.(type) {
	case *sql.JoinInput:
		return in.Engine == sql.SiddhiJoin && (expiresRows(b, in.Left) || expiresRows(b, in.Right))
	case *sql.StreamInput:
		if relation := b.catalog.Relation(catalog.NameOf(in.Stream)); relation != nil && relation.Kind == catalog.Window {
			return true
		}
		return eventWindowOf(in) < 0 && slices.ContainsFunc(in.Steps, func(step sql.Step) bool {
			return step.Kind == sql.WindowStep && !step.Name.Is("delay")
		})
	}
	return false
}

// queryForRate returns the query whose rows the rate takes, and how many keys it selects after the items of q.
func queryForRate(b *queryBinder, q *sql.StreamQuery, mode rate.Mode) (inner *sql.StreamQuery, keys int) {
	inner = new(*q)
	inner.Rate = nil
	inner.Items = slices.Clone(q.Items)
	if q.Items == nil {
		inner.Items = []sql.SelectItem{{Expr: &sql.Star{Pos: q.Position()}}}
	}
	add := func(name string, e sql.Expr) {
		inner.Items = append(inner.Items, sql.SelectItem{Expr: e, Alias: sql.Name{Pos: e.Position(), Text: "(" + name + ")"}})
	}
	if mode == rate.Rows {
		inner.GroupBy = nil // it would keep only one of the rows that leave together
	}
	if mode != rate.All {
		keys = len(inner.GroupBy)
	}
	for _, key := range inner.GroupBy[:keys] {
		add("group "+sql.Format(key), selectedAs(q, key))
	}
	if (mode == rate.Rows || mode == rate.Groups) && q.Output != nil {
		inner.Output = new(*q.Output)
		inner.Output.Events = sql.AllEvents
	}
	if mode == rate.Groups {
		pos := q.Rate.Pos
		count := &sql.Call{Pos: pos, Name: sql.Name{Pos: pos, Text: "count"}}
		add("present", &sql.Binary{Pos: pos, Op: sql.Gt, Left: count, Right: &sql.Literal{Pos: pos, Kind: sql.IntLiteral, Text: "0"}})
	}
	return inner, keys
}

// steadyColumns returns the selected columns by which an expired row can be told: all but
// those that, like the clock, differ from when it entered.
func steadyColumns(b *queryBinder, q *sql.StreamQuery, r rows) []int {
	return slices.DeleteFunc(column.Sequence(len(r.fields)), func(i int) bool {
		return slices.ContainsFunc(q.Items, func(item sql.SelectItem) bool {
			return itemName(item) == r.fields[i].Name && isVolatile(b, item.Expr)
		})
	})
}

// isVolatile reports whether an expression calls a function that reads no column and yet can
// give another value each time, as currentTimeMillis and UUID do.
func isVolatile(b *queryBinder, e sql.Expr) (found bool) {
	sql.Walk(e, func(e sql.Expr) bool {
		if call, ok := e.(*sql.Call); ok {
			bound, err := b.binder(rows{}).Bind(call)
			found = found || err == nil && bound.Volatile()
		}
		return !found
	})
	return found
}
