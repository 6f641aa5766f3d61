package sql

// CreateView is create [or replace] [materialized] view [if not exists] name [(columns)] as query.
type CreateView struct {
	span
	Annotations                          Annotations
	Name                                 Name
	Columns                              []Name // in place of the first of the query's own
	Query                                *Select
	Materialized, OrReplace, IfNotExists bool
}

// atView follows the word create.
func (p *parser) atView() bool {
	return p.atAny("view", "materialized") || p.at("or", "replace", "view") || p.at("or", "replace", "materialized")
}

func (p *parser) createView(annotations Annotations) *CreateView {
	p.needsLevel(Level2, "create view")
	s := &CreateView{Annotations: annotations}
	s.OrReplace = p.accept("or", "replace")
	s.Materialized = p.accept("materialized")
	p.expect("view")
	s.IfNotExists = !s.OrReplace && p.accept("if", "not", "exists")
	name := p.relationName()
	if name.Fault || name.Inner || name.Schema.Text != "" && !name.Schema.Is("public") {
		panic(Errorf(name.Name.Pos, InvalidSchemaName, "cannot create %q: views are made in the schema public", name))
	}
	s.Name = name.Name
	s.Columns = p.optionalNames()
	p.expect("as")
	s.Query = p.sqlQuery()
	return s
}

// viewKind reads "view" or "materialized view", or else nothing.
func (p *parser) viewKind() string {
	if !p.atAny("view", "materialized") {
		return ""
	}
	p.needsLevel(Level2, "a view")
	if p.accept("materialized") {
		p.expect("view")
		return "materialized view"
	}
	p.expect("view")
	return "view"
}

func (p *printer) createView(s *CreateView) {
	p.annotations(s.Annotations)
	p.text("create")
	p.textIf(s.OrReplace, " or replace")
	p.textIf(s.Materialized, " materialized")
	p.text(" view")
	p.textIf(s.IfNotExists, " if not exists")
	p.nameAfter(" ", s.Name)
	if len(s.Columns) > 0 {
		printParenthesised(p, " ", s.Columns, p.name)
	}
	p.text(" as ")
	p.query(s.Query)
}
