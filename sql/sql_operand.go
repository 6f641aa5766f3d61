package sql

import "strings"

// bareFunctions are called without parentheses.
var bareFunctions = wordSet(`current_catalog current_date current_role current_schema current_time current_timestamp current_user
	localtime localtimestamp session_user`)

func namedCall(pos Pos, name string, args ...Expr) *Call {
	return &Call{Pos: pos, Name: Name{Pos: pos, Text: name}, Args: args}
}

func (p *parser) sqlOperand() Expr {
	if literal := p.constant(); literal != nil {
		return literal
	}
	if cast := p.typedLiteral(); cast != nil {
		return cast
	}
	pos, word := p.pos(), p.keyword()
	switch {
	case p.kind() == paramToken:
		return p.param()
	case p.atSubquery():
		return &Subquery{Pos: pos, Query: p.parenthesisedQuery()}
	case word == "(":
		return p.rowOrParentheses()
	case p.accept("row", "("):
		return &Row{Pos: pos, Fields: p.exprsUntil(")", p.sqlExpr)}
	case p.accept("["), p.accept("array", "["):
		return &Array{Pos: pos, Elements: p.exprsUntil("]", p.sqlExpr)}
	case word == "case":
		return p.caseExpr(p.sqlExpr)
	case bareFunctions[word]:
		p.advance()
		if !p.accept("(", ")") && p.accept("(") {
			return p.withPrecision(namedCall(pos, word))
		}
		return namedCall(pos, word)
	case !p.atName() || reservedWords[word]:
		panic(p.expectedName("an expression"))
	case !p.atCall():
		return p.column()
	}
	if special := p.specialForm(); special != nil {
		return special
	}
	return p.sqlCall()
}

// withPrecision parses the rest of current_timestamp(3) and its like.
func (p *parser) withPrecision(clock *Call) Expr {
	digits := int(p.wholeNumber().Int)
	p.expect(")")
	name, hasSeconds := clockTypes[clock.Name.Text]
	if !hasSeconds || digits >= 6 {
		return clock
	}
	return &Cast{Pos: clock.Pos, X: clock, Type: TypeName{Pos: clock.Pos, Name: name, Modifiers: []int{digits}}}
}

var clockTypes = map[string]string{"current_timestamp": "timestamptz", "localtimestamp": "timestamp", "current_time": "time", "localtime": "time"}

func (p *parser) rowOrParentheses() Expr {
	pos := p.pos()
	fields := parenthesised(p, p.sqlExpr)
	if len(fields) == 1 {
		return fields[0]
	}
	return &Row{Pos: pos, Fields: fields}
}

// atCall knows Siddhi's prefixes by name, since in SQL a[i:f(x)] is a slice.
func (p *parser) atCall() bool {
	qualified := p.then(".") || p.then(":") && p.atAny("math", "str", "time", "regex", "json")
	return p.atName() && (p.then("(") || qualified && p.isName(p.peek(2)) && p.spells(p.peek(3), "("))
}

func (p *parser) sqlCall() *Call {
	call := &Call{Pos: p.pos(), Name: p.name()}
	if p.acceptAny(".", ":") {
		if !call.Name.Is("pg_catalog") {
			call.Namespace = call.Name
		}
		call.Name = p.name()
	}
	p.callArguments(call)
	if p.accept("filter", "(") {
		p.expect("where")
		call.Filter = p.sqlExpr()
		p.expect(")")
	}
	if p.atAny("ignore", "respect") && p.then("nulls") {
		panic(unsupported(p.pos(), p.keyword()+" nulls"))
	}
	if p.at("over") {
		call.Over = p.overClause()
	}
	return call
}

// namedArgument reads name => value as 'name' = value, and any other argument as it is.
func (p *parser) namedArgument() Expr {
	if !p.then("=>") {
		return p.sqlExpr()
	}
	pos := p.pos()
	name := p.newLiteral(pos, StringLiteral, p.settingValue())
	p.expect("=>")
	return &Binary{Pos: pos, Op: Eq, Left: name, Right: p.sqlExpr()}
}

// callArguments parses the brackets of a call, with the order by inside them or after them.
func (p *parser) callArguments(call *Call) {
	p.expect("(")
	call.Star = p.accept("*")
	if !call.Star && !p.at(")") {
		if !p.accept("all") {
			call.Distinct = p.accept("distinct")
		}
		argument := p.sqlExpr
		if strings.HasPrefix(Fold(call.Name.Text), "read_") {
			argument = p.namedArgument
		}
		call.Args = commaList(p, argument)
	}
	if p.at("=>") {
		panic(unsupported(p.pos(), "naming an argument").WithHint("give the arguments in order"))
	}
	if !p.at("order") {
		p.endList(")")
		call.WithinGroup = p.accept("within", "group", "(")
		if !call.WithinGroup {
			return
		}
	}
	p.expect("order", "by")
	call.OrderBy = commaList(p, p.orderKey)
	p.endList(")")
}
