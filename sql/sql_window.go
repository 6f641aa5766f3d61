package sql

// windowScope holds the named windows of one select. They are defined after the calls that use
// them, so the uses wait here until the select ends.
type windowScope struct {
	defined map[string]*WindowSpec
	uses    []windowUse
}

// windowUse is over name, or over (name ...), which extends the named window.
type windowUse struct {
	spec    *WindowSpec
	name    Name
	extends bool
}

func (p *parser) overClause() *WindowSpec {
	spec := &WindowSpec{Pos: p.pos()}
	p.expect("over")
	if p.at("(") {
		p.windowSpec(spec)
	} else {
		p.windows.uses = append(p.windows.uses, windowUse{spec: spec, name: p.name()})
	}
	return spec
}

// windowDefinitions parses a window clause. A definition can use only those before it, so none contains itself.
func (p *parser) windowDefinitions() {
	waiting := p.windows.uses
	p.windows = windowScope{defined: map[string]*WindowSpec{}}
	for more := true; more; more = p.accept(",") {
		name := p.name()
		p.expect("as")
		spec := &WindowSpec{Pos: name.Pos}
		p.windowSpec(spec)
		p.fillWindowUses()
		nameWindow(p.windows.defined, name, spec)
	}
	p.windows.uses = waiting
}

func (p *parser) windowSpec(spec *WindowSpec) {
	p.expect("(")
	if p.atName() && !p.atAny("partition", "order", "rows", "range", "groups") {
		p.windows.uses = append(p.windows.uses, windowUse{spec: spec, name: p.name(), extends: true})
	}
	if p.accept("partition") {
		p.expect("by")
		spec.PartitionBy = commaList(p, p.sqlExpr)
	}
	if p.accept("order") {
		p.expect("by")
		spec.OrderBy = commaList(p, p.orderKey)
	}
	if p.atAny("rows", "range", "groups") {
		spec.Frame = p.frame()
	}
	p.expect(")")
}

// resolveWindows ends the scope of a select's named windows.
func (p *parser) resolveWindows() {
	p.fillWindowUses()
	p.windows.defined = nil
}

// fillWindowUses copies the named windows to where they are used.
func (p *parser) fillWindowUses() {
	for _, use := range p.windows.uses {
		spec, named := use.spec, windowNamed(p.windows.defined, use.name)
		p.countCopy(named, use.name)
		if use.extends && (spec.PartitionBy != nil || spec.OrderBy != nil && named.OrderBy != nil || named.Frame != nil) {
			panic(Errorf(use.name.Pos, WindowingError, "cannot override the partition by, order by or frame of window %q", use.name.Text))
		}
		spec.PartitionBy = named.PartitionBy
		if spec.OrderBy == nil {
			spec.OrderBy = named.OrderBy
		}
		if spec.Frame == nil {
			spec.Frame = named.Frame
		}
	}
	p.windows.uses = nil
}

// countCopy keeps the tree in proportion to the text, however often a named window is used.
func (p *parser) countCopy(named *WindowSpec, use Name) {
	Walk(&Call{Over: named}, func(e Expr) bool {
		p.copied++
		if p.copied > maxTokens {
			panic(Errorf(use.Pos, StatementTooComplex, "the named windows stand for more than %d expressions in all", maxTokens))
		}
		if holdsQuery(e) {
			panic(unsupported(e.Position(), "a subquery in a named window").WithHint("write the window after over"))
		}
		return true
	})
}

func holdsQuery(e Expr) bool {
	switch e := e.(type) {
	case *Subquery:
		return true
	case *Quantified:
		return e.Query != nil
	}
	return false
}

var frameUnits = map[string]FrameUnit{"rows": RowsFrame, "range": RangeFrame, "groups": GroupsFrame}

func (p *parser) frame() *Frame {
	pos := p.pos()
	f := &Frame{Unit: frameUnits[p.choose("rows", "range", "groups")], End: FrameBound{Kind: CurrentRow}}
	between := p.accept("between")
	f.Start = p.frameBound()
	if between {
		p.expect("and")
		f.End = p.frameBound()
	}
	if f.Start.Kind > f.End.Kind || f.Start.Kind == UnboundedFollowing || f.End.Kind == UnboundedPreceding {
		panic(Errorf(pos, WindowingError, "the window frame starts after it ends"))
	}
	if p.accept("exclude") {
		f.Exclude = p.exclusion()
	}
	return f
}

func (p *parser) frameBound() FrameBound {
	if p.accept("current", "row") {
		return FrameBound{Kind: CurrentRow}
	}
	before, after := FrameBound{Kind: UnboundedPreceding}, FrameBound{Kind: UnboundedFollowing}
	if !p.accept("unbounded") {
		offset := p.sqlExpr()
		before, after = FrameBound{Preceding, offset}, FrameBound{Following, offset}
	}
	if p.choose("preceding", "following") == "preceding" {
		return before
	}
	return after
}

func (p *parser) exclusion() Exclusion {
	switch p.choose("current", "group", "ties", "no") {
	case "current":
		p.expect("row")
		return ExcludeCurrentRow
	case "group":
		return ExcludeGroup
	case "ties":
		return ExcludeTies
	}
	p.expect("others")
	return ExcludeNothing
}
