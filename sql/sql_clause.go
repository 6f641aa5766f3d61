package sql

import "strings"

// reservedWords cannot name a column or a table without quotes. They are a part of those that PostgreSQL reserves.
var reservedWords = wordSet(`all and any as asc case desc distinct else end except fetch for from group having in intersect into
	join limit not offset on or order returning select then union using when where with`)

// clauseWords may name a column, but are not taken as an alias without as.
var clauseWords = wordSet(`between collate cross default false full ilike inner is isnull lateral left like natural notnull null
	outer over right similar table tablesample true window`)

// atSubquery reports whether a query in parentheses comes next, and not a join or an expression that starts with one.
func (p *parser) atSubquery() bool {
	for n := 0; n <= maxNesting && p.spells(p.peek(n), "("); n++ {
		afterCloser := p.tokens[p.peek(n).closer+1]
		if n > 0 && !p.spellsAny(afterCloser, ")", "union", "intersect", "except", "order", "limit", "offset", "fetch") {
			return false
		}
		next := p.peek(n + 1)
		if p.spellsAny(next, "select", "with", "table") || p.spells(next, "values") && p.spells(p.peek(n+2), "(") {
			return true
		}
	}
	return false
}

func (p *parser) parenthesisedQuery() *Select {
	p.expect("(")
	q := p.sqlQuery()
	p.expect(")")
	return q
}

func selectAll(pos Pos, from FromItem) *SelectCore {
	return &SelectCore{Pos: pos, Items: []SelectItem{{Expr: &Star{Pos: pos}}}, From: from}
}

// values parses values (...), (...), with this rule for each cell.
func (p *parser) values(cell func() Expr) *Values {
	values := &Values{Pos: p.pos()}
	p.expect("values")
	// Rows share an array, which spares an allocation for each. A cell and its comma are two tokens or more.
	const mostReserved = 64
	cells := make([]Expr, 0, min((len(p.tokens)-p.index)/2, mostReserved))
	for more := true; more; more = p.accept(",") {
		pos, first := p.pos(), len(cells)
		p.expect("(")
		for more := true; more; more = p.accept(",") {
			cells = append(cells, cell())
		}
		p.endList(")")
		row := cells[first:len(cells):len(cells)]
		if len(values.Rows) > 0 && len(row) != len(values.Rows[0]) {
			panic(Errorf(pos, SyntaxError, "values lists must all be the same length: this one has %d, and the first has %d",
				len(row), len(values.Rows[0])))
		}
		values.Rows = append(values.Rows, row)
		if cap(cells)-len(cells) < len(row) && p.at(",") {
			// As many rows again as there are so far.
			cells = make([]Expr, 0, len(row)*len(values.Rows))
		}
	}
	return values
}

