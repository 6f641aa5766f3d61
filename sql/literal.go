package sql

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

func (p *parser) newLiteral(pos Pos, kind LiteralKind, text string) *Literal {
	if len(p.literals) == 0 {
		const tokensPerLiteral, mostAtOnce = 2, 32
		p.literals = make([]Literal, min((len(p.tokens)-p.index)/tokensPerLiteral+1, mostAtOnce))
	}
	literal := &p.literals[0]
	p.literals = p.literals[1:]
	literal.Pos, literal.Kind, literal.Text = pos, kind, text
	return literal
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
		literal.Bool = p.spells(p.advance(), "true")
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

func (p *parser) sign() (negative bool) { return !p.accept("+") && p.accept("-") }

func (p *parser) number() *Literal {
	pos, negative := p.pos(), p.sign()
	if p.kind() != numberToken {
		panic(p.expected("a number"))
	}
	t := p.advance()
	if next := p.peek(0); next.kind == wordToken && next.start == t.end && !p.streaming {
		panic(p.expected("a space or an operator after the number"))
	}
	digits, suffix := p.textOf(t), byte(0)
	if last := digits[len(digits)-1]; isNumberSuffix(last) {
		digits, suffix = digits[:len(digits)-1], last|' '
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
	if literal.Float, err = strconv.ParseFloat(digits, bits); err != nil {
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

// durationUnits has the microseconds in each unit. Months and years are Siddhi's.
var durationUnits = func() map[string]int64 {
	const day = 24 * time.Hour
	units := map[string]int64{}
	for names, length := range map[string]time.Duration{
		"us µs microsec microsecond microseconds":     time.Microsecond,
		"ms millis millisec millisecond milliseconds": time.Millisecond,
		"s sec secs second seconds":                   time.Second,
		"m min mins minute minutes":                   time.Minute,
		"h hr hrs hour hours":                         time.Hour,
		"day days":                                    day,
		"week weeks":                                  7 * day,
		"month months":                                30 * day,
		"year years":                                  365 * day,
	} {
		for name := range strings.FieldsSeq(names) {
			units[name] = length.Microseconds()
		}
	}
	return units
}()

// atDuration reports whether a number and a unit come next.
func (p *parser) atDuration() bool {
	n := 0
	if p.atAny("-", "+") {
		n++
	}
	unit := p.peek(n + 1)
	return p.peek(n).kind == numberToken && unit.kind == wordToken && durationUnits[Fold(p.textOf(unit))] != 0
}

// neverBareAliases are the units that PostgreSQL takes as an alias only after as.
var neverBareAliases = wordSet("year month day hour minute second")

// unitIsAlias reports whether the unit of the duration that comes next ends an item
// of a SQL select list, and so names it, as in: select total / 1000 ms.
func (p *parser) unitIsAlias() bool {
	unit := p.index + 1
	if p.atAny("-", "+") {
		unit++
	}
	return !p.streaming && unit+1 == p.itemEnd && !neverBareAliases[Fold(p.textOf(p.tokens[unit]))]
}

// duration parses one or more numbers with units, or a bare number of milliseconds.
func (p *parser) duration() *Literal {
	pos, negative := p.pos(), p.sign()
	if p.atString() {
		panic(p.expected("a duration").WithHint("a duration has no quotes, as in 500 ms or 1 min 30 sec"))
	}
	if p.kind() != numberToken {
		panic(p.expected("a duration").WithHint("a duration is written like 500 ms or 1 min 30 sec"))
	}
	var total int64
	if !p.atDuration() {
		total = addDuration(0, p.wholeNumber(), durationUnits["ms"])
	} else {
		for p.kind() == numberToken && p.atDuration() {
			amount := p.number()
			total = addDuration(total, amount, durationUnits[Fold(p.textOf(p.advance()))])
		}
	}
	literal := p.newLiteral(pos, DurationLiteral, p.src.Text[pos.Offset:p.tokens[p.index-1].end])
	if literal.Int = total; negative {
		literal.Int = -total
	}
	return literal
}

// longestDuration leaves room to add a duration to any time.
const longestDuration = math.MaxInt64 / 2

func addDuration(total int64, amount *Literal, unit int64) int64 {
	if float64(total)+(float64(amount.Int)+amount.Float)*float64(unit) > longestDuration {
		panic(Errorf(amount.Pos, NumericValueOutOfRange, "the duration is out of range"))
	}
	return total + amount.Int*unit + int64(math.Round(amount.Float*float64(unit)))
}

// lengthOfTime parses a duration that is not negative.
func (p *parser) lengthOfTime() *Literal {
	d := p.duration()
	if d.Int < 0 {
		panic(Errorf(d.Pos, InvalidParameterValue, "this duration cannot be negative"))
	}
	return d
}

func (p *parser) isString(t token) bool {
	return t.kind == stringToken || t.kind == escapedToken || t.kind == dollarToken || t.kind == quotedToken && p.streaming
}

func (p *parser) atString() bool { return p.isString(p.peek(0)) }

func (p *parser) stringLiteral() *Literal {
	if !p.atString() {
		panic(p.expected("a string in quotes"))
	}
	pos, kind, text := p.pos(), p.kind(), p.text()
	switch {
	case kind == escapedToken:
		text = unescape(pos, text[2:len(text)-1])
	case kind == dollarToken || strings.HasPrefix(text, tripleQuote):
		width := delimiterWidth(text)
		text = text[width : len(text)-width]
	default:
		text = unquote(text)
	}
	p.advance()
	return p.newLiteral(pos, StringLiteral, text)
}

// delimiterWidth measures the {, """ or $tag$ that starts text.
func delimiterWidth(text string) int {
	switch text[0] {
	case '{':
		return 1
	case '"':
		return len(tripleQuote)
	}
	return strings.IndexByte(text[1:], '$') + 2
}

func unquote(text string) string {
	quote, inner := text[:1], text[1:len(text)-1]
	if !strings.Contains(inner, quote) {
		return inner
	}
	return strings.ReplaceAll(inner, quote+quote, quote)
}

// unescape returns the value of the inside of an E'...' string.
func unescape(pos Pos, s string) string {
	out := make([]byte, 0, len(s))
	for s != "" {
		switch s[0] {
		case '\\':
			out, s = appendEscape(pos, out, s[1:])
		case '\'':
			out, s = append(out, '\''), s[2:]
		default:
			out, s = append(out, s[0]), s[1:]
		}
	}
	text := string(out)
	if i := invalidByte(text); i >= 0 {
		panic(notUTF8(pos, text[i]))
	}
	return text
}

// appendEscape decodes what follows a backslash, and returns the rest of s.
func appendEscape(pos Pos, out []byte, s string) ([]byte, string) {
	if i := strings.IndexByte("bfnrt", s[0]); i >= 0 {
		return append(out, "\b\f\n\r\t"[i]), s[1:]
	}
	if value, n := leadingDigits(s, 8, 3); n > 0 {
		return append(out, byte(value)), s[n:]
	}
	if value, n := leadingDigits(s[1:], 16, 2); s[0] == 'x' && n > 0 {
		return append(out, byte(value)), s[1+n:]
	}
	if s[0] != 'u' && s[0] != 'U' {
		return append(out, s[0]), s[1:]
	}
	r, s := unicodeEscape(s)
	if utf16.IsSurrogate(r) && strings.HasPrefix(s, `\u`) {
		var low rune
		low, s = unicodeEscape(s[1:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			r = pair
		}
	}
	if !utf8.ValidRune(r) {
		panic(Errorf(pos, SyntaxError, "invalid Unicode escape").WithHint(`write \uXXXX or \UXXXXXXXX`))
	}
	return utf8.AppendRune(out, r), s
}

// unicodeEscape decodes uXXXX or UXXXXXXXX. The rune is negative if digits are missing.
func unicodeEscape(s string) (rune, string) {
	width := 4
	if s[0] == 'U' {
		width = 8
	}
	value, n := leadingDigits(s[1:], 16, width)
	if n < width {
		return -1, s
	}
	return rune(value), s[1+n:]
}

func leadingDigits(s string, base, most int) (value uint64, n int) {
	for n = min(most, len(s)); n > 0; n-- {
		if value, err := strconv.ParseUint(s[:n], base, 32); err == nil {
			return value, n
		}
	}
	return 0, 0
}
