package sql

// input parses what follows from, into q.
func (p *parser) input(q *StreamQuery) {
	if p.atAny("every", "not", "(") || p.then("=") {
		q.Input = p.pattern()
		return
	}
	start := p.index
	left := p.aliasedInput()
	switch {
	case p.atAny("->", ",", "and", "or", "<", "+", "*", "?"):
		p.index = start
		q.Input = p.pattern()
	case p.at("merge"):
		q.Input, q.Time = p.merge(left)
	default:
		if join := p.joinWords(); join != nil {
			q.Input = p.join(join, left)
			return
		}
		q.Input = left
		q.On = p.exprAfter("on")
		q.Range = p.aggregationRange()
	}
}

func (p *parser) streamInput() *StreamInput {
	in := &StreamInput{Pos: p.pos(), Stream: p.relationName()}
	for p.atAny("[", "#") {
		in.Steps = append(in.Steps, p.step())
		p.link()
	}
	return in
}

func (p *parser) aliasedInput() *StreamInput {
	in := p.streamInput()
	in.Unidirectional = p.accept("unidirectional")
	if p.accept("as") {
		in.Alias = p.name()
	}
	if !in.Unidirectional {
		in.Unidirectional = p.accept("unidirectional")
	}
	return in
}

func (p *parser) step() Step {
	pos := p.pos()
	p.accept("#")
	switch {
	case p.accept("["):
		step := Step{Pos: pos, Kind: FilterStep, Filter: p.expr()}
		p.expect("]")
		return step
	case p.accept("window", "."):
		return p.stepCall(pos, WindowStep)
	}
	return p.stepCall(pos, FunctionStep)
}

func (p *parser) stepCall(pos Pos, kind StepKind) Step {
	step := Step{Pos: pos, Kind: kind, Name: p.name()}
	if p.accept(":") {
		step.Namespace = step.Name
		step.Name = p.name()
	}
	if p.at(".") {
		panic(p.unexpected().WithHint("a step is written #window.name(...) or #reorder:name(...)"))
	}
	if p.accept("(") {
		step.Args = p.exprsUntil(")", p.expr)
	}
	step.Options = p.options()
	return step
}

// options parses with (name = value, ...) if it comes next.
func (p *parser) options() []Option {
	if !p.accept("with") {
		return nil
	}
	seen := map[string]bool{}
	return parenthesised(p, func() Option {
		name := p.dottedName()
		if seen[FoldCall(name.Text)] {
			panic(Errorf(name.Pos, SyntaxError, "option %q is given twice", name.Text))
		}
		seen[FoldCall(name.Text)] = true
		p.expect("=")
		return Option{Name: name, Value: p.expr()}
	})
}

var outerJoins = map[string]JoinKind{"left": LeftJoin, "right": RightJoin, "full": FullJoin, "outer": FullJoin}

// joinWords parses the words up to join if they come next, and otherwise returns nil.
func (p *parser) joinWords() *JoinInput {
	join := &JoinInput{Pos: p.pos()}
	switch word := p.keyword(); {
	case p.accept("left", "semi"):
		join.Engine = LeftSemiJoin
	case p.accept("full", "snapshot"):
		join.Engine, join.Kind = SnapshotJoin, FullJoin
	case p.acceptAny("asof", "window", "equi", "lookup", "snapshot"):
		join.Engine = JoinEngine(word)
	case p.acceptAny("left", "right", "full", "outer"):
		join.Kind = outerJoins[word]
		p.accept("outer")
	case !p.accept("inner") && word != "join":
		return nil
	}
	p.expect("join")
	return join
}

func (p *parser) join(join *JoinInput, left *StreamInput) *JoinInput {
	join.Left = left
	join.Right = p.aliasedInput()
	p.inBounds = join.Engine == WindowJoin
	join.On = p.exprAfter("on")
	p.inBounds = false
	if join.Engine == SiddhiJoin {
		join.Range = p.aggregationRange()
	} else {
		p.engineClauses(join)
	}
	if another := p.joinWords(); another != nil {
		panic(unsupported(another.Pos, "a second join in one streaming query").
			WithHint("insert the first join into a stream, and join that in another query"))
	}
	return join
}

