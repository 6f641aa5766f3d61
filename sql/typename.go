package sql

// typeName parses a type in either dialect.
func (p *parser) typeName() TypeName {
	if !p.atName() {
		panic(p.expected("a type"))
	}
	t := TypeName{Pos: p.pos(), Name: p.lowerName().Text}
	if p.accept(".") {
		t.Name = p.lowerName().Text
	}
	switch t.Name {
	case "double":
		t.Name += p.moreWords("precision")
	case "character", "char", "bit":
		t.Name += p.moreWords("varying")
	}
	if p.at("(") && p.peek(1).kind == numberToken {
		t.Modifiers = parenthesised(p, func() int { return int(p.wholeNumber().Int) })
	}
	if t.Name == "timestamp" || t.Name == "time" {
		t.Name += p.moreWords("with", "time", "zone") + p.moreWords("without", "time", "zone")
	}
	if t.IsRefined() && t.Pos.Source.isLowered && t.Pos.Level() < Level2 {
		panic(NotYet(t.Pos, "this form of the type "+t.Name))
	}
	t.Array = p.accept("array")
	for p.at("[") && (p.then("]") || p.peek(1).kind == numberToken && p.spells(p.peek(2), "]")) {
		p.index, t.Array = int(p.peek(0).closer)+1, true
	}
	return t
}

// moreWords accepts these words and returns them, each after a space.
func (p *parser) moreWords(words ...string) (text string) {
	if p.accept(words...) {
		for _, word := range words {
			text += " " + word
		}
	}
	return text
}

var literalTypes = wordSet(`bigint bool boolean bytea char character date decimal double float float4 float8 inet int int2 int4 int8
	integer interval json jsonb long name numeric oid real regclass smallint string text time timestamp timestamptz timetz uuid varchar`)

// typedLiteral parses a type and a string, as in date '2020-01-01', if they come next. Otherwise it returns nil.
func (p *parser) typedLiteral() *Cast {
	if !p.isString(p.peek(1)) && !p.then("with", "without", "precision", "varying", "(") || !literalTypes[p.keyword()] {
		return nil
	}
	if p.then("(") && (p.peek(2).kind != numberToken || !p.spells(p.peek(3), ")")) {
		return nil
	}
	start := p.index
	typ := p.typeName()
	if !p.atString() {
		p.index = start
		return nil
	}
	text := p.stringLiteral()
	if typ.Name == "interval" && p.atAny("year", "month", "day", "hour", "minute", "second") {
		if p.then("to") {
			panic(unsupported(p.pos(), "a range of interval fields").WithHint("name the units in the text, as in interval '1 day 2 hours'"))
		}
		text.Text += " " + p.lowerName().Text
	}
	return &Cast{Pos: typ.Pos, X: text, Type: typ}
}
