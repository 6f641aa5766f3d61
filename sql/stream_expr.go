package sql

// The precedence of streaming operators, from the loosest. It is Siddhi's, in
// which not and is null bind tighter than any of these.
const (
	orLevel = iota + 1
	andLevel
	inLevel // also between and like
	equalityLevel
	orderLevel
	concatLevel
	sumLevel
	productLevel
	powerLevel // also at time zone
)

var streamingLevels = map[string]int{
	"or": orLevel, "and": andLevel,
	"in": inLevel, "between": inLevel, "like": inLevel, "ilike": inLevel,
	"==": equalityLevel, "=": equalityLevel, "!=": equalityLevel, "<>": equalityLevel,
	"<": orderLevel, "<=": orderLevel, ">": orderLevel, ">=": orderLevel,
	"||": concatLevel, "->": concatLevel, "->>": concatLevel,
	"+": sumLevel, "-": sumLevel, "*": productLevel, "/": productLevel, "%": productLevel,
	"^": powerLevel,
}

func operatorOf(spelling string) Operator {
	switch spelling {
	case "==":
		return Eq
	case "!=":
		return Ne
	}
	return Operator(spelling)
}

// expr parses a streaming expression.
func (p *parser) expr() Expr { return p.exprFrom(orLevel) }

// value parses an expression that ends before any comparison or logical operator.
func (p *parser) value() Expr { return p.exprFrom(concatLevel) }

// exprAfter parses these words and an expression if they come next, and otherwise returns nil.
func (p *parser) exprAfter(words ...string) Expr {
	if !p.accept(words...) {
		return nil
	}
	return p.expr()
}

// exprFrom parses an expression whose operators are at this level or tighter.
func (p *parser) exprFrom(least int) Expr {
	defer p.leave(p.enter())
	x := p.prefixed()
	for {
		pos, word := p.pos(), p.keyword()
		level := streamingLevels[word]
		if word == "not" && p.then("in", "between", "like", "ilike") {
			level = inLevel
		}
		if p.at("at", "time", "zone") {
			level = powerLevel
		}
		if level < least || word == "between" && p.inBounds {
			return x
		}
		switch level {
		case inLevel:
			x = p.membership(x)
		case powerLevel:
			x = p.powerOrZone(x)
		default:
			p.advance()
			x = &Binary{Pos: pos, Op: operatorOf(word), Left: x, Right: p.exprFrom(level + 1)}
		}
		p.link()
	}
}

// powerOrZone parses ^ or at time zone, with its right side.
func (p *parser) powerOrZone(x Expr) Expr {
	pos := p.pos()
	p.needsLevel(Level2, "this operator in a streaming query")
	if p.accept("^") {
		return namedCall(pos, "pow", x, p.prefixed())
	}
	p.expect("at", "time", "zone")
	return namedCall(pos, "timezone", p.prefixed(), x)
}

// membership parses [not] in, between or like, with its right side.
func (p *parser) membership(x Expr) Expr {
	pos := p.pos()
	not := p.accept("not")
	word := p.choose("in", "between", "like", "ilike")
	switch {
	case word == "between":
		between := &Between{Pos: pos, X: x, Not: not, Low: p.value()}
		p.expect("and")
		between.High = p.value()
		return between
	case word != "in":
		like := &Like{Pos: pos, X: x, Not: not, IgnoreCase: word == "ilike", Pattern: p.value()}
		if p.accept("escape") {
			like.Escape = p.value()
		}
		return like
	case p.at("("):
		return &InList{Pos: pos, X: x, Not: not, List: parenthesised(p, p.expr)}
	case not:
		return &Unary{Pos: pos, Op: Not, X: &InTable{Pos: pos, Cond: x, Table: p.name()}}
	}
	return &InTable{Pos: pos, Cond: x, Table: p.name()}
}

func (p *parser) prefixed() Expr {
	if p.atNumber() || !p.atAny("not", "-", "+") {
		return p.suffixed(p.operand())
	}
	defer p.leave(p.enter())
	pos, op := p.pos(), Operator(p.keyword())
	p.advance()
	if op == Add {
		return p.prefixed()
	}
	return &Unary{Pos: pos, Op: op, X: p.prefixed()}
}

func (p *parser) suffixed(x Expr) Expr {
	for {
		switch pos := p.pos(); {
		case p.accept("is"):
			x = p.afterIs(pos, x)
		case p.accept("::"):
			x = &Cast{Pos: pos, X: x, Type: p.typeName()}
		case p.at("["):
			x = p.stageColumn(p.subscript(x, p.expr))
		default:
			return x
		}
		p.link()
	}
}

// afterIs parses [not] null, true, false or distinct from, with its right side.
func (p *parser) afterIs(pos Pos, x Expr) Expr {
	not := p.accept("not")
	same, different := distinctness(not)
	switch {
	case p.accept("null"):
		return &IsNull{Pos: pos, X: x, Not: not}
	case p.atAny("true", "false"):
		return &Binary{Pos: pos, Op: same, Left: x, Right: p.constant()}
	case p.accept("distinct", "from"):
		return &Binary{Pos: pos, Op: different, Left: x, Right: p.value()}
	}
	panic(p.expected("null, true, false or distinct from"))
}

