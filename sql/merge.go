package sql

// Merge is [with ...] merge into table using source on condition when ... [returning ...].
type Merge struct {
	span
	With      []CommonTable
	Recursive bool
	Table     RelationName
	Alias     Name
	Source    FromItem
	On        Expr
	Clauses   []MergeClause
	Returning []SelectItem
}

// MergeClause is when [not] matched [and condition] then action.
type MergeClause struct {
	Pos
	Matched   bool
	Condition Expr
	Action    MergeAction
	Set       []Assignment // of an update
	Columns   []Name       // of an insert
	Values    []Expr       // of an insert; none for default values
}

// MergeAction is what a merge does with a row.
type MergeAction string

// The actions.
const (
	MergeUpdate  MergeAction = "update"
	MergeDelete  MergeAction = "delete"
	MergeInsert  MergeAction = "insert"
	MergeNothing MergeAction = "do nothing"
)

// hasMerge reports whether the with clause that comes next serves a merge.
func (p *parser) hasMerge() bool {
	into := p.findOuter("into")
	return into > 1 && p.spells(p.peek(into-1), "merge") && p.spells(p.peek(into-2), ")") && p.findOuter("select") < 0
}

func (p *parser) sqlMerge() *Merge {
	p.needsLevel(Level2, "merge")
	p.expect("merge", "into")
	s := &Merge{Table: p.tableName(), Alias: p.alias()}
	if !p.at("using") {
		panic(p.expected(`"using"`))
	}
	s.Source = p.sqlFrom()
	p.expect("on")
	s.On = p.sqlExpr()
	for more := true; more; more = p.at("when") {
		clause := p.mergeClause()
		for _, earlier := range s.Clauses {
			if earlier.Matched == clause.Matched && earlier.Condition == nil {
				panic(Errorf(clause.Pos, SyntaxError, "no row reaches this when clause: an earlier one has no condition"))
			}
		}
		s.Clauses = append(s.Clauses, clause)
	}
	s.Returning = p.returning()
	return s
}

func (p *parser) mergeClause() MergeClause {
	c := MergeClause{Pos: p.pos()}
	p.expect("when")
	c.Matched = !p.accept("not")
	p.expect("matched")
	if p.at("by", "source") {
		panic(unsupported(p.pos(), "when not matched by source").WithHint("follow the merge by delete ... where not exists (...)"))
	}
	if !c.Matched {
		p.accept("by", "target")
	}
	if p.accept("and") {
		c.Condition = p.sqlExpr()
	}
	p.expect("then")
	switch {
	case p.accept("do", "nothing"):
		c.Action = MergeNothing
	case c.Matched:
		c.Action = MergeAction(p.choose("update", "delete"))
		if c.Action == MergeUpdate {
			c.Set = p.sqlAssignments()
		}
	default:
		p.expect("insert")
		c.Action = MergeInsert
		if !p.accept("default", "values") {
			c.Columns = p.optionalNames()
			p.expect("values")
			c.Values = parenthesised(p, p.valueOrDefault)
		}
	}
	return c
}

func (p *printer) merge(s *Merge) {
	p.with(s.With, s.Recursive)
	p.text("merge into ")
	p.relation(s.Table)
	p.nameAfter(" as ", s.Alias)
	p.fromAfter(" using ", s.Source)
	p.exprAfter(" on ", s.On)
	for _, c := range s.Clauses {
		p.text(" when")
		p.textIf(!c.Matched, " not")
		p.text(" matched")
		p.exprAfter(" and ", c.Condition)
		p.text(" then ", string(c.Action))
		printList(p, " set ", c.Set, p.assignment)
		printParenthesised(p, " ", c.Columns, p.name)
		printParenthesised(p, " values ", c.Values, p.expr)
		p.textIf(c.Action == MergeInsert && c.Values == nil, " default values")
	}
	printList(p, " returning ", s.Returning, p.selectItem)
}
