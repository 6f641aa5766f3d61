package sql

import (
	"maps"
	"slices"
)

// letColumns parses the columns of a let and the named windows after them.
func (p *parser) letColumns() []LetColumn {
	var columns []LetColumn
	var references []Name // for each column, the window that it names
	for more := true; more; more = p.accept(",") && !p.atNamedWindow() {
		var reference Name
		column := LetColumn{Name: p.name()}
		p.expect("=")
		column.Expr = p.expr()
		if p.at("over", "(") {
			column.Over = p.over(p.posOf(p.advance()))
		} else if p.accept("over") {
			reference = p.name()
		}
		columns = append(columns, column)
		references = append(references, reference)
	}
	windows := p.namedWindows()
	for i, name := range references {
		if name.Text != "" {
			columns[i].Over = windowNamed(windows, name)
		}
	}
	return columns
}

func (p *parser) atNamedWindow() bool { return p.at("window") && p.spells(p.peek(2), "as") }

func (p *parser) namedWindows() map[string]*Over {
	windows := map[string]*Over{}
	for more := p.atNamedWindow(); more; more = p.accept(",") || p.atNamedWindow() {
		if p.atNamedWindow() {
			p.advance()
		}
		name := p.name()
		p.expect("as")
		nameWindow(windows, name, p.over(name.Pos))
	}
	return windows
}

// nameWindow and windowNamed serve the window clauses of both dialects.
func nameWindow[W any](windows map[string]*W, name Name, window *W) {
	if windows[Fold(name.Text)] != nil {
		panic(Errorf(name.Pos, WindowingError, "window %q is already defined", name.Text))
	}
	windows[Fold(name.Text)] = window
}

func windowNamed[W any](windows map[string]*W, name Name) *W {
	window := windows[Fold(name.Text)]
	if window == nil {
		panic(Errorf(name.Pos, UndefinedObject, "window %q does not exist", name.Text).
			Suggest(name.Text, slices.Collect(maps.Keys(windows))))
	}
	return window
}

func (p *parser) over(pos Pos) *Over {
	over := &Over{Pos: pos}
	p.expect("(")
	if p.accept("by") {
		over.By = commaList(p, p.expr)
	}
	p.overWindow(over)
	for p.atAny("aligned", "zone", "timeout") {
		p.overSetting(over)
	}
	if p.at("min_periods") {
		p.needsLevel(Level2, "min_periods")
		p.advance()
		over.MinPeriods = p.wholeNumber()
	}
	if !p.accept(")") {
		panic(p.expected(`")"`).WithHint("write over (by a, b <window>), where the window is one of: " +
			"every 1 min, every 10 rows, until <condition>, gap 1 min, last 10 rows, last 1 min"))
	}
	return over
}

func (p *parser) overWindow(over *Over) {
	switch {
	case p.accept("every"):
		over.Kind, over.Size = p.windowSize(EveryRows, EveryDuration)
	case p.accept("last"):
		over.Kind, over.Size = p.windowSize(LastRows, LastDuration)
	case p.accept("gap"):
		over.Kind = GapDuration
		over.Size = p.lengthOfTime()
	case p.accept("until"):
		over.Kind = UntilTrue
		over.Until = p.expr()
	}
}

func (p *parser) windowSize(ofRows, ofTime OverKind) (OverKind, *Literal) {
	if p.inMacro && p.atName() {
		parameter := p.name()
		size := &Literal{Pos: parameter.Pos, Kind: ParameterLiteral, Text: parameter.Text}
		if p.acceptAny("rows", "row") {
			return ofRows, size
		}
		return ofTime, size
	}
	if !p.then("rows", "row") {
		return ofTime, p.lengthOfTime()
	}
	size := p.wholeNumber()
	p.advance()
	return ofRows, size
}

func (p *parser) overSetting(over *Over) {
	word := p.lowerName()
	setting, parse := &over.Aligned, p.stringLiteral
	applies, needs := over.Kind == EveryDuration, "every <duration>"
	switch word.Text {
	case "zone":
		setting = &over.Zone
	case "timeout":
		setting, parse = &over.Timeout, p.lengthOfTime
		applies, needs = over.Kind != NoWindow && over.Kind != LastRows && over.Kind != LastDuration, "every, until or gap"
	}
	if !applies {
		panic(Errorf(word.Pos, WindowingError, "%s applies only after %s", word.Text, needs))
	}
	if *setting != nil {
		panic(Errorf(word.Pos, SyntaxError, "%s is given twice", word.Text))
	}
	*setting = parse()
}
