package sql

import "slices"

func (p *parser) annotations() Annotations {
	var list Annotations
	for p.at("@") {
		list = append(list, p.annotation())
	}
	return list
}

func (p *parser) annotation() *Annotation {
	defer p.leave(p.enter())
	a := &Annotation{Pos: p.posOf(p.advance()), Name: p.name()}
	if p.accept(":") {
		a.Namespace = a.Name
		a.Name = p.name()
	}
	if !p.accept("(") || p.accept(")") {
		return a
	}
	for more := true; more; more = p.accept(",") {
		if p.at("@") {
			a.Nested = append(a.Nested, p.annotation())
		} else {
			a.Elements = append(a.Elements, p.element())
		}
	}
	p.endList(")")
	return a
}

func (p *parser) element() Element {
	value := p.elementValue()
	if value.Kind != StringLiteral || !p.accept("=") {
		return Element{Value: value}
	}
	return Element{Key: Name{Pos: value.Pos, Text: value.Text}, Value: p.elementValue()}
}

func (p *parser) elementValue() *Literal {
	if p.kind() != wordToken || !p.then(".", "=") {
		if literal := p.constant(); literal != nil {
			return literal
		}
	}
	if !p.atName() {
		panic(p.expected("a value, such as 'text', 10 or 5 sec"))
	}
	word := p.dottedName()
	return p.newLiteral(word.Pos, StringLiteral, word.Text)
}

func (p *parser) define(annotations Annotations) Statement {
	kind := p.choose("stream", "table", "window", "trigger", "function", "aggregate", "aggregation", "macro")
	name := p.name()
	switch kind {
	case "stream":
		return &DefineStream{Annotations: annotations, Name: name, Columns: parenthesised(p, p.streamColumn)}
	case "table":
		return p.tableColumns(&DefineTable{Annotations: annotations, Name: name})
	case "window":
		return p.defineWindow(&DefineWindow{Annotations: annotations, Name: name, Events: AllEvents})
	case "trigger":
		return p.defineTrigger(&DefineTrigger{Annotations: annotations, Name: name})
	case "macro":
		return &DefineFunction{Annotations: annotations, Name: name, Macro: p.macro()}
	case "aggregation":
		return p.defineAggregation(&DefineAggregation{Annotations: annotations, Name: name})
	}
	return p.defineFunction(&DefineFunction{Annotations: annotations, Name: name, Aggregate: kind == "aggregate"})
}

func (p *parser) columnDef() ColumnDef { return ColumnDef{Name: p.name(), Type: p.typeName()} }

func (p *parser) streamColumn() ColumnDef {
	column := p.columnDef()
	if p.at("default") {
		p.needsLevel(Level2, "a default in a stream")
		p.advance()
		column.Default = p.sqlExpr()
	}
	return column
}

func (p *parser) defineWindow(w *DefineWindow) *DefineWindow {
	w.Columns = parenthesised(p, p.columnDef)
	if !p.atName() {
		panic(p.expected("a window, such as time(1 min)"))
	}
	pos := p.pos()
	p.accept("window", ".")
	w.Window = p.stepCall(pos, WindowStep)
	if p.accept("output") {
		w.Events = p.events()
	}
	return w
}

func (p *parser) defineTrigger(t *DefineTrigger) *DefineTrigger {
	p.expect("at")
	switch {
	case p.accept("every"):
		t.Every = p.lengthOfTime()
	case p.atString():
		t.At = p.stringLiteral()
	default:
		panic(p.expected("every and a duration, 'start', or a cron expression in quotes"))
	}
	return t
}

func (p *parser) defineFunction(f *DefineFunction) *DefineFunction {
	if p.accept("[") {
		f.Language = p.name()
		p.expect("]")
	} else if !p.accept("(", ")") {
		f.Params = parenthesised(p, p.columnDef)
	}
	if !p.accept("returns") {
		p.expect("return")
	}
	if p.at("(") {
		f.Results = parenthesised(p, p.columnDef)
	} else {
		f.Results = []ColumnDef{{Type: p.typeName()}}
	}
	p.accept("as")
	if p.kind() != bracesToken && p.kind() != dollarToken {
		panic(p.expected("a body in { } or $$ $$"))
	}
	f.BodyPos = p.pos()
	text := p.textOf(p.advance())
	width := delimiterWidth(text)
	f.Body = text[width : len(text)-width]
	f.BodyPos.Offset += width
	return f
}

func (p *parser) defineAggregation(a *DefineAggregation) *DefineAggregation {
	p.expect("from")
	a.Input = p.aliasedInput()
	p.expect("select")
	a.Items = commaList(p, p.selectItem)
	a.GroupBy = p.groupBy()
	p.expect("aggregate")
	if p.accept("by") {
		a.By = p.column()
	}
	p.expect("every")
	a.Units = commaList(p, p.timeUnit)
	if pos := p.pos(); len(a.Units) == 1 && p.accept("...") {
		last := p.timeUnit()
		if last < a.Units[0] {
			panic(Errorf(pos, InvalidParameterValue, "a range of units runs from the finer to the coarser, as in sec ... day"))
		}
		for unit := a.Units[0] + 1; unit <= last; unit++ {
			a.Units = append(a.Units, unit)
		}
	}
	slices.Sort(a.Units)
	a.Units = slices.Compact(a.Units)
	return a
}

var timeUnitNames = []string{Seconds: "sec", Minutes: "min", Hours: "hour", Days: "day", Months: "month", Years: "year"}

func (p *parser) timeUnit() TimeUnit {
	unit := slices.IndexFunc(timeUnitNames, func(name string) bool { return durationUnits[name] == durationUnits[p.keyword()] })
	if unit < 0 {
		panic(p.expected("sec, min, hour, day, month or year"))
	}
	p.advance()
	return TimeUnit(unit)
}
