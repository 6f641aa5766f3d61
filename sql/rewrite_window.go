package sql

func (r *rewriter) windowDefinition() {
	r.passName()
	r.require("as")
	r.windowSpec()
}

func (r *rewriter) windowSpec() {
	r.require("(")
	if r.atName() && !r.atAny("partition", "order", "rows", "range", "groups") {
		r.passName()
	}
	if r.at("partition") {
		r.require("partition", "by")
		r.list(r.expression)
	}
	if r.at("order") {
		r.require("order", "by")
		r.list(r.orderKey)
	}
	if r.atAny("rows", "range", "groups") {
		// tidb has no exclude, and only numbers as offsets, so the whole frame goes through as one.
		r.emit("rows")
		r.numberLeaf(carry(r.frame()))
		r.emit("preceding")
	}
	r.require(")")
}

var frameUnits = map[string]FrameUnit{"rows": RowsFrame, "range": RangeFrame, "groups": GroupsFrame}

func (p *parser) frame() *Frame {
	pos, unit, between := p.pos(), frameUnits[p.choose("rows", "range", "groups")], p.accept("between")
	f := &Frame{Unit: unit, Start: p.frameBound(), End: FrameBound{Kind: CurrentRow}}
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
