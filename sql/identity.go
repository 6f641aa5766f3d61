package sql

// serialTypes has the types that stand for an integer with an identity.
var serialTypes = map[string]string{
	"smallserial": "int", "serial2": "int", "serial": "int", "serial4": "int", "bigserial": "bigint", "serial8": "bigint",
}

// expandSerial turns a column of type serial into the identity column that it stands for.
func (p *parser) expandSerial(column *ColumnDef) {
	integer, ok := serialTypes[column.Type.Name]
	if !ok || column.Type.Array || column.Type.Pos.Level() < Level2 {
		return
	}
	column.Type.Name = integer
	column.Identity = &Identity{Pos: column.Type.Pos, Start: 1, Increment: 1}
}

// identity parses generated always|by default as identity [(options)].
func (p *parser) identity() *Identity {
	p.needsLevel(Level2, "an identity column")
	identity := &Identity{Pos: p.pos(), Start: 1, Increment: 1}
	p.expect("generated")
	identity.Always = p.choose("always", "by") == "always"
	if !identity.Always {
		p.expect("default")
	}
	if p.at("as", "(") {
		panic(unsupported(identity.Pos, "a computed column").WithHint("compute it in the query that writes the table"))
	}
	p.expect("as", "identity")
	if p.accept("(") {
		p.identityOptions(identity)
	}
	return identity
}

func (p *parser) identityOptions(identity *Identity) {
	hasStart := false
	for more := true; more; more = !p.accept(")") {
		switch p.choose("start", "increment", "cache", "no") {
		case "start":
			p.accept("with")
			identity.Start = p.signedWholeNumber()
			hasStart = true
		case "increment":
			p.accept("by")
			identity.Increment = p.signedWholeNumber()
		case "cache":
			p.wholeNumber()
		case "no":
			p.choose("minvalue", "maxvalue", "cycle")
		}
	}
	if identity.Increment == 0 {
		panic(Errorf(identity.Pos, InvalidParameterValue, "the increment must not be zero"))
	}
	if identity.Increment < 0 && !hasStart {
		identity.Start = -1
	}
}

func (p *parser) signedWholeNumber() int64 {
	n := p.number()
	if n.Kind != IntLiteral && n.Kind != LongLiteral {
		panic(Errorf(n.Pos, SyntaxError, "expected a whole number that fits 64 bits"))
	}
	return n.Int
}
