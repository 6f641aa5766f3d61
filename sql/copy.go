package sql

func (p *parser) copy() *Copy {
	c := &Copy{}
	if p.accept("(") {
		c.Query = p.rowSource()
		p.expect(")", "to")
	} else {
		c.Table = p.relationName()
		c.Columns = p.optionalNames()
		c.From = p.choose("from", "to") == "from"
	}
	switch {
	case p.atString():
		c.File = p.stringLiteral()
	case p.at("program"):
		panic(unsupported(p.pos(), "copy with a program"))
	case c.From:
		p.expect("stdin")
	default:
		p.expect("stdout")
	}
	p.accept("with")
	if p.at("(") {
		c.Options = parenthesised(p, p.copyOption)
	} else {
		for p.kind() != endToken && !p.at("where") {
			c.Options = append(c.Options, p.oldCopyOption())
		}
	}
	if p.at("where") {
		panic(unsupported(p.pos(), "where in copy"))
	}
	return c
}

// copyOption parses a name and its value. The options of explain have the same form.
func (p *parser) copyOption() CopyOption {
	option := CopyOption{Name: p.lowerName()}
	switch {
	case p.atAny(",", ")"):
		option.Value = "true"
	case p.accept("*"):
		option.Value = "*"
	case p.at("("):
		option.Columns = p.names()
	default:
		option.Value = p.settingValue()
	}
	return option
}

func (p *parser) oldCopyOption() CopyOption {
	pos := p.pos()
	word := p.choose("csv", "binary", "header", "freeze", "delimiter", "null", "quote", "escape", "encoding", "force")
	option := CopyOption{Name: Name{Pos: pos, Text: word}}
	switch word {
	case "csv", "binary":
		option.Name.Text, option.Value = "format", word
	case "header", "freeze":
		option.Value = "true"
	case "force":
		if p.accept("not", "null") {
			option.Name.Text = "force_not_null"
		} else {
			option.Name.Text = "force_" + p.choose("quote", "null")
		}
		if p.accept("*") {
			option.Value = "*"
		} else {
			option.Columns = commaList(p, p.name)
		}
	default:
		p.accept("as")
		option.Value = p.stringLiteral().Text
	}
	return option
}
