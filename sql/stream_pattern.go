package sql

// patternParser remembers whether arrows or commas join the stages.
type patternParser struct {
	*parser
	separator string
}

func (p *parser) pattern() *PatternInput {
	pattern := &PatternInput{Pos: p.pos()}
	stages := patternParser{parser: p}
	pattern.Stages = stages.chain()
	pattern.Sequence = stages.separator == ","
	if p.accept("within") {
		pattern.Within = p.lengthOfTime()
	}
	return pattern
}

func (p *patternParser) chain() []PatternNode {
	defer p.leave(p.enter())
	nodes := p.term()
	for p.atAny("->", ",") {
		if p.separator != "" && !p.at(p.separator) {
			panic(Errorf(p.pos(), SyntaxError, "arrows and commas cannot be mixed").
				WithHint("a pattern has -> between all its stages, and a sequence has commas"))
		}
		p.separator = p.textOf(p.advance())
		nodes = append(nodes, p.term()...)
		p.link()
	}
	return nodes
}

func (p *patternParser) term() []PatternNode {
	if pos := p.pos(); !p.then("=") && p.accept("every") {
		return []PatternNode{&PatternEvery{Pos: pos, Stages: p.group()}}
	}
	return p.group()
}

func (p *patternParser) group() []PatternNode {
	if p.at("(", "from") {
		panic(unsupported(p.pos(), "a query inside from").WithHint("insert it into a stream, and read that stream"))
	}
	if !p.accept("(") {
		return []PatternNode{p.logical()}
	}
	nodes := p.chain()
	if p.at("within") {
		panic(p.unexpected().WithHint("within goes after the whole pattern; to limit a part, compare eventTimestamp() of its rows in a filter"))
	}
	p.expect(")")
	return nodes
}

func (p *patternParser) logical() PatternNode {
	left := p.stage()
	if !p.atAny("and", "or") {
		requireWait(left)
		return left
	}
	both := &PatternLogical{Pos: p.pos(), Op: Operator(p.choose("and", "or")), Left: left, Right: p.stage()}
	for _, side := range []*PatternStage{left, both.Right} {
		if side.Count != nil {
			panic(Errorf(side.Count.Pos, SyntaxError, "a stage beside %s cannot have a count", both.Op))
		}
		if both.Op == Or || left.Absent && both.Right.Absent {
			requireWait(side)
		}
	}
	if p.atAny("and", "or") {
		panic(p.unexpected().WithHint("and and or join exactly two stages"))
	}
	return both
}

func requireWait(stage *PatternStage) {
	if stage.Absent && stage.For == nil {
		panic(Errorf(stage.Pos, SyntaxError, "not needs for and a duration, or and with a stage that happens").
			WithHint("write not %s for 5 sec", stage.Input.Stream))
	}
}

func (p *patternParser) stage() *PatternStage {
	stage := &PatternStage{Pos: p.pos(), Absent: p.accept("not")}
	var alias Name
	if p.then("=") {
		alias = p.name()
		if stage.Absent {
			panic(Errorf(alias.Pos, SyntaxError, "a stage after not has no row, so it cannot have a name"))
		}
		p.advance()
	}
	stage.Input = p.streamInput()
	stage.Input.Alias = alias
	if !stage.Absent {
		stage.Count = p.count()
	} else if p.accept("for") {
		stage.For = p.lengthOfTime()
	}
	return stage
}

func (p *patternParser) count() *PatternCount {
	count := PatternCount{Pos: p.pos(), Max: Unbounded}
	switch {
	case p.accept("*"):
	case p.accept("+"):
		count.Min = 1
	case p.accept("?"):
		count.Max = 1
	case p.accept("<"):
		p.countRange(&count)
	default:
		return nil
	}
	return &count
}

func (p *patternParser) countRange(count *PatternCount) {
	if !p.at(":") {
		count.Min = int(p.wholeNumber().Int)
	}
	if !p.accept(":") {
		count.Max = count.Min
	} else if !p.at(">") {
		count.Max = int(p.wholeNumber().Int)
	}
	p.expect(">")
	if count.Max != Unbounded && count.Max < max(count.Min, 1) {
		panic(Errorf(count.Pos, InvalidParameterValue, "the most rows of a count must be at least 1, and at least its fewest"))
	}
}
