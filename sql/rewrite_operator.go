package sql

import "strings"

// Each of PostgreSQL's levels of precedence, from the loosest, borrows the
// operator that has the same rank in tidb's grammar.
const (
	orRank         = "or"
	andRank        = "and"
	isRank         = "="
	comparisonRank = "|"
	membershipRank = "&" // between, in, like
	otherRank      = "<<"
	sumRank        = "+"
	productRank    = "*"
	powerRank      = "^" // also at time zone
)

var sqlRanks = func() map[string]string {
	ranks := map[string]string{}
	for rank, operators := range map[string]string{
		comparisonRank: "= <> != < <= > >=",
		otherRank:      "|| -> ->> #> #>> @> <@ && ? ?| ?& ~ ~* !~ !~* ~~ ~~* !~~ !~~* & | # << >> ^@",
		sumRank:        "+ -",
		productRank:    "* / %",
		powerRank:      "^",
	} {
		for operator := range strings.FieldsSeq(operators) {
			ranks[operator] = rank
		}
	}
	return ranks
}()

// expression rewrites operands and operators in turn. It is tidb that groups them.
func (r *rewriter) expression() {
	defer r.leave(r.enter())
	for r.predicate(); r.atAny("and", "or"); r.link() {
		pos, op, rank := r.pos(), And, andRank
		if r.spells(r.advance(), "or") {
			op, rank = Or, orRank
		}
		r.infix(rank, func(args []Expr) Expr { return &Binary{Pos: pos, Op: op, Left: args[0], Right: args[1]} })
		r.predicate()
	}
}

// predicate rewrites an expression up to the next and or or.
func (r *rewriter) predicate() {
	for r.signedOperand(); r.operator(); {
		r.link()
	}
}

// infix emits an operator. Its builder gets the left and the right operand.
func (r *rewriter) infix(rank string, build builder) {
	r.operatorMark(rank, mark{build: build}, func() {})
}

// postfix emits an operator with no right operand. Its builder gets the left one, then what inside emits.
func (r *rewriter) postfix(rank string, inside func(), build builder) {
	r.operatorMark(rank, mark{build: build, postfix: true}, inside)
	r.emit(hole)
}

func (r *rewriter) operatorMark(rank string, m mark, inside func()) {
	r.emit(rank + quoteNumber(r.newMark(m)) + "(")
	inside()
	r.emit(")" + rank)
}

// operator rewrites an operator and its right side, if one comes next.
func (r *rewriter) operator() bool {
	switch pos, word := r.pos(), r.keyword(); {
	case sqlRanks[word] != "":
		r.advance()
		r.rightSide(pos, sqlRanks[word], operatorOf(word))
	case r.at("operator", "("):
		r.rightSide(pos, otherRank, r.qualifiedOperator())
	case r.acceptAny("is", "isnull", "notnull"):
		r.is(pos, word)
	case r.accept("at", "time", "zone"):
		r.infix(powerRank, func(args []Expr) Expr { return namedCall(pos, "timezone", args[1], args[0]) })
		r.signedOperand()
	case r.at("overlaps", "("):
		r.advance()
		r.infix(membershipRank, func(args []Expr) Expr { return overlaps(pos, args[0], args[1]) })
		r.signedOperand()
	case word == "escape" && (r.isString(r.peek(1)) || r.peek(1).kind == paramToken):
		r.advance()
		r.infix(membershipRank, func(args []Expr) Expr { return withEscape(pos, args[0], args[1]) })
		r.signedOperand()
	case word == "not" && r.then("in", "between", "like", "ilike", "similar"), r.atAny("in", "between", "like", "ilike", "similar"):
		r.membership(pos, r.accept("not"))
	default:
		return false
	}
	return true
}

// qualifiedOperator parses operator(pg_catalog.~), which psql sends.
func (p *parser) qualifiedOperator() Operator {
	p.expect("operator", "(")
	p.accept("pg_catalog", ".")
	symbol := p.keyword()
	if sqlRanks[symbol] == "" {
		panic(p.expected("an operator"))
	}
	p.advance()
	p.expect(")")
	return operatorOf(symbol)
}

func (r *rewriter) rightSide(pos Pos, rank string, op Operator) {
	if r.atAny("any", "some", "all") && r.then("(") {
		r.quantified(rank, &Quantified{Pos: pos, Op: op, All: r.spells(r.advance(), "all")})
		return
	}
	r.infix(rank, func(args []Expr) Expr {
		switch op {
		case "~~", "~~*", "!~~", "!~~*":
			return &Like{Pos: pos, X: args[0], Pattern: args[1], Not: op[0] == '!', IgnoreCase: op[len(op)-1] == '*'}
		case "^@":
			return namedCall(pos, "starts_with", args...)
		}
		return &Binary{Pos: pos, Op: op, Left: args[0], Right: args[1]}
	})
	r.signedOperand()
}

func (r *rewriter) quantified(rank string, q *Quantified) {
	overRows := r.atSubquery()
	inside := r.parenthesisedQuery
	if !overRows {
		inside = func() {
			r.expect("(")
			r.expression()
			r.expect(")")
		}
	}
	r.postfix(rank, inside, func(args []Expr) Expr {
		if q.X = args[0]; overRows {
			q.Query = args[1].(*Subquery).Query
		} else {
			q.Array = args[1]
		}
		return q
	})
}

