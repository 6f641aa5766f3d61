package sql

// from rewrites a from clause, or the using of a delete.
func (r *rewriter) from() {
	defer r.leave(r.enter())
	r.emit("from")
	r.advance()
	r.list(func() {
		r.joins()
		r.link()
	})
}

// joins rewrites a table and those joined to it. For tidb each join is a left
// join with an on, the one form whose grouping it never changes. The mark in the on has the real kind.
func (r *rewriter) joins() {
	r.table()
	var open []*Join // those that wait for their on or using
	for {
		cross := r.at("cross")
		if join := r.sqlJoinWords(); join != nil {
			r.emit("left join")
			r.table()
			r.link()
			if cross || join.Natural {
				r.emit("on")
				r.leaf(carry(join))
			} else {
				open = append(open, join)
			}
			continue
		}
		if len(open) == 0 {
			return
		}
		r.joinCondition(open[len(open)-1])
		open = open[:len(open)-1]
	}
}

func (p *parser) atAsofJoin() bool { return p.at("asof") && p.then("join", "left", "inner") }

// sqlJoinWords parses the words up to join if they come next, and otherwise returns nil.
func (p *parser) sqlJoinWords() *Join {
	if !p.atAsofJoin() && !p.atAny("join", "inner", "left", "right", "full", "cross", "natural") {
		return nil
	}
	join := &Join{Pos: p.pos()}
	if !p.accept("cross") {
		join.Asof = p.accept("asof")
		join.Natural = p.accept("natural")
		if word := p.keyword(); p.acceptAny("left", "right", "full") {
			join.Kind = outerJoins[word]
			p.accept("outer")
		} else {
			p.accept("inner")
		}
		join.Asof = join.Asof || join.Kind <= LeftJoin && !join.Natural && p.accept("asof")
	}
	p.expect("join")
	return join
}

func (r *rewriter) joinCondition(join *Join) {
	r.emit("on")
	start := r.here()
	if r.choose("on", "using") == "using" {
		join.Using = r.names()
		r.leaf(carry(join))
		return
	}
	r.expression()
	r.wrap(start, func(args []Expr) Expr {
		join.On = args[0]
		return carry(join)
	})
}

func (r *rewriter) table() {
	pos, lateral := r.pos(), r.accept("lateral")
	derived := func(e Expr, alias TableAlias, _ bool) FromItem {
		return &DerivedTable{Pos: pos, Lateral: lateral, Query: e.(*Subquery).Query, Alias: alias}
	}
	switch {
	case r.atSubquery():
		r.computedTable(r.parenthesisedQuery, derived)
	case r.at("(", "from"):
		panic(unsupported(pos, "a streaming query inside a SQL query").
			WithHint("run it by itself, or insert it into a stream and select from that"))
	case r.atAliasedJoin():
		r.computedTable(r.joinAsQuery, derived)
	case r.at("("):
		r.parenthesisedJoin()
	case r.atCall() && !reservedWords[r.keyword()]:
		r.computedTable(r.call, func(e Expr, alias TableAlias, ordinality bool) FromItem {
			call, ok := e.(*Call)
			if !ok {
				panic(Errorf(pos, WindowingError, "window functions are not allowed in from"))
			}
			return &FunctionTable{Pos: pos, Call: call, Ordinality: ordinality, Alias: alias}
		})
	default:
		r.leaf(carry[FromItem](&TableRef{Pos: pos, Table: r.tableName(), Alias: r.tableAlias()}))
	}
}

func (r *rewriter) parenthesisedJoin() {
	defer r.leave(r.enter())
	r.pass("(")
	r.joins()
	r.require(")")
}

func (p *parser) atAliasedJoin() bool {
	after := parser{cursor: p.cursor}
	after.index = int(p.peek(0).closer) + 1
	return p.at("(") && after.index > p.index && (after.at("as") || after.atBareAlias())
}

// joinAsQuery spells (a join b) as (select * from a join b).
func (r *rewriter) joinAsQuery() {
	defer r.leave(r.enter())
	pos := r.pos()
	r.pass("(")
	r.emit("select")
	r.leaf(carry(head{body: selectAll(pos, nil)}))
	r.emit("from")
	r.joins()
	r.require(")")
}

func selectAll(pos Pos, from FromItem) *SelectCore {
	return &SelectCore{Pos: pos, Items: []SelectItem{{Expr: &Star{Pos: pos}}}, From: from}
}

// computedTable spells a subquery or a function in from as (select mark(...)).
func (r *rewriter) computedTable(source func(), build func(e Expr, alias TableAlias, ordinality bool) FromItem) {
	r.emit("(select")
	start, isCall := r.here(), !r.at("(")
	source()
	ordinality := isCall && r.accept("with", "ordinality")
	alias := r.tableAlias()
	r.wrap(start, func(args []Expr) Expr { return carry(build(args[0], alias, ordinality)) })
	r.emit(")")
}

func (p *parser) tableName() RelationName {
	if p.at("only") && p.isName(p.peek(1)) && !p.then("as", "set", "where") {
		p.advance()
	}
	if reservedWords[p.keyword()] || !p.atName() && !p.at("!") {
		panic(p.reserved("a table"))
	}
	return p.relationName()
}

// reserved is the error for a place that needs a name.
func (p *parser) reserved(what string) *Error {
	err := p.expected(what)
	if err.Hint == "" && reservedWords[p.keyword()] && (p.then(",", ")", "from", "=", "<", ">", "as") || p.peek(1).kind == endToken) {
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
