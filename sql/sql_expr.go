package sql

import "strings"

// The precedence of PostgreSQL's operators, from the loosest. Those of one rank group from the left.
const (
	orRank = iota + 1
	andRank
	isRank
	comparisonRank
	membershipRank // between, in, like, similar to, overlaps
	otherRank
	sumRank
	productRank
	powerRank // also at time zone
)

// symbolRanks has the operators that are symbols.
var symbolRanks = func() map[string]int {
	ranks := map[string]int{}
	for rank, symbols := range map[int]string{
		comparisonRank: "= <> != < <= > >=",
		otherRank:      "|| -> ->> #> #>> #- @? @@ @> <@ && ? ?| ?& ~ ~* !~ !~* ~~ ~~* !~~ !~~* & | # << >> ^@",
		sumRank:        "+ -",
		productRank:    "* / %",
		powerRank:      "^",
	} {
		for symbol := range strings.FieldsSeq(symbols) {
			ranks[symbol] = rank
		}
	}
	return ranks
}()

// sqlExpr parses an expression in the SQL dialect.
func (p *parser) sqlExpr() Expr {
	defer p.leave(p.enter())
	return p.sqlExprFrom(orRank)
}

// sqlExprFrom parses an expression whose operators have this rank or a tighter one.
func (p *parser) sqlExprFrom(least int) Expr {
	x := p.sqlPrefixed()
	for rank := p.operatorRank(); rank >= least; rank = p.operatorRank() {
		x = p.operation(x, rank)
		p.link()
	}
	return x
}

// operatorRank returns the rank of the operator that comes next, or 0 if none does.
func (p *parser) operatorRank() int {
	word := p.keyword()
	switch {
	case word == "or":
		return orRank
	case word == "and":
		return andRank
	case word == "is", word == "isnull", word == "notnull":
		return isRank
	case p.atAny(membershipWords...), word == "not" && p.then(membershipWords...), p.at("overlaps", "("),
		word == "escape" && (p.isString(p.peek(1)) || p.peek(1).kind == paramToken || p.then("(") && p.pos().Level() >= Level2):
		return membershipRank
	case p.at("operator", "("):
		return otherRank
	case p.at("at", "time", "zone"):
		return powerRank
	}
	return symbolRanks[word]
}

var membershipWords = []string{"in", "between", "like", "ilike", "similar"}

// operation parses the operator that comes next and its right side. x is its left side.
func (p *parser) operation(x Expr, rank int) Expr {
	pos, word := p.pos(), p.keyword()
	switch {
	case p.acceptAny("and", "or"):
		return &Binary{Pos: pos, Op: Operator(word), Left: x, Right: p.sqlExprFrom(rank + 1)}
	case p.acceptAny("isnull", "notnull"):
		return &IsNull{Pos: pos, X: x, Not: word == "notnull"}
	case p.accept("is"):
		return p.sqlAfterIs(pos, x)
	case p.accept("at", "time", "zone"):
		return namedCall(pos, "timezone", p.sqlExprFrom(rank+1), x)
	case p.accept("overlaps"):
		return overlaps(pos, x, p.sqlExprFrom(rank+1))
	case p.accept("escape"):
		return withEscape(pos, x, p.sqlExprFrom(rank+1))
	case rank == membershipRank:
		return p.sqlMembership(x)
	}
	return p.rightSide(pos, x, p.symbolOperator(), rank)
}

// symbolOperator parses a symbol, or operator(pg_catalog.~), which psql sends.
func (p *parser) symbolOperator() Operator {
	qualified := p.accept("operator", "(")
	if qualified {
		p.accept("pg_catalog", ".")
	}
	symbol := p.keyword()
	if symbolRanks[symbol] == 0 {
		panic(p.expected("an operator"))
	}
	p.advance()
	if qualified {
		p.expect(")")
	}
	return operatorOf(symbol)
}

// rightSide parses what follows an operator: an operand, or any or all and their values.
func (p *parser) rightSide(pos Pos, x Expr, op Operator, rank int) Expr {
	if p.atAny("any", "some", "all") && p.then("(") {
		q := &Quantified{Pos: pos, X: x, Op: op, All: p.at("all")}
		p.advance()
		if p.atSubquery() {
			q.Query = p.parenthesisedQuery()
			return q
		}
		p.expect("(")
		q.Array = p.sqlExpr()
		p.expect(")")
		return q
	}
	right := p.sqlExprFrom(rank + 1)
	switch op {
	case "~~", "~~*", "!~~", "!~~*":
		return &Like{Pos: pos, X: x, Pattern: right, Not: op[0] == '!', IgnoreCase: op[len(op)-1] == '*'}
	case "^@":
		return namedCall(pos, "starts_with", x, right)
	}
	return &Binary{Pos: pos, Op: op, Left: x, Right: right}
}

func (p *parser) sqlAfterIs(pos Pos, x Expr) Expr {
	not := p.accept("not")
	same, different := distinctness(not)
	switch {
	case p.acceptAny("null", "unknown"):
		return &IsNull{Pos: pos, X: x, Not: not}
	case p.atAny("true", "false"):
		return &Binary{Pos: pos, Op: same, Left: x, Right: p.constant()}
	case p.accept("distinct", "from"):
		return p.rightSide(pos, x, different, isRank)
	}
	panic(p.expected("null, true, false, unknown or distinct from"))
}

