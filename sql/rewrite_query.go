package sql

import "strings"

// head is the first item of each select list that tidb gets. It holds the
// select's own node, or the values or query in parentheses that the select stands for.
type head struct {
	body   SelectBody
	setPos Pos // of the set operator before it
}

// atSubquery reports whether a query in parentheses comes next, and not a join or an expression that starts with one.
func (p *parser) atSubquery() bool {
	for n := 0; n <= maxNesting && p.spells(p.peek(n), "("); n++ {
		if n > 0 && !p.spellsAny(p.tokens[p.peek(n).closer+1], ")", "union", "intersect", "except", "order", "limit", "offset", "fetch") {
			return false
		}
		next := p.peek(n + 1)
		if p.spellsAny(next, "select", "with", "table") || p.spells(next, "values") && p.spells(p.peek(n+2), "(") {
			return true
		}
	}
	return false
}

// query rewrites clauses as they come. It is tidb that checks their order.
func (r *rewriter) query() {
	defer r.leave(r.enter())
	if r.at("with") {
		r.with()
	}
	for r.queryTerm(); r.clause(); {
	}
}

func (r *rewriter) clause() bool {
	switch word := r.keyword(); word {
	case "from":
		r.from()
	case "where", "having":
		r.pass(word)
		r.expression()
	case "group":
		r.require("group", "by")
		r.list(r.groupKey)
	case "window":
		r.pass(word)
		r.list(r.windowDefinition)
	case "order":
		r.require("order", "by")
		r.list(r.orderKey)
	case "limit", "offset", "fetch":
		r.limit()
	case "union", "intersect", "except":
		r.setPos = r.pos()
		r.pass(word)
		if !r.pass("all") {
			r.accept("distinct")
		}
		r.queryTerm()
		r.link()
	case "into":
		panic(unsupported(r.pos(), "select into").WithHint("write insert into ... select"))
	case "for":
		panic(unsupported(r.pos(), "locking rows with for"))
	default:
		return false
	}
	return true
}

func (r *rewriter) with() {
	r.pass("with")
	r.pass("recursive")
	r.list(func() {
		r.passName()
		if r.pass("(") {
			r.list(r.passName)
			r.require(")")
		}
		r.require("as")
		if !r.accept("materialized") {
			r.accept("not", "materialized")
		}
		r.parenthesisedQuery()
		r.link()
	})
}

func (r *rewriter) parenthesisedQuery() {
	r.require("(")
	r.query()
	r.require(")")
}

// queryTerm rewrites the start of an operand of a set operation. For tidb, each is a select.
func (r *rewriter) queryTerm() {
	pos, setPos := r.pos(), r.setPos
	r.emit("select")
	start := r.here()
	var body func(args []Expr) SelectBody
	switch {
	case r.accept("select"):
		r.selectList(pos, setPos)
		return
	case r.accept("values"):
		body = r.values(pos)
	case r.accept("table"):
		table := &TableRef{Pos: r.pos(), Table: r.tableName()}
		body = func([]Expr) SelectBody { return selectAll(pos, table) }
	case r.at("("):
		r.parenthesisedQuery()
		body = func(args []Expr) SelectBody { return args[0].(*Subquery).Query }
	case r.atAny("insert", "update", "delete"):
		panic(unsupported(pos, r.keyword()+" inside a query").
			WithHint("run it as a statement of its own; it may have subqueries"))
	default:
		panic(r.suggest(r.expected("a query"), "select", "values"))
	}
	r.wrap(start, func(args []Expr) Expr { return carry(head{body: body(args), setPos: setPos}) })
	if r.atAny("from", "where", "group", "having", "window") {
		panic(r.unexpected())
	}
}

func (r *rewriter) values(pos Pos) func(rows []Expr) SelectBody {
	r.list(func() {
		row, start := &Row{Pos: r.pos()}, r.here()
		r.expect("(")
		r.list(r.expression)
		r.endList(")")
		r.wrap(start, func(args []Expr) Expr { row.Fields = args; return row })
	})
	return func(rows []Expr) SelectBody {
		values := &Values{Pos: pos}
		for _, row := range rows {
			values.addRow(row.Position(), row.(*Row).Fields)
		}
		return values
	}
}

