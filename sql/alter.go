package sql

import "reflect"

// AlterQuery is alter query name [reset] as query, or the same for a partition.
type AlterQuery struct {
	span
	Name       Name
	Reset      bool      // state that the new text cannot use may be lost
	Definition Statement // a *StreamQuery or a *Partition
}

// AlterRelation is alter stream or alter table, with changes of its columns.
type AlterRelation struct {
	span
	Kind     string // "stream" or "table"
	IfExists bool
	Name     RelationName
	Changes  []ColumnChange
}

// ColumnChange adds, drops or renames a column.
type ColumnChange struct {
	Action   ColumnAction
	Column   ColumnDef // only its Name, unless it is added
	To       Name      // of a rename
	Optional bool      // if exists, or if not exists
}

// ColumnAction is what a ColumnChange does, in the word that it is written with.
type ColumnAction string

// The actions.
const (
	AddColumn    ColumnAction = "add"
	DropColumn   ColumnAction = "drop"
	RenameColumn ColumnAction = "rename"
)

const whatCanBeAltered = "alter changes a query or a partition, and adds, drops or renames the columns of a stream or table"

func (p *parser) alter() Statement {
	pos := p.pos()
	p.needsLevel(Level2, "alter")
	p.expect("alter")
	switch {
	case p.acceptAny("query", "partition"):
		return p.alterQuery()
	case p.atAny("stream", "table"):
		return p.alterRelation()
	case p.kind() != wordToken:
		panic(p.expected("query, partition, stream or table"))
	}
	panic(unsupported(pos, "alter "+p.keyword()).WithHint(whatCanBeAltered))
}

func (p *parser) alterQuery() *AlterQuery {
	s := &AlterQuery{Name: p.objectName().Name}
	s.Reset = p.accept("reset")
	p.expect("as")
	s.Definition = p.statement()
	switch s.Definition.(type) {
	case *StreamQuery, *Partition:
		return s
	}
	panic(Errorf(s.Definition.Position(), SyntaxError, "alter takes a streaming query or a partition after \"as\"").
		WithHint("write the whole new text: alter query %s as from ... insert into ...", s.Name.Text))
}

func (p *parser) alterRelation() *AlterRelation {
	s := &AlterRelation{Kind: p.choose("stream", "table")}
	s.IfExists = p.accept("if", "exists")
	s.Name = p.tableName()
	s.Changes = commaList(p, p.columnChange)
	return s
}

func (p *parser) columnChange() ColumnChange {
	isOther := p.spellsAny(p.peek(1), "constraint", "primary", "unique", "foreign", "check") || p.at("rename", "to")
	if p.kind() == wordToken && (isOther || !p.atAny("add", "drop", "rename")) {
		panic(unsupported(p.pos(), "this form of alter").WithHint(whatCanBeAltered))
	}
	change := ColumnChange{Action: ColumnAction(p.choose("add", "drop", "rename"))}
	p.accept("column")
	switch change.Action {
	case AddColumn:
		change.Optional = p.accept("if", "not", "exists")
		change.Column = p.addedColumn()
	case DropColumn:
		change.Optional = p.accept("if", "exists")
		change.Column.Name = p.name()
		p.accept("restrict")
	case RenameColumn:
		change.Column.Name = p.name()
		p.expect("to")
		change.To = p.name()
	}
	return change
}

func (p *parser) addedColumn() ColumnDef {
	var table DefineTable
	column := p.tableColumn(&table)
	if column.Identity != nil || !reflect.ValueOf(table).IsZero() {
		panic(unsupported(column.Name.Pos, "adding a column that is serial or has a constraint").
			WithHint("a new column can have not null and a default"))
	}
	return column
}

func (p *printer) alterQuery(s *AlterQuery) {
	_, isPartition := s.Definition.(*Partition)
	p.textIf(isPartition, "alter partition")
	p.textIf(!isPartition, "alter query")
	p.nameAfter(" ", s.Name)
	p.textIf(s.Reset, " reset")
	p.text(" as ")
	p.statement(s.Definition)
}

func (p *printer) alterRelation(s *AlterRelation) {
	p.text("alter ", s.Kind, " ")
	p.textIf(s.IfExists, "if exists ")
	p.relation(s.Name)
	printList(p, " ", s.Changes, p.columnChange)
}

func (p *printer) columnChange(c ColumnChange) {
	p.text(string(c.Action), " column ")
	if c.Action == AddColumn {
		p.textIf(c.Optional, "if not exists ")
		p.columnDef(c.Column)
		return
	}
	p.textIf(c.Optional, "if exists ")
	p.name(c.Column.Name)
	p.nameAfter(" to ", c.To)
}
