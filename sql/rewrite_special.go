package sql

import (
	"slices"
	"strings"
)

// specialForm rewrites a call that has keywords among its arguments, if one comes next.
func (r *rewriter) specialForm(pos Pos, word string) bool {
	if !r.then("(") {
		return false
	}
	switch start := r.here(); word {
	case "exists":
		r.advance()
		r.subquery(pos, ExistsSubquery)
	case "array":
		r.advance()
		r.subquery(pos, ArraySubquery)
	case "cast":
		r.index += 2
		r.expression()
		r.expect("as")
		r.castTo(pos, start)
		r.expect(")")
	case "extract":
		return r.extract(pos)
	case "position":
		return r.position(pos)
	case "substring", "overlay":
		return r.substring(pos, word)
	case "trim":
		r.trim(pos)
	case "make_interval":
		return r.makeInterval(pos)
	default:
		return false
	}
	return true
}

// callHas reports whether one of these words stands among the arguments of the call that comes next.
func (p *parser) callHas(words ...string) bool {
	inside := p.cursor
	inside.index++
	inside.tokens = inside.tokens[:max(int(p.peek(1).closer), inside.index)]
	return inside.findOuter(words...) >= 0
}

func (r *rewriter) extract(pos Pos) bool {
	if !r.spells(r.peek(3), "from") {
		return false
	}
	r.index += 2
	field, start := r.newLiteral(r.pos(), StringLiteral, Fold(r.settingValue())), r.here()
	r.expect("from")
	r.expression()
	r.expect(")")
	r.wrap(start, func(args []Expr) Expr { return namedCall(pos, "date_part", field, args[0]) })
	return true
}

func (r *rewriter) position(pos Pos) bool {
	if !r.callHas("in") {
		return false
	}
	defer r.leave(r.enter())
	r.index += 2
	start := r.here()
	for r.signedOperand(); !r.at("in") && r.operator(); {
		r.link()
	}
	r.expect("in")
	r.emit(",")
	r.expression()
	r.expect(")")
	r.wrap(start, func(args []Expr) Expr { return namedCall(pos, "strpos", args[1], args[0]) })
	return true
}

// substring rewrites substring(s from a for b) and overlay(s placing t from a for b).
func (r *rewriter) substring(pos Pos, name string) bool {
	if !r.callHas("from", "for") {
		return false
	}
	r.index += 2
	start := r.here()
	r.expression()
	if name == "overlay" {
		r.expect("placing")
		r.emit(",")
		r.expression()
	}
	if r.emit(","); r.accept("from") {
		r.expression()
	} else {
		r.leaf(wholeLiteral(pos, 1))
	}
	if r.accept("for") {
		r.emit(",")
		r.expression()
	}
	r.expect(")")
	r.wrap(start, func(args []Expr) Expr { return namedCall(pos, name, args...) })
	return true
}

var trimFunctions = map[string]string{"both": "btrim", "leading": "ltrim", "trailing": "rtrim"}

func (r *rewriter) trim(pos Pos) {
	r.index += 2
	name, start := "btrim", r.here()
	if sided, ok := trimFunctions[r.keyword()]; ok {
		name = sided
		r.advance()
	}
	r.accept("from")
	r.expression()
	charactersFirst := r.at("from")
	if r.acceptAny("from", ",") {
		r.emit(",")
		r.expression()
	}
	r.expect(")")
	r.wrap(start, func(args []Expr) Expr {
		if charactersFirst {
			return namedCall(pos, name, args[1], args[0])
		}
		return namedCall(pos, name, args...)
	})
}

// intervalParts are the parameters of make_interval, the one function whose arguments are often named.
var intervalParts = []string{"years", "months", "weeks", "days", "hours", "mins", "secs"}

func (r *rewriter) makeInterval(pos Pos) bool {
	if !r.callHas("=>") {
		return false
	}
	r.index += 2
	start, places := r.here(), []int{}
	r.list(func() {
		place, at := len(places), r.pos()
		if r.then("=>") {
			place = slices.Index(intervalParts, r.choose(intervalParts...))
			r.advance()
		}
		if place >= len(intervalParts) || slices.Contains(places, place) {
			panic(Errorf(at, SyntaxError, "make_interval takes each of %s once", strings.Join(intervalParts, ", ")))
		}
		places = append(places, place)
		r.expression()
	})
	r.endList(")")
	r.wrap(start, func(args []Expr) Expr {
		parts := slices.Repeat([]Expr{wholeLiteral(pos, 0)}, slices.Max(places)+1)
		for i, place := range places {
			parts[place] = args[i]
		}
		return namedCall(pos, "make_interval", parts...)
	})
	return true
}
