package sql

var streamClauses = []string{
	"join", "merge", "cross", "time", "let", "where", "select", "group", "having",
	"order", "limit", "offset", "output", "insert", "update", "delete",
}

func (p *parser) streamQuery(annotations Annotations) *StreamQuery {
	q := &StreamQuery{Annotations: annotations}
	if p.accept("from") {
		p.input(q)
		switch {
		case p.at("cross"):
			q.Section = p.crossSection()
		case q.Time == nil && p.at("time"):
			q.Time = p.timeClause()
		}
		if q.Section == nil && p.accept("let") {
			q.Let = p.letColumns()
		}
		q.Where = p.exprAfter("where")
	}
	q.Selection = p.selection()
	if p.at("output") {
		q.Rate = p.outputRate()
	}
	if p.atAny("insert", "update", "delete") {
		q.Output = p.output()
	} else if p.accept("return") && p.atAny("current", "expired", "all", "events") {
		if pos := p.pos(); p.events() != CurrentEvents {
			panic(unsupported(pos, "returning expired rows").
				WithHint("write insert all events into, or insert expired events into, and a stream"))
		}
	}
	if p.kind() != endToken && !p.atAny(";", ")", "end") {
		panic(p.strayClause(q))
	}
	if q.Input == nil && q.Output == nil && annotations == nil {
		panic(p.expected("insert into, update or delete").WithHint("if one of those words is a column here, put it in double quotes"))
	}
	return q
}

// strayClause explains a token that no clause of q took.
func (p *parser) strayClause(q *StreamQuery) *Error {
	err := p.unexpected()
	switch {
	case err.Hint != "" && (q.Output != nil || !p.atAny(streamClauses...)):
		return err
	case p.at("over"):
		return err.WithHint("over follows the whole expression of a let column: let x = sum(v) over (by k every 1 min)")
	case p.atAny(streamClauses...):
		return err.WithHint("the order is: from, cross section or let, where, select, group by, having, order by, limit, offset, output, insert into")
	case p.at("into"):
		return err.WithHint("write insert into")
	case p.atName():
		err.Hint = "a name for a column or a stream needs as before it"
		return err.Suggest(p.keyword(), streamClauses)
	}
	return err
}

func (p *parser) selection() Selection {
	var s Selection
	if p.accept("select") {
		s.Items = commaList(p, p.selectItem)
	}
	s.GroupBy = p.groupBy()
	s.Having = p.exprAfter("having")
	if p.accept("order") {
		p.expect("by")
		s.OrderBy = commaList(p, func() OrderItem { return p.direction(p.expr()) })
	}
	s.Limit = p.exprAfter("limit")
	s.Offset = p.exprAfter("offset")
	return s
}

func (p *parser) groupBy() []Expr {
	if !p.accept("group") {
		return nil
	}
	p.expect("by")
	return commaList(p, p.expr)
}

// star parses * or name.* if it comes next, and otherwise returns nil.
func (p *parser) star() *Star {
	pos := p.pos()
	if p.accept("*") {
		return &Star{Pos: pos}
	}
	for n := 0; n <= 2 && p.isName(p.peek(n)) && p.spells(p.peek(n+1), "."); n += 2 {
		if p.spells(p.peek(n+2), "*") {
			star := &Star{Pos: pos, Qualifier: p.nameOf(p.peek(n))}
			p.index += n + 3
			return star
		}
	}
	return nil
}

func (p *parser) selectItem() SelectItem {
	if star := p.star(); star != nil {
		return SelectItem{Expr: star}
	}
	item := SelectItem{Expr: p.expr()}
	if p.accept("as") {
		item.Aliases = p.optionalNames()
		if item.Aliases == nil {
			item.Alias = p.name()
		}
	}
	return item
}

