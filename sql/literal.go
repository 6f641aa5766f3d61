package sql

import (
	"strconv"
	"unicode"
)

func (p *parser) newLiteral(pos Pos, kind LiteralKind, text string) *Literal {
	if len(p.literals) == 0 {
		const tokensPerLiteral, mostAtOnce = 2, 32
		p.literals = make([]Literal, min((len(p.tokens)-p.index)/tokensPerLiteral+1, mostAtOnce))
	}
	literal := &p.literals[0]
	p.literals = p.literals[1:]
	*literal = Literal{Pos: pos, Kind: kind, Text: text}
	return literal
}

// wholeLiteral returns a number that the text only implies.
func wholeLiteral(pos Pos, n int) *Literal {
	return &Literal{Pos: pos, Kind: IntLiteral, Int: int64(n), Text: strconv.Itoa(n)}
}

// constant parses a literal if one comes next, and otherwise returns nil.
func (p *parser) constant() *Literal {
	switch pos := p.pos(); {
	case p.atNumber():
		if p.atDuration() && !p.unitIsAlias() {
			return p.duration()
		}
		return p.number()
	case p.atString():
		return p.stringLiteral()
	case p.at("null"):
		return p.newLiteral(pos, NullLiteral, p.textOf(p.advance()))
	case p.atAny("true", "false"):
		literal := p.newLiteral(pos, BoolLiteral, p.text())
		literal.Bool = p.at("true")
		p.advance()
		return literal
	}
	return nil
}

func (p *parser) param() *Param {
	index, err := strconv.Atoi(p.text()[1:])
	if err != nil || index < 1 || index > MaxParams {
		panic(Errorf(p.pos(), UndefinedParameter, "parameters run from $1 to $%d", MaxParams))
	}
	return &Param{Pos: p.posOf(p.advance()), Index: index}
}

// atNumber reports whether a number comes next, with or without a sign.
// In -1::text the cast binds first, so the sign is an operator.
func (p *parser) atNumber() bool {
	return p.kind() == numberToken || p.peek(1).kind == numberToken && p.atAny("-", "+") && !p.spells(p.peek(2), "::")
}

// sign moves past a sign if one comes next.
func (p *parser) sign() (negative bool) {
	negative = p.at("-")
	p.acceptAny("+", "-")
	return negative
}

func (p *parser) number() *Literal {
	pos := p.pos()
	negative := p.sign()
	if p.kind() != numberToken {
		panic(p.expected("a number"))
	}
	t := p.advance()
	if next := p.peek(0); next.kind == wordToken && next.start == t.end && !p.streaming {
		panic(p.expected("a space or an operator after the number"))
	}
	digits, suffix := p.textOf(t), rune(0)
	if last := digits[len(digits)-1]; isNumberSuffix(last) {
		digits, suffix = digits[:len(digits)-1], unicode.ToLower(rune(last))
	}
	whole := skipDigits(digits, 0) == len(digits)
	if negative {
		digits = "-" + digits
	}
	literal := p.newLiteral(pos, DoubleLiteral, digits)
	if suffix == 'l' || suffix == 0 && whole {
		if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
			literal.Kind, literal.Int = LongLiteral, n
			if suffix == 0 && fitsInt(n) {
				literal.Kind = IntLiteral
			}
			return literal
		}
		if suffix == 'l' {
			panic(Errorf(pos, NumericValueOutOfRange, "a number that ends in L must be whole and fit 64 bits"))
		}
	}
	bits := 64
	if suffix == 'f' {
		literal.Kind, bits = FloatLiteral, 32
	}
	var err error
	literal.Float, err = strconv.ParseFloat(digits, bits)
	if err != nil {
		panic(Errorf(pos, NumericValueOutOfRange, "the number is out of range"))
	}
	return literal
}

// wholeNumber parses an integer that is not negative.
func (p *parser) wholeNumber() *Literal {
	if p.kind() != numberToken {
		panic(p.expected("a whole number"))
	}
	n := p.number()
	if n.Kind != IntLiteral && n.Kind != LongLiteral {
		panic(Errorf(n.Pos, SyntaxError, "expected a whole number that fits 64 bits"))
	}
	return n
}
