//go:build unix

package pgwire_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

var tableNames = []string{"a", "b", "c"}

// orderedKinds leaves out the kinds whose equal values may look different, so that a row's place would be open.
const orderedKinds = "ilsbtda"

// generator makes random statements whose answers SQL defines. Every operator in them reads a column,
// because PostgreSQL computes constants even in a branch that no row takes.
type generator struct {
	rng     *rand.Rand
	visible []string // the aliases whose columns an expression may read
	mayFail bool
	aliases int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.rng.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.rng.IntN(n) == 0 }

func (g *generator) kindOf(kinds string) kind { return kinds[g.rng.IntN(len(kinds))] }

func (g *generator) constant(k kind) string {
	return fmt.Sprintf("('%s'::%s)", pick(g, texts[k]...), typeNames[k])
}

// table returns the statements that make a table anew.
func (g *generator) table(name string) string {
	columns := []string{"id int primary key"}
	for _, k := range []byte(allKinds) {
		columns = append(columns, string(k)+" "+typeNames[k])
	}
	rows := make([]string, 8+g.rng.IntN(16))
	for id := range rows {
		cells := []string{fmt.Sprint(id)}
		for _, k := range []byte(allKinds) {
			cells = append(cells, pick(g, "null", g.constant(k), g.constant(k), g.constant(k), g.constant(k), g.constant(k)))
		}
		rows[id] = "(" + strings.Join(cells, ", ") + ")"
	}
	return fmt.Sprintf("drop table if exists %[1]s; create table %[1]s (%[2]s); insert into %[1]s values %[3]s",
		name, strings.Join(columns, ", "), strings.Join(rows, ", "))
}

func (g *generator) expression(k kind, depth int) string {
	if depth <= 0 || g.oneIn(5) {
		return pick(g, g.visible...) + "." + string(k)
	}
	form := pick(g, forms[k]...)
	if k != 'j' && g.oneIn(6) {
		form = pick(g, commonForms...)
	}
	form, fails := strings.CutPrefix(form, "!")
	if fails && !g.mayFail {
		return g.expression(k, depth)
	}
	return "(" + g.fill(strings.ReplaceAll(strings.ReplaceAll(form, "$x", "$"+string(k)), "#x", "#"+string(k)), depth-1) + ")"
}

var hole = regexp.MustCompile(`[$#][` + allKinds + `y]\b`)

// fill puts expressions and constants in the holes of a form.
func (g *generator) fill(form string, depth int) string {
	y := g.kindOf(orderedKinds)
	return hole.ReplaceAllStringFunc(form, func(h string) string {
		k := h[1]
		if k == 'y' {
			k = y
		}
		if h[0] == '#' {
			return g.constant(k)
		}
		return g.expression(k, depth)
	})
}

// expressionQuery computes one expression for all rows. If it may fail, that is for one row, so that most rows are still compared.
func (g *generator) expressionQuery() string {
	g.visible = []string{"a"}
	g.mayFail = g.oneIn(3)
	where := ""
	if g.mayFail {
		where = fmt.Sprint(" where id = ", g.rng.IntN(8))
	}
	return fmt.Sprintf("select id, %s from a%s order by id", g.expression(g.kindOf(allKinds), 1+g.rng.IntN(3)), where)
}

func (g *generator) newAlias() string {
	g.aliases++
	return fmt.Sprint("t", g.aliases)
}

// relation returns a query with the columns of a table, in which id is unique.
func (g *generator) relation(depth int) string {
	if depth <= 0 || !g.oneIn(3) {
		return pick(g, tableNames...)
	}
	outer := g.visible
	defer func() { g.visible = outer }()
	alias := g.newAlias()
	g.visible = []string{alias}
	from := g.relation(depth-1) + " " + alias
	return "(" + g.fill(pick(g,
		"select * from "+from+" where $b",
		"select id, $i as i, l, f, $s as s, $b as b, t, d, v, a, j from "+from,
		"select * from "+from+" order by $y, id limit 7",
		"select distinct on (i) * from "+from+" order by i, $y desc, id",
		"select id, count(*) over (partition by b)::int as i, l, f, s, b, t, d, v, a, j from "+from,
		"with w as (select * from "+from+") select * from w where i > 1 union all select * from w where i <= 1 and id % 2 = 0",
	), 1) + ")"
}

// from returns a from clause, and adds its aliases to the visible ones.
func (g *generator) from(depth int) string {
	outer := g.visible
	own := []string{g.newAlias()}
	text := g.relation(depth) + " " + own[0]
	for range pick(g, 0, 0, 1, 1, 2) {
		left, right := pick(g, own...), g.newAlias()
		own = append(own, right)
		g.visible = own
		equality := fmt.Sprintf("%s.%s = %s.%s", left, pick(g, "i", "id", "l"), right, pick(g, "i", "id"))
		on := g.fill(pick(g, equality, equality+" and $b", "("+equality+" and $b) or ($b and "+equality+")",
			fmt.Sprintf("%s.i between %s.i and %[2]s.l", right, left)), 1)
		switch join := pick(g, "join", "join", "left join", "right join", "full join", "lateral"); join {
		case "lateral":
			text += fmt.Sprintf(" left join lateral (select * from b where b.i <= %s.i order by id desc limit 2) %s on %s", left, right, on)
		case "full join": // which PostgreSQL can only do by an equality
			text += fmt.Sprintf(" full join %s %s on %s and %s", g.relation(depth), right, equality, g.expression('b', 1))
		default:
			text += fmt.Sprintf(" %s %s %s on %s", join, g.relation(depth), right, on)
		}
	}
	g.visible = slices.Concat(outer, own)
	return text
}