// direction parses what may follow a key of an order by, in either dialect.
func (p *parser) direction(key Expr) OrderItem {
	item := OrderItem{Expr: key, Desc: p.at("desc")}
	p.acceptAny("asc", "desc")
	if p.accept("nulls") {
		item.Nulls = NullsLast
		if p.choose("first", "last") == "first" {
			item.Nulls = NullsFirst
		}
	}
	return item
}

var rateKinds = map[string]RateKind{"all": RateAll, "first": RateFirst, "last": RateLast, "snapshot": RateSnapshot}

func (p *parser) outputRate() *OutputRate {
	rate := &OutputRate{Pos: p.posOf(p.advance())}
	if word := p.choose("all", "first", "last", "snapshot", "every"); word != "every" {
		rate.Kind = rateKinds[word]
		p.expect("every")
	}
	if !p.then("events", "event") {
		rate.Every = p.lengthOfTime()
		return rate
	}
	if rate.Kind == RateSnapshot {
		panic(Errorf(p.pos(), SyntaxError, "a snapshot is put out every duration, not every number of events"))
	}
	rate.Events = p.wholeNumber()
	p.advance()
	return rate
}

var eventKinds = map[string]Events{"current": CurrentEvents, "expired": ExpiredEvents, "all": AllEvents}

func (p *parser) events() Events {
	if p.accept("events") {
		return CurrentEvents
	}
	events := eventKinds[p.choose("current", "expired", "all")]
	p.expect("events")
	return events
}

func (p *parser) output() *Output {
	out := &Output{Pos: p.pos()}
	switch {
	case p.accept("insert"):
		if p.atAny("current", "expired", "all", "events") {
			out.Events = p.events()
		}
		p.expect("into")
		out.Target = p.relationName()
		if p.accept("for") {
			out.Events = p.events()
		}
		out.PartitionBy = p.exprAfter("partition", "by")
		return out
	case p.accept("delete"):
		out.Action = DeleteAction
	case p.accept("update", "or"):
		p.expect("insert", "into")
		out.Action = UpdateOrInsertAction
	default:
		p.expect("update")
		out.Action = UpdateAction
	}
	out.Target = p.relationName()
	if p.accept("for") {
		out.Events = p.events()
	}
	if out.Action != DeleteAction && p.accept("set") {
		out.Set = commaList(p, func() Assignment { return p.assignment(p.expr) })
	}
	out.On = p.exprAfter("on")
	return out
}

func (p *parser) assignment(value func() Expr) Assignment {
	a := Assignment{Column: p.name()}
	if p.accept(".") {
		a.Table = a.Column
		a.Column = p.name()
	}
	p.expect("=")
	a.Value = value()
	return a
}

func (p *parser) partition(annotations Annotations) *Partition {
	p.expect("partition", "with")
	partition := &Partition{Annotations: annotations, Keys: parenthesised(p, p.partitionKey)}
	closer := "end"
	if p.choose("begin", "(") == "(" {
		closer = ")"
	}
	for more := true; more; more = !p.accept(closer) {
		if p.kind() == endToken {
			panic(p.expected(`"` + closer + `"`).WithHint("a partition holds only queries that start with from"))
		}
		start := p.pos()
		annotations := p.annotations()
		if !p.at("from") {
			panic(p.expected("a query that starts with from"))
		}
		q := p.streamQuery(annotations)
		p.cover(q, start)
		partition.Queries = append(partition.Queries, q)
		for p.at(";") {
			p.advance()
		}
	}
	return partition
}

func (p *parser) partitionKey() PartitionKey {
	key := PartitionKey{Value: p.expr()}
	for p.accept("as") {
		key.Ranges = append(key.Ranges, PartitionRange{Cond: key.Value, Label: p.stringLiteral().Text})
		key.Value = p.exprAfter("or")
		if key.Value == nil {
			break
		}
		if !p.at("as") {
			panic(p.expected("as and a label for the range"))
		}
	}
	p.expect("of")
	key.Stream = p.relationName()
	return key
}
