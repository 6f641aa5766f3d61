package sql

func (p *parser) createTable(annotations Annotations) Statement {
	pos := p.posOf(p.advance())
	if p.accept("index") {
		return p.createIndex()
	}
	p.accept("unlogged")
	if p.kind() == wordToken && !p.at("table") {
		panic(unsupported(pos, "create "+p.lowerName().Text).
			WithHint("there is create table; streams, windows and functions are made with define, and a view is a query: from ... insert into"))
	}
	p.expect("table")
	table := &DefineTable{Annotations: annotations, Create: true, IfNotExists: p.accept("if", "not", "exists")}
	name := p.relationName()
	if name.Fault || name.Schema.Text != "" && !name.Schema.Is("public") {
		panic(Errorf(name.Name.Pos, InvalidSchemaName, "cannot create %q: tables are made in the schema public", name))
	}
	if p.at("as") {
		return p.createTableAs(table, name.Name, pos)
	}
	table.Name = name.Name
	return p.tableColumns(table)
}

func (p *parser) createTableAs(table *DefineTable, name Name, start Pos) *CreateTableAs {
	if len(table.Annotations) > 0 {
		start = table.Annotations[0].Pos
	}
	s := &CreateTableAs{Name: name, IfNotExists: table.IfNotExists, Head: start.Source.Text[start.Offset:p.tokens[p.index-1].end]}
	p.expect("as")
	s.Query = p.sqlQuery()
	return s
}

func (p *parser) createIndex() *Needless {
	p.accept("concurrently")
	p.accept("if", "not", "exists")
	if !p.at("on") {
		p.name()
	}
	p.expect("on")
	s := &Needless{Command: "create index", Tables: []RelationName{p.relationName()}}
	if p.accept("using") {
		p.name()
	}
	s.Columns = parenthesised(p, func() Name {
		column := p.name()
		p.acceptAny("asc", "desc")
		return column
	})
	return s
}

// tableColumns parses the columns and constraints of define table and create table.
func (p *parser) tableColumns(table *DefineTable) *DefineTable {
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		if p.at("constraint") && p.spellsAny(p.peek(2), "primary", "unique", "check", "foreign") {
			p.index += 2
		}
		switch pos := p.pos(); {
		case p.accept("primary", "key"):
			p.primaryKey(table, pos, p.names())
		case p.at("unique", "(") || p.at("check", "(") || p.at("foreign", "key"):
			panic(p.unsupportedConstraint())
		default:
			table.Columns = append(table.Columns, p.tableColumn(table))
		}
	}
	p.endList(")")
	return table
}

func (p *parser) tableColumn(table *DefineTable) ColumnDef {
	column := p.columnDef()
	p.expandSerial(&column)
	for {
		switch pos := p.pos(); {
		case p.accept("not", "null"):
			column.NotNull = true
		case p.accept("null"):
		case p.accept("primary", "key"):
			p.primaryKey(table, pos, []Name{column.Name})
		case p.accept("default"):
			column.Default = p.sqlExpr()
		case p.at("generated") && column.Identity == nil:
			column.Identity = p.identity()
		case p.accept("constraint"):
			p.name()
		case p.atAny("unique", "check", "references", "generated"):
			panic(p.unsupportedConstraint())
		default:
			return column
		}
	}
}

func (p *parser) unsupportedConstraint() *Error {
	return unsupported(p.pos(), "the constraint "+p.keyword()).WithHint("a table can have primary key, not null and default")
}

func (p *parser) primaryKey(table *DefineTable, pos Pos, columns []Name) {
	const annotation = "PrimaryKey"
	if table.Annotations.Find(annotation) != nil {
		panic(Errorf(pos, InvalidTableDefinition, "multiple primary keys for table %q are not allowed", table.Name.Text).
			WithHint("a key of several columns is written primary key (a, b)"))
	}
	key := &Annotation{Pos: pos, Name: Name{Pos: pos, Text: annotation}}
	for _, column := range columns {
		key.Elements = append(key.Elements, Element{Value: p.newLiteral(column.Pos, StringLiteral, column.Text)})
	}
	table.Annotations = append(table.Annotations, key)
}