// condition may have subqueries, which may read the visible columns.
func (g *generator) condition(depth int) string {
	if depth <= 0 || g.oneIn(2) {
		return g.expression('b', 2)
	}
	outer := g.visible
	defer func() { g.visible = outer }()
	value := g.expression('i', 1)
	from := g.from(0)
	own := g.visible[len(g.visible)-1]
	rows := fmt.Sprintf("from %s where %s", from, pick(g, g.condition(depth-1), own+".i = "+pick(g, outer...)+".i"))
	return pick(g,
		"exists (select 1 "+rows+")", "not exists (select 1 "+rows+")",
		value+pick(g, " in", " not in", " > all", " <= any")+" (select "+own+".i "+rows+")",
		value+" < (select "+pick(g, "count(*)", "max("+own+".i)")+" "+rows+")")
}

func (g *generator) query() string {
	g.visible = nil
	g.mayFail = false
	k := g.kindOf(orderedKinds)
	switch g.rng.IntN(5) {
	case 0:
		return g.grouping(k) + " order by 1, 2, 3"
	case 1:
		return g.windows()
	case 2:
		return g.selection(k) + pick(g, " union ", " union all ", " intersect ", " intersect all ", " except ", " except all ") + g.selection(k) + " order by 1, 2"
	}
	return g.selection(k) + " order by 1" + pick(g, "", " desc", " nulls first") + ", 2" + pick(g, "", "", " limit 5 offset 2", " fetch first 3 rows with ties")
}

// rows returns a from clause with its where.
func (g *generator) rows() string {
	g.visible = nil
	from := g.from(2)
	return " from " + from + pick(g, "", " where "+g.condition(2))
}

func (g *generator) selection(k kind) string {
	rows := g.rows()
	return "select " + pick(g, "", "distinct ") + g.expression(k, 1) + " as x, " + g.expression('i', 1) + " as y" + rows
}

func (g *generator) grouping(k kind) string {
	rows := g.rows()
	first, second := g.expression(k, 1), pick(g, g.visible...)+".id % 3"
	all := slices.Concat(aggregateForms, groupForms)
	keys := fmt.Sprintf(pick(g, "%s, %s", "%s, %s", "rollup (%s, %s)", "cube (%s, %s)", "grouping sets ((%s), (%s))"), first, second)
	return fmt.Sprintf("select %s as x, %s as y, grouping(%[1]s, %[2]s), %s, %s%s group by %s%s",
		first, second, g.fill(pick(g, all...), 1), g.fill(pick(g, all...), 1), rows, keys, pick(g, "", " having count(*) > 1"))
}

func (g *generator) windows() string {
	g.visible = nil
	from := g.relation(2)
	g.visible = []string{"w"}
	partition := g.fill(pick(g, "", "partition by $b", "partition by w.id % 3"), 1)
	order := " order by " + g.expression('i', 1) + pick(g, "", " desc", " nulls first")
	frame := fmt.Sprintf(" between %s and %s%s", pick(g, "unbounded preceding", "2 preceding", "current row"),
		pick(g, "current row", "1 following", "unbounded following"), pick(g, "", "", " exclude current row", " exclude group", " exclude ties"))
	calls := []string{
		g.fill(pick(g, peerForms...), 1) + " over (" + partition + order + ")",
		g.fill(pick(g, aggregateForms...), 1) + " over (" + partition + order + pick(g, "", " range"+frame, " groups"+frame) + ")",
		g.fill(pick(g, slices.Concat(rankForms, aggregateForms)...), 1) + " over (" + partition + order + ", id rows" + frame + ")",
	}
	return "select id, " + strings.Join(calls, ", ") + " from " + from + " w order by id"
}

// write changes the table a. It keeps its numbers small, so that no later statement overflows.
func (g *generator) write() string {
	g.mayFail = false
	g.visible = []string{"b"}
	inserted := g.fill("b.id + 3, $i % 20, left($s, 5)", 2)
	wanted := g.expression('b', 1)
	g.visible = []string{"a"}
	where := g.condition(1)
	alone := g.fill("i = $i % 20, b = $b, d = $d", 2)
	g.visible = []string{"a", "b"}
	return g.fill(pick(g,
		"update a set "+alone+" where "+where,
		"update a set s = left($s, 5), l = $l % 50 from b where b.id = a.i and $b",
		"update a set (i, t) = (select min(b.i), max(b.t) from b where b.l < a.l) where "+where,
		"delete from a where id % 4 = 1 and "+where,
		"delete from a using b where a.id = b.i + 4 and $b",
		"insert into a (id, i, s) select "+inserted+" from b where "+wanted+" on conflict do nothing",
		"insert into a (id, i, s) select "+inserted+" from b on conflict (id) do update set i = excluded.i, l = a.i where a.b",
		"merge into a using b on a.id = b.id + 3 when matched and $b and a.id > 9 then delete when matched and $b then update set i = $i % 20"+
			" when not matched and "+wanted+" then insert (id, i, s) values ("+inserted+")",
	), 1)
}