func (r *rewriter) is(pos Pos, word string) {
	not := word == "notnull" || word == "is" && r.accept("not")
	same, different := distinctness(not)
	switch {
	case word != "is" || r.acceptAny("null", "unknown"):
		r.postfix(isRank, func() {}, func(args []Expr) Expr { return &IsNull{Pos: pos, X: args[0], Not: not} })
	case r.atAny("true", "false"):
		truth := r.constant()
		r.postfix(isRank, func() {}, func(args []Expr) Expr { return &Binary{Pos: pos, Op: same, Left: args[0], Right: truth} })
	case r.accept("distinct", "from"):
		r.rightSide(pos, isRank, different)
	default:
		panic(r.expected("null, true, false, unknown or distinct from"))
	}
}

// distinctness returns the operators of "is true" and of "is distinct from", or with not those of their negations.
func distinctness(not bool) (same, different Operator) {
	if not {
		return IsDistinct, IsNotDistinct
	}
	return IsNotDistinct, IsDistinct
}

func (r *rewriter) membership(pos Pos, not bool) {
	switch word := r.choose("in", "between", "like", "ilike", "similar"); word {
	case "in":
		r.in(pos, not)
	case "between":
		r.between(pos, not)
	case "similar":
		r.similarTo(pos, not)
	default:
		op := Operator("~~")
		if word == "ilike" {
			op += "*"
		}
		if not {
			op = "!" + op
		}
		r.rightSide(pos, membershipRank, op)
	}
}

// similarPattern is the function that turns a pattern of similar to into a regular expression.
const similarPattern = "similar_to_escape"

func (r *rewriter) similarTo(pos Pos, not bool) {
	r.expect("to")
	op := Operator("~")
	if not {
		op = "!~"
	}
	r.infix(membershipRank, func(args []Expr) Expr {
		return &Binary{Pos: pos, Op: op, Left: args[0], Right: namedCall(pos, similarPattern, args[1])}
	})
	r.signedOperand()
}

func (r *rewriter) in(pos Pos, not bool) {
	if r.atSubquery() {
		q := &Quantified{Pos: pos, Op: Eq}
		if not {
			q.Op, q.All = Ne, true
		}
		r.quantified(membershipRank, q)
		return
	}
	list := func() {
		r.expect("(")
		r.list(r.expression)
		r.endList(")")
	}
	r.postfix(membershipRank, list, func(args []Expr) Expr { return &InList{Pos: pos, X: args[0], List: args[1:], Not: not} })
}

func (r *rewriter) between(pos Pos, not bool) {
	defer r.leave(r.enter())
	symmetric := !r.accept("asymmetric") && r.accept("symmetric")
	build := func(args []Expr) Expr {
		return &Between{Pos: pos, X: args[0], Low: args[1], High: args[2], Not: not, Symmetric: symmetric}
	}
	r.operatorMark(membershipRank, mark{build: build}, r.predicate)
	r.expect("and")
	r.signedOperand()
}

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

// signedOperand rewrites an operand with its prefix and suffix operators.
func (r *rewriter) signedOperand() {
	if r.atNumber() || !r.atAny("not", "-", "+", "~") {
		r.suffixedOperand()
		return
	}
	defer r.leave(r.enter())
	pos, op, start := r.pos(), Operator(r.keyword()), r.here()
	r.advance()
	if op == Not {
		r.predicate()
	} else {
		r.signedOperand()
	}
	if op != Add {
		r.wrap(start, func(args []Expr) Expr { return &Unary{Pos: pos, Op: op, X: args[0]} })
	}
}

func (r *rewriter) suffixedOperand() {
	start := r.here()
	for r.sqlOperand(); ; r.link() {
		switch pos := r.pos(); {
		case r.accept("::"):
			r.castTo(pos, start)
		case r.accept("["):
			r.subscript(pos, start)
		case r.at(".", "*", ")") && r.afterLoneArgument():
			r.index += 2 // f(t.*) is f(t)
		case r.at(".", "*"):
			panic(unsupported(pos, ".* inside an expression").WithHint("name the columns"))
		case r.accept("."):
			name := r.name()
			r.wrap(start, func(args []Expr) Expr { return &Field{Pos: pos, X: args[0], Name: name} })
		case r.accept("collate"):
			r.relationName() // all text sorts by code point
		default:
			return
		}
	}
}

func (r *rewriter) castTo(pos Pos, start int) {
	typ := r.typeName()
	r.wrap(start, func(args []Expr) Expr { return &Cast{Pos: pos, X: args[0], Type: typ} })
}

func (r *rewriter) subscript(pos Pos, start int) {
	bound := func(absent bool) {
		if r.emit(","); absent {
			r.leaf(&Default{})
		} else {
			r.expression()
		}
	}
	noIndex := r.at(":")
	bound(noIndex)
	slice := r.accept(":")
	noUpper := !slice || r.at("]")
	bound(noUpper)
	r.expect("]")
	r.wrap(start, func(args []Expr) Expr {
		s := &Subscript{Pos: pos, X: args[0], Slice: slice}
		if !noIndex {
			s.Index = args[1]
		}
		if !noUpper {
			s.Upper = args[2]
		}
		return s
	})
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