// distinctness returns the operators of "is true" and of "is distinct from", or with not those of their negations.
func distinctness(not bool) (same, different Operator) {
	if not {
		return IsDistinct, IsNotDistinct
	}
	return IsNotDistinct, IsDistinct
}

// similarPattern is the function that turns a pattern of similar to into a regular expression.
const similarPattern = "similar_to_escape"

// sqlMembership parses [not] in, between, like or similar to, with its right side.
func (p *parser) sqlMembership(x Expr) Expr {
	pos := p.pos()
	not := p.accept("not")
	var negation Operator
	if not {
		negation = "!"
	}
	switch p.choose(membershipWords...) {
	case "in":
		return p.sqlIn(pos, x, not)
	case "between":
		return p.sqlBetween(pos, x, not)
	case "like":
		return p.rightSide(pos, x, negation+"~~", membershipRank)
	case "ilike":
		return p.rightSide(pos, x, negation+"~~*", membershipRank)
	}
	p.expect("to")
	return &Binary{Pos: pos, Op: negation + "~", Left: x, Right: namedCall(pos, similarPattern, p.sqlExprFrom(otherRank))}
}

func (p *parser) sqlIn(pos Pos, x Expr, not bool) Expr {
	switch {
	case !p.atSubquery():
		return &InList{Pos: pos, X: x, Not: not, List: parenthesised(p, p.sqlExpr)}
	case not:
		return &Quantified{Pos: pos, X: x, Op: Ne, All: true, Query: p.parenthesisedQuery()}
	}
	return &Quantified{Pos: pos, X: x, Op: Eq, Query: p.parenthesisedQuery()}
}

func (p *parser) sqlBetween(pos Pos, x Expr, not bool) Expr {
	defer p.leave(p.enter())
	between := &Between{Pos: pos, X: x, Not: not, Symmetric: p.at("symmetric")}
	p.acceptAny("symmetric", "asymmetric")
	between.Low = p.sqlExprFrom(isRank)
	p.expect("and")
	between.High = p.sqlExprFrom(otherRank)
	return between
}

// withEscape adds the escape character to x, which must be a like or a similar to.
func withEscape(pos Pos, x, escape Expr) Expr {
	if similar, ok := x.(*Binary); ok {
		if pattern, ok := similar.Right.(*Call); ok && pattern.Name.Text == similarPattern && len(pattern.Args) == 1 {
			pattern.Args = append(pattern.Args, escape)
			return similar
		}
	}
	like, ok := x.(*Like)
	if !ok || like.Escape != nil {
		panic(Errorf(pos, SyntaxError, "escape can only follow like and its pattern"))
	}
	like.Escape = escape
	return like
}

func overlaps(pos Pos, left, right Expr) Expr {
	call := namedCall(pos, "overlaps")
	for _, side := range []Expr{left, right} {
		period, ok := side.(*Row)
		if !ok || len(period.Fields) != 2 {
			panic(Errorf(pos, SyntaxError, "overlaps needs (start, end) or (start, length) on each side"))
		}
		call.Args = append(call.Args, period.Fields...)
	}
	return call
}

// sqlPrefixed parses an operand with its prefix and suffix operators. A not reaches as far as the next and or or.
func (p *parser) sqlPrefixed() Expr {
	if p.atNumber() || !p.atAny("not", "-", "+", "~") {
		return p.sqlSuffixed(p.sqlOperand())
	}
	defer p.leave(p.enter())
	pos, op := p.pos(), Operator(p.keyword())
	p.advance()
	switch op {
	case Not:
		return &Unary{Pos: pos, Op: op, X: p.sqlExprFrom(isRank)}
	case Add:
		return p.sqlPrefixed()
	}
	return &Unary{Pos: pos, Op: op, X: p.sqlPrefixed()}
}

func (p *parser) sqlSuffixed(x Expr) Expr {
	for {
		switch pos := p.pos(); {
		case p.accept("::"):
			x = &Cast{Pos: pos, X: x, Type: p.typeName()}
		case p.at("["):
			x = p.subscript(x, p.sqlExpr)
		case p.at(".", "*", ")") && p.afterLoneArgument():
			p.expect(".", "*") // f(t.*) is f(t)
		case p.at(".", "*"):
			panic(unsupported(pos, ".* inside an expression").WithHint("name the columns"))
		case p.accept("."):
			x = &Field{Pos: pos, X: x, Name: p.name()}
		case p.accept("collate"):
			p.relationName() // all text sorts by code point
		default:
			return x
		}
		p.link()
	}
}

// afterLoneArgument reports whether the last tokens were a call's name, its bracket and a name.
func (p *parser) afterLoneArgument() bool {
	if p.index < 3 {
		return false
	}
	function, bracket, name := p.tokens[p.index-3], p.tokens[p.index-2], p.tokens[p.index-1]
	word := Fold(p.textOf(function))
	return p.isName(function) && word != "row" && !reservedWords[word] && p.spells(bracket, "(") && p.isName(name)
}