func (r *rewriter) selectList(pos, setPos Pos) {
	core, start := &SelectCore{Pos: pos}, r.here()
	if r.accept("distinct", "on") {
		r.expect("(")
		r.list(r.expression)
		r.endList(")")
	} else if !r.accept("all") {
		core.Distinct = r.accept("distinct")
	}
	r.wrap(start, func(args []Expr) Expr {
		core.DistinctOn = args
		return carry(head{body: core, setPos: setPos})
	})
	if !r.at("from") {
		r.selectItems()
	}
	if !r.at("from") {
		// tidb has no having or window without a from.
		r.emit("from")
		r.leaf(carry[FromItem](nil))
	}
}

func (r *rewriter) selectItems() {
	r.emit(",")
	defer func(outer int) { r.itemEnd = outer }(r.itemEnd)
	r.list(func() {
		if star := r.star(); star != nil {
			r.leaf(star)
			return
		}
		r.itemEnd = r.endOfItem()
		r.expression()
		if r.at("as", "(") {
			r.advance()
			r.emit(",")
			r.leaf(carry(r.names()))
		} else if r.accept("as") || r.atBareAlias() {
			r.emit("as")
			r.passName()
		}
	})
}

// endOfItem returns the index of the token that follows an item of a select list.
func (c *cursor) endOfItem() int {
	i := c.index
	for i < len(c.tokens)-1 && !c.spellsAny(c.tokens[i], itemEnders...) {
		i = max(i, int(c.tokens[i].closer)) + 1
	}
	return i
}

var itemEnders = strings.Fields(", ) ; from into where group having window order limit offset fetch union intersect except on returning")

// reservedWords cannot name a column or a table without quotes. They are a part of those that PostgreSQL reserves.
var reservedWords = wordSet(`all and any as asc case desc distinct else end except fetch for from group having in intersect into
	join limit not offset on or order returning select then union using when where with`)

// clauseWords may name a column, but are not taken as an alias without as.
var clauseWords = wordSet(`between collate cross default false full ilike inner is isnull lateral left like natural notnull null
	outer over right similar table tablesample true window`)

func (p *parser) atBareAlias() bool {
	word := p.keyword()
	return p.atName() && !reservedWords[word] && !clauseWords[word] && !p.atAsofJoin()
}

// alias parses [as] name if it comes next.
func (p *parser) alias() Name {
	if p.accept("as") || p.atBareAlias() {
		return p.name()
	}
	return Name{}
}

func (r *rewriter) groupKey() {
	switch pos, start := r.pos(), r.here(); {
	case r.accept("(", ")"):
		r.leaf(&Row{Pos: pos})
	case r.accept("grouping", "sets", "("):
		defer r.leave(r.enter())
		r.list(r.groupKey)
		r.endList(")")
		r.wrap(start, func(args []Expr) Expr { return namedCall(pos, GroupingSets, args...) })
	default:
		r.expression()
	}
}

func (r *rewriter) orderKey() {
	start := r.here()
	r.expression()
	item := r.direction(nil)
	r.wrap(start, func(args []Expr) Expr {
		item.Expr = args[0]
		return carry(item)
	})
}

// rowLimit is limit, offset and fetch first together, since tidb takes only numbers there.
type rowLimit struct {
	limit, offset Expr
	ties          bool
}

func (r *rewriter) limit() {
	r.emit("limit")
	var l rowLimit
	for limited := false; ; {
		switch {
		case !limited && r.accept("limit"):
			if limited = true; !r.accept("all") {
				l.limit = r.sqlExpr()
			}
			if r.at(",") {
				panic(r.unexpected().WithHint("write limit n offset m"))
			}
		case !limited && r.accept("fetch"):
			limited = true
			l.limit, l.ties = r.fetchFirst()
		case l.offset == nil && r.accept("offset"):
			l.offset = r.sqlExpr()
			r.acceptAny("row", "rows")
		default:
			r.numberLeaf(carry(l))
			return
		}
	}
}

func (p *parser) fetchFirst() (count Expr, ties bool) {
	count = wholeLiteral(p.pos(), 1)
	p.choose("first", "next")
	if !p.atAny("row", "rows") {
		count = p.sqlExpr()
	}
	p.choose("row", "rows")
	if ties = p.choose("only", "with") == "with"; ties {
		p.expect("ties")
	}
	return count, ties
}