func (p *parser) sqlSelectItem() SelectItem {
	if star := p.star(); star != nil {
		return SelectItem{Expr: star}
	}
	outerEnd := p.itemEnd
	p.itemEnd = p.endOfItem()
	item := SelectItem{Expr: p.sqlExpr()}
	p.itemEnd = outerEnd
	if p.at("as", "(") {
		p.advance()
		item.Aliases = p.names()
	} else {
		item.Alias = p.alias()
	}
	return item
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

// namedTable parses a table or a call of a function in from, with its alias.
func (p *parser) namedTable(pos Pos) FromItem {
	if !p.atCall() || reservedWords[p.keyword()] {
		return &TableRef{Pos: pos, Table: p.tableName(), Alias: p.tableAlias()}
	}
	table := &FunctionTable{Pos: pos, Call: p.sqlCall()}
	if table.Call.Over != nil {
		panic(Errorf(pos, WindowingError, "window functions are not allowed in from"))
	}
	table.Ordinality = p.accept("with", "ordinality")
	start := p.index
	if !p.accept("as") || !p.at("(") {
		p.index = start
		table.Alias.Name = p.alias()
	}
	if hasTypes := p.index > start && p.at("(") && p.isName(p.peek(2)); hasTypes {
		p.needsLevel(Level2, "a list of columns with types")
		table.Definitions = parenthesised(p, p.columnDef)
		return table
	}
	p.index = start
	table.Alias = p.tableAlias()
	return table
}

func (p *parser) tableName() RelationName {
	if p.at("only") && p.isName(p.peek(1)) && !p.then("as", "set", "where") {
		p.advance()
	}
	if reservedWords[p.keyword()] || !p.atName() && !p.at("!") {
		panic(p.expectedName("a table"))
	}
	return p.relationName()
}

// expectedName is the error for a place that needs a name, where a reserved word may stand.
func (p *parser) expectedName(what string) *Error {
	err := p.expected(what)
	endsLikeName := p.then(",", ")", "from", "=", "<", ">", "as") || p.peek(1).kind == endToken
	if err.Hint == "" && reservedWords[p.keyword()] && endsLikeName {
		return err.WithHint("if %s is a name here, put it in double quotes", p.text())
	}
	return err
}

func (p *parser) tableAlias() TableAlias {
	alias := TableAlias{Name: p.alias()}
	if alias.Name.Text != "" {
		alias.Columns = p.optionalNames()
	}
	if p.at("tablesample") {
		panic(unsupported(p.pos(), "tablesample").WithHint("write where random() < 0.01"))
	}
	return alias
}

// atAliasedJoin reports whether brackets come next, and an alias after them.
func (p *parser) atAliasedJoin() bool {
	after := parser{cursor: p.cursor}
	after.index = int(p.peek(0).closer) + 1
	return p.at("(") && after.index > p.index && (after.at("as") || after.atBareAlias())
}

func (p *parser) atAsofJoin() bool { return p.at("asof") && p.then("join", "left", "inner") }

func (p *parser) atSQLJoin() bool {
	return p.atAsofJoin() || p.atAny("join", "inner", "left", "right", "full", "cross", "natural")
}

// sqlJoinWords parses the words up to join.
func (p *parser) sqlJoinWords() *Join {
	join := &Join{Pos: p.pos()}
	if p.accept("cross") {
		p.expect("join")
		return join
	}
	join.Asof = p.accept("asof")
	join.Natural = p.accept("natural")
	if word := p.keyword(); p.acceptAny("left", "right", "full") {
		join.Kind = outerJoins[word]
		p.accept("outer")
	} else {
		p.accept("inner")
	}
	if !join.Asof && !join.Natural && join.Kind <= LeftJoin {
		join.Asof = p.accept("asof")
	}
	p.expect("join")
	return join
}

func (p *parser) groupKey() Expr {
	pos := p.pos()
	switch {
	case p.accept("(", ")"):
		return &Row{Pos: pos}
	case p.at("grouping", "sets", "("):
		defer p.leave(p.enter())
		p.expect("grouping", "sets")
		return namedCall(pos, GroupingSets, parenthesised(p, p.groupKey)...)
	}
	return p.sqlExpr()
}

func (p *parser) orderKey() OrderItem { return p.direction(p.sqlExpr()) }

// rowLimit is limit, offset and fetch first, which may come in any order.
type rowLimit struct {
	limit, offset Expr
	withTies      bool
}

func (p *parser) rowLimit() rowLimit {
	var rows rowLimit
	for limited := false; ; {
		switch {
		case !limited && p.accept("limit"):
			limited = true
			if !p.accept("all") {
				rows.limit = p.sqlExpr()
			}
			if p.at(",") {
				panic(p.unexpected().WithHint("write limit n offset m"))
			}
		case !limited && p.accept("fetch"):
			limited = true
			rows.limit, rows.withTies = p.fetchFirst()
		case rows.offset == nil && p.accept("offset"):
			rows.offset = p.sqlExpr()
			p.acceptAny("row", "rows")
		default:
			return rows
		}
	}
}

func (p *parser) fetchFirst() (count Expr, withTies bool) {
	count = wholeLiteral(p.pos(), 1)
	p.choose("first", "next")
	if !p.atAny("row", "rows") {
		count = p.sqlExpr()
	}
	p.choose("row", "rows")
	if p.choose("only", "with") == "only" {
		return count, false
	}
	p.expect("ties")
	return count, true
}

// lockingClause parses for update and its like. It leaves no node: each statement takes effect
// at once, so no transaction could hold the locks.
func (p *parser) lockingClause() {
	p.needsLevel(Level2, "a locking clause")
	p.expect("for")
	switch p.choose("update", "share", "no", "key") {
	case "no":
		p.expect("key", "update")
	case "key":
		p.expect("share")
	}
	if p.accept("of") {
		commaList(p, p.relationName)
	}
	if p.at("skip", "locked") {
		panic(unsupported(p.pos(), "skip locked").
			WithHint("rows are never locked; to take a row from a queue, use update or delete with returning"))
	}
	p.accept("nowait")
}