// subscript parses [i] or [i:j] after x. Here and below, expr is the dialect's rule for an expression.
func (p *parser) subscript(x Expr, expr func() Expr) *Subscript {
	s := &Subscript{Pos: p.pos(), X: x}
	p.expect("[")
	if !p.at(":") {
		s.Index = expr()
	}
	s.Slice = p.accept(":")
	if s.Slice && !p.at("]") {
		s.Upper = expr()
	}
	p.expect("]")
	return s
}

// stageColumn parses the rest of a pattern's stage[i].name if s starts one, and otherwise returns s.
func (p *parser) stageColumn(s *Subscript) Expr {
	stage, ok := s.X.(*Column)
	if !ok || stage.Qualifier.Text != "" || s.Slice || !p.at(".") {
		return s
	}
	p.advance()
	row, ok := AsRowIndex(s.Index)
	if !ok {
		panic(Errorf(s.Index.Position(), SyntaxError, "the index of a pattern's row is a number from 0, last, or last - n"))
	}
	return &Column{Pos: stage.Pos, Qualifier: stage.Name, Row: &row, Name: p.name()}
}

func (p *parser) operand() Expr {
	if literal := p.constant(); literal != nil {
		return literal
	}
	if cast := p.typedLiteral(); cast != nil {
		return cast
	}
	switch pos := p.pos(); {
	case p.kind() == paramToken:
		return p.param()
	case p.accept("("):
		x := p.expr()
		p.expect(")")
		return x
	case p.accept("["), p.accept("array", "["):
		return &Array{Pos: pos, Elements: p.exprsUntil("]", p.expr)}
	case p.at("case") && !p.then(",", ")", "as", "."):
		return p.caseExpr(p.expr)
	case p.at("extract", "(") && p.spells(p.peek(3), "from"):
		p.needsLevel(Level2, "extract(... from ...) in a streaming query")
		p.expect("extract", "(")
		call := namedCall(pos, "extract", p.extractedField(), p.expr())
		p.expect(")")
		return call
	case p.at("#") && p.spells(p.peek(2), "."):
		p.advance()
	case !p.atName() || p.at("insert", "into") || p.at("group", "by") || p.at("order", "by"):
		panic(p.expected("an expression"))
	}
	if p.then("(") || p.then(":") && p.spells(p.peek(3), "(") {
		return p.call()
	}
	return p.column()
}

// exprsUntil parses a list that may be empty, and its closing bracket.
func (p *parser) exprsUntil(closer string, expr func() Expr) []Expr {
	if p.accept(closer) {
		return nil
	}
	list := commaList(p, expr)
	p.endList(closer)
	return list
}

// column parses a name with up to two qualifiers, in either dialect.
func (p *parser) column() *Column {
	c := &Column{Pos: p.pos(), Name: p.name()}
	for c.Schema.Text == "" && !p.at(".", "*") && p.accept(".") {
		c.Schema, c.Qualifier = c.Qualifier, c.Name
		c.Name = p.name()
	}
	return c
}

func (p *parser) call() Expr {
	call := &Call{Pos: p.pos(), Name: p.name()}
	if p.accept(":") {
		call.Namespace = call.Name
		call.Name = p.name()
	}
	p.expect("(")
	call.Star = p.accept("*", ")")
	if !call.Star {
		if !p.then(",", ")") {
			call.Distinct = p.accept("distinct")
		}
		if !p.at(")") {
			call.Args = commaList(p, p.expr)
		}
		if call.Name.Is("cast") && len(call.Args) == 1 && p.accept("as") {
			cast := &Cast{Pos: call.Pos, X: call.Args[0], Type: p.typeName()}
			p.expect(")")
			return cast
		}
		if p.at("order", "by") {
			call.OrderBy = p.callOrder()
		}
		p.endList(")")
	}
	if call.OrderBy == nil && p.accept("within", "group", "(") {
		call.WithinGroup = true
		call.OrderBy = p.callOrder()
		p.endList(")")
	}
	if p.accept("filter", "(", "where") {
		call.Filter = p.expr()
		p.expect(")")
	}
	return call
}

// callOrder parses the order by of an aggregate.
func (p *parser) callOrder() []OrderItem {
	p.needsLevel(Level2, "order by in an aggregate of a streaming query")
	p.expect("order", "by")
	return commaList(p, func() OrderItem { return p.direction(p.expr()) })
}

func (p *parser) caseExpr(expr func() Expr) Expr {
	c := &Case{Pos: p.pos()}
	p.expect("case")
	if !p.at("when") {
		c.Operand = expr()
	}
	for more := true; more; more = p.at("when") {
		p.expect("when")
		cond := expr()
		p.expect("then")
		c.Whens = append(c.Whens, When{Cond: cond, Result: expr()})
	}
	if p.accept("else") {
		c.Else = expr()
	}
	p.expect("end")
	return c
}
