package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/pattern"
	"github.com/freshet-sql/freshet/sql"
)

// inSelection stands for the element whose filter is bound, where it is the selection.
const inSelection = -1

// nameOfElement returns the name by which expressions mean an element's rows.
func (p *patternBinder) nameOfElement(i int) string {
	in := p.stages[i].Input
	if in.Alias.Text != "" && !isTaken(in.Alias, p.stages[:i]) {
		return in.Alias.Text
	}
	return in.Stream.Name.Text
}

// isTaken reports whether an earlier stage has an alias already.
func isTaken(alias sql.Name, earlier []*sql.PatternStage) bool {
	return alias.Text != "" && slices.ContainsFunc(earlier, func(s *sql.PatternStage) bool { return alias.Is(s.Input.Alias.Text) })
}

// elementNamed finds an element by its name, or returns -1.
func (p *patternBinder) elementNamed(name sql.Name) int {
	for i, s := range p.stages {
		if !s.Absent && name.Is(p.nameOfElement(i)) {
			return i
		}
	}
	return -1
}

// refOf reads a.x, a[1].x, eventTimestamp(a) or a is null as a ref whose Column is one of its
// port's. It returns nil for anything else, which includes the columns of a filter's own row.
func (p *patternBinder) refOf(e sql.Expr, from int) (*pattern.Ref, error) {
	switch e := e.(type) {
	case *sql.Column:
		return p.columnRef(e, from)
	case *sql.IsNull:
		if ref, err := p.rowRef(e.X, from); ref != nil && !e.Not {
			ref.Column = pattern.AbsentColumn
			ref.Type = column.Bool
			return ref, err
		}
	case *sql.Call:
		if sql.FoldCall(e.Name.Text) != "eventtimestamp" || len(e.Args) != 1 {
			break
		}
		if ref, err := p.rowRef(e.Args[0], from); ref != nil {
			ref.Column = pattern.StampColumn
			ref.Type = column.Long
			return ref, err
		}
	}
	return nil, nil
}

// rowRef reads a or a[index] as a whole row.
func (p *patternBinder) rowRef(e sql.Expr, from int) (*pattern.Ref, error) {
	var index *sql.RowIndex
	if subscript, ok := e.(*sql.Subscript); ok && !subscript.Slice {
		row, ok := sql.AsRowIndex(subscript.Index)
		if !ok {
			return nil, nil
		}
		e = subscript.X
		index = &row
	}
	c, ok := e.(*sql.Column)
	if !ok || c.Qualifier.Text != "" || p.elementNamed(c.Name) < 0 {
		return nil, nil
	}
	return p.refTo(p.elementNamed(c.Name), index, c.Pos, from)
}

// refTo refers to a row of an element. Without an index that is its newest in a filter, and otherwise its first.
func (p *patternBinder) refTo(element int, index *sql.RowIndex, pos sql.Pos, from int) (*pattern.Ref, error) {
	ref := &pattern.Ref{Element: element, FromLast: from != inSelection}
	if index != nil {
		ref.Index = index.N
		ref.FromLast = index.FromLast
	}
	if ref.Index >= maxRowIndex {
		return ref, sql.Errorf(pos, sql.ProgramLimitExceeded, "only the first and the last %d rows of a count can be read", maxRowIndex)
	}
	if from != inSelection && p.spec.Elements[element].Stage > p.spec.Elements[from].Stage {
		return ref, sql.Errorf(pos, sql.UndefinedTable, "%s is a later stage, so it has no row yet", p.nameOfElement(element))
	}
	return ref, nil
}

