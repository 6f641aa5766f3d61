package sql

import "strconv"

func (p *printer) annotations(list Annotations) {
	for _, a := range list {
		p.annotation(a)
		p.text(" ")
	}
}

func (p *printer) annotation(a *Annotation) {
	p.text("@")
	p.qualifier(a.Namespace, ":")
	p.quotedIf(false, a.Name.Text)
	prefix := "("
	printList(p, prefix, a.Elements, p.element)
	if len(a.Elements) > 0 {
		prefix = ", "
	}
	printList(p, prefix, a.Nested, p.annotation)
	p.textIf(len(a.Elements)+len(a.Nested) > 0, ")")
}

func (p *printer) element(e Element) {
	if e.Key.Text != "" {
		p.dottedName(e.Key)
		p.text(" = ")
	}
	p.literal(e.Value)
}

func (p *printer) define(annotations Annotations, kind string, name Name) {
	p.annotations(annotations)
	p.text("define ", kind)
	p.nameAfter(" ", name)
}

func (p *printer) columnDef(c ColumnDef) {
	p.qualifier(c.Name, " ")
	p.typeName(c.Type)
	p.textIf(c.NotNull, " not null")
	p.exprAfter(" default ", c.Default)
}

// defineTable writes a primary key as its annotation.
func (p *printer) defineTable(s *DefineTable) {
	p.style = streamingStyle
	if s.Create {
		p.annotations(s.Annotations)
		p.style = sqlStyle
		p.text("create table")
		p.textIf(s.IfNotExists, " if not exists")
		p.nameAfter(" ", s.Name)
	} else {
		p.define(s.Annotations, "table", s.Name)
	}
	printParenthesised(p, " ", s.Columns, p.columnDef)
}

func (p *printer) defineWindow(s *DefineWindow) {
	p.define(s.Annotations, "window", s.Name)
	printParenthesised(p, " ", s.Columns, p.columnDef)
	p.stepCall(" ", s.Window)
	p.textIf(s.Events != AllEvents, " output ", wordFor(eventKinds, s.Events), " events")
}

func (p *printer) defineFunction(s *DefineFunction) {
	kind := "function"
	if s.Aggregate {
		kind = "aggregate"
	}
	p.define(s.Annotations, kind, s.Name)
	if s.Language.Text != "" {
		p.nameAfter("[", s.Language)
		p.text("]")
	} else {
		p.text("(")
		printList(p, "", s.Params, p.columnDef)
		p.text(")")
	}
	if s.Results[0].Name.Text == "" {
		printList(p, " return ", s.Results, p.columnDef)
	} else {
		printParenthesised(p, " return ", s.Results, p.columnDef)
	}
	p.text(" ", delimitBody(s.Body))
}

// delimitBody puts a function's body in braces or, if it would end them early, in dollar quotes that it does not end.
func delimitBody(body string) string {
	text := "{" + body + "}"
	for n := 0; tokenLength(text+" ") != len(text); n++ {
		delimiter := "$body" + strconv.Itoa(n) + "$"
		text = delimiter + body + delimiter
	}
	return text
}

func (p *printer) defineAggregation(s *DefineAggregation) {
	p.define(s.Annotations, "aggregation", s.Name)
	p.text(" from ")
	p.aliasedInput(s.Input)
	printList(p, " select ", s.Items, p.selectItem)
	printList(p, " group by ", s.GroupBy, p.expr)
	p.text(" aggregate")
	if s.By != nil {
		p.exprAfter(" by ", s.By)
	}
	printList(p, " every ", s.Units, func(unit TimeUnit) { p.text(timeUnitNames[unit]) })
}
