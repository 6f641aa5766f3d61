package sql

// bareFunctions are called without parentheses.
var bareFunctions = wordSet(`current_catalog current_date current_role current_schema current_time current_timestamp current_user
	localtime localtimestamp session_user`)

func namedCall(pos Pos, name string, args ...Expr) *Call {
	return &Call{Pos: pos, Name: Name{Pos: pos, Text: name}, Args: args}
}

func (r *rewriter) sqlOperand() {
	if literal := r.constant(); literal != nil {
		r.leaf(literal)
		return
	}
	if cast := r.typedLiteral(); cast != nil {
		r.leaf(cast)
		return
	}
	switch pos, word := r.pos(), r.keyword(); {
	case r.kind() == paramToken:
		r.leaf(r.param())
	case r.atSubquery():
		r.subquery(pos, ScalarSubquery)
	case word == "(", word == "row" && r.then("("):
		r.row(pos, r.accept("row"))
	case r.accept("["), r.accept("array", "["):
		start := r.here()
		r.arguments("]")
		r.wrap(start, func(args []Expr) Expr { return &Array{Pos: pos, Elements: args} })
	case word == "case":
		r.sqlCase(pos)
	case bareFunctions[word]:
		r.advance()
		if !r.accept("(", ")") && r.accept("(") {
			r.wholeNumber() // the precision is always microseconds
			r.expect(")")
		}
		r.leaf(namedCall(pos, word))
	case !r.atName() || reservedWords[word]:
		panic(r.reserved("an expression"))
	case !r.atCall():
		r.leaf(r.column())
	case !r.specialForm(pos, word):
		r.call()
	}
}

func (r *rewriter) subquery(pos Pos, kind SubqueryKind) {
	start := r.here()
	r.parenthesisedQuery()
	r.wrap(start, func(args []Expr) Expr { return &Subquery{Pos: pos, Kind: kind, Query: args[0].(*Subquery).Query} })
}

// row rewrites (a, b), row(a), or an expression in parentheses.
func (r *rewriter) row(pos Pos, explicit bool) {
	start := r.here()
	r.expect("(")
	if !explicit && r.at(")") {
		panic(r.expected("an expression"))
	}
	r.arguments(")")
	r.wrap(start, func(args []Expr) Expr {
		if len(args) == 1 && !explicit {
			return args[0]
		}
		return &Row{Pos: pos, Fields: args}
	})
}

// arguments rewrites a list that may be empty, and drops its closing bracket.
func (r *rewriter) arguments(closer string) {
	if !r.at(closer) {
		r.list(r.expression)
	}
	r.endList(closer)
}

func (r *rewriter) sqlCase(pos Pos) {
	start := r.here()
	if r.pass("case"); !r.at("when") {
		r.expression()
	}
	for more := true; more; more = r.at("when") {
		r.require("when")
		r.expression()
		r.require("then")
		r.expression()
	}
	if r.pass("else") {
		r.expression()
	}
	r.require("end")
	r.wrap(start, func(args []Expr) Expr {
		args[0].(*Case).Pos = pos
		return args[0]
	})
}

// atCall knows Siddhi's prefixes by name, since in SQL a[i:f(x)] is a slice.
func (p *parser) atCall() bool {
	qualified := p.then(".") || p.then(":") && p.atAny("math", "str", "time", "regex", "json")
	return p.atName() && (p.then("(") || qualified && p.isName(p.peek(2)) && p.spells(p.peek(3), "("))
}

func (r *rewriter) call() {
	call, start := &Call{Pos: r.pos(), Name: r.name()}, r.here()
	if r.acceptAny(".", ":") {
		if call.Namespace, call.Name = call.Name, r.name(); call.Namespace.Is("pg_catalog") {
			call.Namespace = Name{}
		}
	}
	r.callArguments(call, start)
	filtered := r.accept("filter", "(")
	if filtered {
		r.expect("where")
		r.separate(start)
		r.expression()
		r.expect(")")
	}
	r.wrap(start, func(args []Expr) Expr {
		if filtered {
			args, call.Filter = args[:len(args)-1], args[len(args)-1]
		}
		for _, arg := range args {
			if key, ok := arg.(*carried[OrderItem]); ok {
				call.OrderBy = append(call.OrderBy, key.value)
			} else {
				call.Args = append(call.Args, arg)
			}
		}
		return call
	})
	if r.atAny("ignore", "respect") && r.then("nulls") {
		panic(unsupported(r.pos(), r.keyword()+" nulls"))
	}
	if r.at("over") {
		r.overClause(start)
	}
}

func (r *rewriter) callArguments(call *Call, start int) {
	r.expect("(")
	if call.Star = r.accept("*"); !call.Star && !r.at(")") {
		call.Distinct = !r.accept("all") && r.accept("distinct")
		r.list(r.expression)
	}
	if r.at("=>") {
		panic(unsupported(r.pos(), "naming an argument").WithHint("give the arguments in order"))
	}
	ordered := r.at("order")
	if !ordered {
		r.endList(")")
		call.WithinGroup = r.accept("within", "group", "(")
	}
	if ordered || call.WithinGroup {
		r.expect("order", "by")
		r.separate(start)
		r.list(r.orderKey)
		r.endList(")")
	}
}

// overClause spells f(x) over w as first_value(f(x)) over w, since tidb has over only for functions that it knows.
func (r *rewriter) overClause(start int) {
	pos := r.pos()
	r.wrap(start, func(args []Expr) Expr {
		args[0].(*Call).Over = &WindowSpec{Pos: pos}
		return args[0]
	})
	r.pieces[start].wrappers = append(r.pieces[start].wrappers, windowWrapper)
	r.emit(")")
	if r.pass("over"); r.at("(") {
		r.windowSpec()
	} else {
		r.passName()
	}
}
