package sql

import (
	"slices"
	"strings"
)

// specialForm parses a call that has keywords among its arguments. It returns nil if none comes next.
func (p *parser) specialForm() Expr {
	pos, word := p.pos(), p.keyword()
	switch {
	case !p.then("("):
		return nil
	case p.accept("exists"):
		return &Subquery{Pos: pos, Kind: ExistsSubquery, Query: p.parenthesisedQuery()}
	case p.accept("array"):
		return &Subquery{Pos: pos, Kind: ArraySubquery, Query: p.parenthesisedQuery()}
	}
	var arguments func(Pos) Expr
	switch {
	case word == "cast":
		arguments = p.castArguments
	case word == "trim":
		arguments = p.trimArguments
	case word == "extract" && p.spells(p.peek(3), "from"):
		arguments = p.extractArguments
	case word == "position" && p.callHas("in"):
		arguments = p.positionArguments
	case word == "substring" && p.callHas("from", "for"):
		arguments = p.substringArguments
	case word == "overlay" && p.callHas("from", "for"):
		arguments = p.overlayArguments
	case word == "make_interval" && p.callHas("=>"):
		arguments = p.intervalArguments
	default:
		return nil
	}
	p.expect(word, "(")
	e := arguments(pos)
	p.expect(")")
	return e
}

// callHas reports whether one of these words stands among the arguments of the call that comes next.
func (p *parser) callHas(words ...string) bool {
	inside := p.cursor
	inside.index++
	inside.tokens = inside.tokens[:max(int(p.peek(1).closer), inside.index)]
	return inside.findOuter(words...) >= 0
}

func (p *parser) castArguments(pos Pos) Expr {
	x := p.sqlExpr()
	p.expect("as")
	return &Cast{Pos: pos, X: x, Type: p.typeName()}
}

func (p *parser) extractArguments(pos Pos) Expr {
	return namedCall(pos, "extract", p.extractedField(), p.sqlExpr())
}

// extractedField parses the field of an extract, and the from after it.
func (p *parser) extractedField() Expr {
	pos := p.pos()
	field := p.newLiteral(pos, StringLiteral, Fold(p.settingValue()))
	p.expect("from")
	return field
}

func (p *parser) positionArguments(pos Pos) Expr {
	defer p.leave(p.enter())
	part := p.sqlExprFrom(membershipRank + 1) // the in that follows is no operator
	p.expect("in")
	return namedCall(pos, "position", p.sqlExpr(), part)
}

// substringArguments parses s from a for b.
func (p *parser) substringArguments(pos Pos) Expr {
	return p.fromAndFor(namedCall(pos, "substring", p.sqlExpr()))
}

// overlayArguments parses s placing t from a for b.
func (p *parser) overlayArguments(pos Pos) Expr {
	text := p.sqlExpr()
	p.expect("placing")
	return p.fromAndFor(namedCall(pos, "overlay", text, p.sqlExpr()))
}

// fromAndFor adds the start, which is 1 if absent, and the length if there is one.
func (p *parser) fromAndFor(call *Call) *Call {
	var start Expr = wholeLiteral(call.Pos, 1)
	if p.accept("from") {
		start = p.sqlExpr()
	}
	call.Args = append(call.Args, start)
	if p.accept("for") {
		call.Args = append(call.Args, p.sqlExpr())
	}
	return call
}

var trimFunctions = map[string]string{"both": "btrim", "leading": "ltrim", "trailing": "rtrim"}

func (p *parser) trimArguments(pos Pos) Expr {
	name := "btrim"
	if sided, ok := trimFunctions[p.keyword()]; ok {
		name = sided
		p.advance()
	}
	p.accept("from")
	first := p.sqlExpr()
	switch {
	case p.accept("from"):
		return namedCall(pos, name, p.sqlExpr(), first)
	case p.accept(","):
		return namedCall(pos, name, first, p.sqlExpr())
	}
	return namedCall(pos, name, first)
}

// intervalParts are the parameters of make_interval, the one function whose arguments are often named.
var intervalParts = []string{"years", "months", "weeks", "days", "hours", "mins", "secs"}

func (p *parser) intervalArguments(pos Pos) Expr {
	parts := slices.Repeat([]Expr{wholeLiteral(pos, 0)}, len(intervalParts))
	var given []int
	for more := true; more; more = p.accept(",") {
		part, partPos := len(given), p.pos()
		if p.then("=>") {
			part = slices.Index(intervalParts, p.choose(intervalParts...))
			p.expect("=>")
		}
		if part >= len(intervalParts) || slices.Contains(given, part) {
			panic(Errorf(partPos, SyntaxError, "make_interval takes each of %s once", strings.Join(intervalParts, ", ")))
		}
		given = append(given, part)
		parts[part] = p.sqlExpr()
	}
	return namedCall(pos, "make_interval", parts[:slices.Max(given)+1]...)
}