func (p *patternBinder) columnRef(c *sql.Column, from int) (*pattern.Ref, error) {
	if from != inSelection && c.Row == nil && (c.Qualifier.Text == "" || c.Qualifier.Is(p.nameOfElement(from))) {
		return nil, nil
	}
	// All elements side by side give the usual errors for unknown and ambiguous names.
	var all rows
	var refs []pattern.Ref
	for i, s := range p.stages {
		for col, f := range p.fieldsOfElement(i) {
			if !s.Absent {
				all.fields = append(all.fields, f)
				refs = append(refs, pattern.Ref{Element: i, Column: col, Type: f.Type})
			}
		}
	}
	found, err := all.find(&sql.Column{Pos: c.Pos, Qualifier: c.Qualifier, Name: c.Name})
	if err != nil {
		return nil, err
	}
	ref, err := p.refTo(refs[found].Element, c.Row, c.Pos, from)
	ref.Column = refs[found].Column
	ref.Type = refs[found].Type
	return ref, err
}

func (p *patternBinder) fieldsOfElement(i int) []field {
	fields := slices.Clone(p.inputs[p.spec.Elements[i].Port].fields)
	for col := range fields {
		fields[col].Qualifiers = []string{p.nameOfElement(i)}
	}
	return fields
}

// addOutput gives the matches a column for each value that the query's other clauses refer to.
func (p *patternBinder) addOutput(q *sql.StreamQuery) (fields []field, err error) {
	if SelectsAll(q) || q.Let != nil || q.Section != nil || q.Time != nil {
		fields = p.outputAll()
	}
	clauses := append(middleClauses(q), laterClauses(q)...)
	visit := func(e sql.Expr) bool {
		if test, ok := e.(*sql.IsNull); ok {
			e = &sql.IsNull{Pos: test.Pos, X: test.X}
		}
		ref, refErr := p.refOf(e, inSelection)
		if c, ok := e.(*sql.Column); refErr != nil && err == nil && (!ok || !mayBeComputed(c, q) && !isSearched(c, clauses)) {
			err = refErr
		}
		if ref != nil && refErr == nil && (rows{fields: fields}).spelledAs(e) < 0 {
			p.spec.Output = append(p.spec.Output, p.held(*ref))
			fields = append(fields, spelledField(e, ref.Type))
			p.warnOfWholeCount(e, *ref)
		}
		return ref == nil
	}
	for _, e := range clauses {
		sql.Walk(e, visit)
	}
	return fields, err
}

// warnOfWholeCount warns of a selected column of a count that has no index, which Siddhi reads differently.
func (p *patternBinder) warnOfWholeCount(e sql.Expr, ref pattern.Ref) {
	c, isColumn := e.(*sql.Column)
	if !isColumn || c.Row != nil || p.spec.Elements[ref.Element].Max == 1 {
		return
	}
	stage := p.nameOfElement(ref.Element)
	p.warn(c.Pos, "%s is that of the count's first row, where Siddhi gives a list of all its rows", sql.Format(c)).
		WithHint("write %s[0].%s or %s[last].%s", stage, c.Name.Text, stage, c.Name.Text)
}

// isSearched reports whether a name stands in the condition of an "in", and so may be the table's.
func isSearched(c *sql.Column, clauses []sql.Expr) (found bool) {
	sql.Walk(&sql.Row{Fields: clauses}, func(e sql.Expr) bool {
		in, ok := e.(*sql.InTable)
		found = found || ok && includes(in.Cond, c)
		return !ok
	})
	return found
}

// mayBeComputed reports whether a name may mean a column that the query itself computes.
func mayBeComputed(c *sql.Column, q *sql.StreamQuery) bool {
	selected := func(item sql.SelectItem) bool { return item.Expr != sql.Expr(c) && c.Name.Is(itemName(item)) }
	return c.Qualifier.Text == "" && (q.Let != nil || slices.ContainsFunc(q.Items, selected) || slices.ContainsFunc(q.Items, hasAliases))
}

func hasAliases(item sql.SelectItem) bool { return item.Aliases != nil }

func (p *patternBinder) outputAll() (fields []field) {
	for i, s := range p.stages {
		if s.Absent {
			continue
		}
		for col, f := range p.fieldsOfElement(i) {
			p.spec.Output = append(p.spec.Output, p.held(pattern.Ref{Element: i, Column: col, Type: f.Type}))
			fields = append(fields, f)
		}
	}
	return fields
}
