package planner

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/planner/lower"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// noteEventTime has the plan show which columns follow the watermark, given the writers that its streams have so far.
func noteEventTime(c *catalog.Catalog, p *plan.Plan, nodes lower.Nodes) {
	clocks := c.Clocks()
	if !clocks.Of(p.Definition).OnEventTime {
		return
	}
	bound := clocks.BoundColumnsIn(p.Definition)
	p.Bound = map[*plan.Node][]int{}
	for n, node := range nodes {
		p.Bound[n] = bound[node]
	}
}

// ClockNotices says where the rows of a catalog's queries depend on their pace although a stream has a watermark.
func ClockNotices(c *catalog.Catalog) []*sql.Error {
	clocks := c.Clocks()
	var notices []*sql.Error
	for _, d := range c.Definitions() {
		clock := clocks.Of(d)
		if clock.With == nil {
			continue
		}
		warn := func(format string, args ...any) *sql.Error {
			notice := sql.Errorf(d.Statement.Position(), sql.Warning, "%s %s %s", d.Kind, d.Name, fmt.Sprintf(format, args...))
			notices = append(notices, notice)
			return notice
		}
		if !clock.OnEventTime {
			warn("runs on the server's clock, because %s %s has no watermark", clock.Without.Kind, clock.Without.Name).
				WithHint("a query runs on event time only if all its streams have watermarks")
			continue
		}
		for _, table := range changingTables(d) {
			warn("reads %s %s, which can change, so its rows depend on the pace of the input", table.Kind, table.Name).
				WithHint("for the same rows at any pace, fill it first, or join a stream with a watermark in its place")
		}
		for _, target := range d.Targets {
			if target.Kind == catalog.Window {
				warn("writes to window %s, which runs on the server's clock like all that reads it", target.Name).
					WithHint("for event time, insert into a stream, and put the window on that in each query")
			}
		}
		for _, use := range d.Times {
			isInput := slices.ContainsFunc(d.Inputs, func(in catalog.Input) bool { return in.Relation == use.Relation })
			if isInput && !slices.Contains(clocks.BoundColumns(use.Relation), use.Relation.Schema.Index(use.Column)) {
				warn("goes by %s.%s, which does not follow the watermark, so only later rows move that time", use.Relation.Name, use.Column).
					WithHint("explain (logical) shows which columns do")
			}
		}
	}
	return notices
}

// changingTables lists what a definition looks rows up in. Any of it can be written at any time.
func changingTables(d *catalog.Definition) []*catalog.Relation {
	var tables []*catalog.Relation
	for _, used := range d.Uses {
		for _, r := range used.Relations {
			if slices.ContainsFunc(d.Nodes, func(n *operators.Node) bool { return slices.Contains(n.Reads, r.Node) }) {
				tables = append(tables, r)
			}
		}
	}
	return tables
}
