package sql

// Constraint is [constraint name] unique (columns), or check (condition). That of one column is written like any other.
type Constraint struct {
	Pos
	Name   Name
	Unique []Name
	Check  Expr
}

// LikeTable is like T [including ...] among the columns of create table. The engine never gets one: a session writes it out.
type LikeTable struct {
	Table RelationName
	Place int // how many columns are written before it
	// These say what it copies beside the names, the types and not null.
	Defaults, Identity, Keys, Checks bool
}

// constraintName parses constraint name, if it comes next and is not a column that is so called.
func (p *parser) constraintName() Name {
	if !p.at("constraint") || !p.spellsAny(p.peek(2), "primary", "unique", "check", "foreign") {
		return Name{}
	}
	p.advance()
	return p.name()
}

// constraint parses unique or check. columns gives those of unique.
func (p *parser) constraint(name Name, columns func() []Name) Constraint {
	p.needsLevel(Level2, "the constraint "+p.keyword())
	c := Constraint{Pos: p.pos(), Name: name}
	if p.choose("unique", "check") == "unique" {
		p.accept("nulls", "distinct")
		c.Unique = columns()
		return c
	}
	outer := p.streaming
	p.streaming = false
	p.expect("(")
	c.Check = p.sqlExpr()
	p.expect(")")
	p.streaming = outer
	return c
}

// atLike tells like T from a column that is called like.
func (p *parser) atLike() bool {
	next := parser{cursor: p.cursor}
	next.index++
	return p.at("like") && p.pos().Level() >= Level2 && !literalTypes[next.keyword()] && !next.atAny("object", "symbol")
}

func (p *parser) likeTable(place int) LikeTable {
	p.expect("like")
	like := LikeTable{Table: p.relationName(), Place: place}
	for p.atAny("including", "excluding") {
		included := p.choose("including", "excluding") == "including"
		what := p.choose("all", "defaults", "identity", "indexes", "constraints", "comments", "compression", "generated", "statistics", "storage")
		for _, option := range like.options() {
			if what == "all" || what == option.word {
				*option.included = included
			}
		}
	}
	return like
}

type likeOption struct {
	word     string
	included *bool
}

func (like *LikeTable) options() []likeOption {
	return []likeOption{{"defaults", &like.Defaults}, {"identity", &like.Identity}, {"indexes", &like.Keys}, {"constraints", &like.Checks}}
}

// tableElements writes the columns of a table with its likes among them, and then its constraints.
func (p *printer) tableElements(s *DefineTable) {
	var elements []func()
	for place := range len(s.Columns) + 1 {
		for _, like := range s.Likes {
			if like.Place == place {
				elements = append(elements, func() { p.likeTable(like) })
			}
		}
		if place < len(s.Columns) {
			elements = append(elements, func() { p.columnDef(s.Columns[place]) })
		}
	}
	for _, c := range s.Constraints {
		elements = append(elements, func() { p.constraint(c) })
	}
	printParenthesised(p, " ", elements, func(write func()) { write() })
}

func (p *printer) likeTable(like LikeTable) {
	p.text("like ")
	p.relation(like.Table)
	for _, option := range like.options() {
		p.textIf(*option.included, " including ", option.word)
	}
}

func (p *printer) constraint(c Constraint) {
	p.nameAfter("constraint ", c.Name)
	p.textIf(c.Name.Text != "", " ")
	printParenthesised(p, "unique ", c.Unique, p.name)
	if c.Check != nil {
		outer := p.style
		p.style = sqlStyle
		p.bracketed("check (", []Expr{c.Check}, ")")
		p.style = outer
	}
}