func (p *parser) engineClauses(join *JoinInput) {
	if p.accept("time") {
		join.Time = commaList(p, p.column)
		if len(join.Time) > 2 {
			panic(Errorf(join.Time[2].Pos, SyntaxError, "time names at most two columns, the left and the right"))
		}
	}
	if join.Engine == WindowJoin {
		join.Window = p.joinWindow()
	} else if p.atAny("between", "since") {
		panic(p.unexpected().WithHint("only a window join has between or since previous"))
	}
	join.Options = p.options()
	// With no clause in between, the last step has taken the options of the join.
	hasClause := join.On != nil || join.Time != nil || join.Window != nil || join.Options != nil
	if steps := join.Right.Steps; len(steps) > 0 && join.Right.Alias.Text == "" && !hasClause {
		last := &steps[len(steps)-1]
		join.Options = last.Options
		last.Options = nil
	}
}

func (p *parser) joinWindow() *JoinWindow {
	window := &JoinWindow{Pos: p.pos()}
	switch {
	case p.accept("since"):
		p.expect("previous")
		window.SincePrevious = true
	case p.accept("between"):
		window.Low = p.duration()
		p.expect("and")
		window.High = p.duration()
	default:
		panic(p.expected("between or since previous").WithHint("a window join needs its window, as in: between -5 sec and 0 sec"))
	}
	return window
}

// aggregationRange parses within and per if either comes next.
func (p *parser) aggregationRange() *AggregationRange {
	if !p.atAny("within", "per") {
		return nil
	}
	r := &AggregationRange{Pos: p.pos()}
	r.From = p.exprAfter("within")
	if r.From != nil {
		r.To = p.exprAfter(",")
	}
	r.Per = p.exprAfter("per")
	return r
}

func (p *parser) merge(first *StreamInput) (*MergeInput, *TimeClause) {
	merge := &MergeInput{Pos: p.pos(), Streams: []*StreamInput{first}}
	for p.accept("merge") {
		merge.Streams = append(merge.Streams, p.aliasedInput())
		p.link()
	}
	merge.Options = p.options()
	var clause *TimeClause
	if p.at("time") {
		clause = p.timeClause()
	}
	if merge.Options == nil {
		merge.Options = p.options()
	}
	return merge, clause
}

func (p *parser) timeClause() *TimeClause {
	clause := &TimeClause{Pos: p.posOf(p.advance()), Column: p.column()}
	if p.accept("since") {
		clause.From = p.value()
	} else if p.accept("between") {
		clause.From = p.value()
		p.expect("and")
		clause.To = p.value()
	}
	return clause
}

func (p *parser) crossSection() *CrossSection {
	section := &CrossSection{Pos: p.pos()}
	p.expect("cross", "section")
	if p.then("by") {
		section.Name = p.name()
	}
	p.expect("by")
	section.Keys = commaList(p, p.expr)
	if p.accept("time") {
		section.Time = p.column()
	}
	if p.at("trigger") {
		section.Trigger = p.sectionTrigger()
	}
	section.LastBatchOnly = p.accept("last")
	if section.LastBatchOnly {
		p.expect("batch", "only")
	}
	section.Options = p.options()
	return section
}

func (p *parser) sectionTrigger() SectionTrigger {
	trigger := SectionTrigger{Pos: p.posOf(p.advance())}
	switch p.choose("per", "every", "key") {
	case "per":
		if p.choose("batch", "row") == "row" {
			trigger.Kind = TriggerPerRow
		}
	case "every":
		trigger.Kind = TriggerEvery
		trigger.Every = p.lengthOfTime()
	default:
		p.expect("count")
		trigger.Kind = TriggerKeyCount
		trigger.Count = p.wholeNumber()
		if !p.accept("or") {
			break
		}
		if p.choose("next", "wait") == "next" {
			trigger.OrNext = p.wholeNumber()
		} else {
			trigger.OrWait = p.lengthOfTime()
		}
	}
	return trigger
}
