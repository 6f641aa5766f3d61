package sql

// Macro is a named expression. A call of it stands for Body, with the arguments in place of the parameters.
type Macro struct {
	Params []Name
	Body   Expr
	Over   *Over // its own window, or nil if it is under the caller's
}

// macro parses (parameters) as expression [over (...)].
func (p *parser) macro() *Macro {
	p.needsLevel(Level2, "define macro")
	m := &Macro{}
	if !p.accept("(", ")") {
		m.Params = parenthesised(p, p.name)
	}
	p.expect("as")
	m.Body = p.expr()
	if p.at("over", "(") {
		p.inMacro = true
		defer func() { p.inMacro = false }()
		m.Over = p.over(p.posOf(p.advance()))
	}
	return m
}

func (p *printer) macro(m *Macro) {
	p.text("(")
	printList(p, "", m.Params, p.name)
	p.text(")")
	p.exprAfter(" as ", m.Body)
	if m.Over != nil {
		p.text(" over ")
		p.over(m.Over)
	}
}
