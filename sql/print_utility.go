package sql

import (
	"strconv"
	"strings"
)

func (p *printer) utility(s Statement) {
	switch s := s.(type) {
	case *Set:
		p.set(s)
	case *Show:
		p.text("show ")
		p.settingName(s.Name)
	case *Transaction:
		p.text(strings.ToLower(string(s.Kind)))
		p.textIf(s.ReadOnly, " read only")
		p.textIf(s.Kind == Rollback && s.Savepoint.Text != "", " to")
		p.textIf(s.Kind != Savepoint && s.Savepoint.Text != "", " savepoint")
		p.nameAfter(" ", s.Savepoint)
	case *Declare:
		p.nameAfter("declare ", s.Name)
		p.textIf(s.Binary, " binary")
		p.text(" cursor")
		p.textIf(s.Hold, " with hold")
		p.text(" for ")
		p.statement(s.Query)
	case *Fetch:
		p.fetch(s)
	case *Close:
		p.nameOrAll("close ", s.Cursor)
	case *Prepare:
		p.nameAfter("prepare ", s.Name)
		printParenthesised(p, " ", s.Types, p.typeName)
		p.text(" as ")
		p.statement(s.Statement)
	case *Execute:
		p.nameAfter("execute ", s.Name)
		printParenthesised(p, "", s.Args, p.expr)
	case *Deallocate:
		p.nameOrAll("deallocate prepare ", s.Name)
	case *Discard:
		p.text("discard ", s.What)
	case *Copy:
		p.copy(s)
	case *Needless:
		p.needless(s)
	default:
		p.engineStatement(s)
	}
}

func (p *printer) engineStatement(s Statement) {
	switch s := s.(type) {
	case *Subscribe:
		p.text("subscribe to ")
		p.relation(s.Stream)
		p.exprAfter(" after ", s.After)
		p.exprAfter(" where ", s.Where)
	case *Explain:
		p.explain(s)
	case *Drop:
		p.text("drop ", s.Kind)
		p.textIf(s.IfExists, " if exists")
		printList(p, " ", s.Names, p.relation)
		p.textIf(s.Cascade, " cascade")
	case *Truncate:
		printList(p, "truncate table ", s.Tables, p.relation)
		p.textIf(s.RestartIdentity, " restart identity")
	case *Flush:
		p.text("flush")
		if s.Stream.Name.Text != "" {
			p.text(" ")
			p.relation(s.Stream)
		}
	case *AlterQuery:
		p.alterQuery(s)
	case *AlterRelation:
		p.alterRelation(s)
	case *Suspend:
		p.suspend(s)
	case *Checkpoint:
		p.text("checkpoint")
	case *AdvanceClock:
		p.literalAfter("advance clock by ", s.By)
	default:
		p.streamingStatement(s)
	}
}

func (p *printer) nameOrAll(prefix string, n Name) {
	p.textIf(n.Text == "", prefix, "all")
	p.nameAfter(prefix, n)
}

func (p *printer) settingName(n Name) {
	switch n.Text {
	case "all":
		p.text(n.Text)
	case "local", "session", "transaction", "authorization", "characteristics":
		p.quotedIf(true, n.Text)
	default:
		p.dottedName(n)
	}
}

func (p *printer) set(s *Set) {
	if s.Reset {
		p.text("reset ")
		p.settingName(s.Name)
		return
	}
	p.text("set ")
	p.textIf(s.Local, "local ")
	if s.Modes != "" {
		p.text(string(s.Modes), " ", s.Value)
		return
	}
	p.settingName(s.Name)
	p.textIf(s.Default, " to default")
	p.textIf(!s.Default, " to ", QuoteText(s.Value))
}

func (p *printer) fetch(s *Fetch) {
	p.textIf(s.Move, "move ")
	p.textIf(!s.Move, "fetch ")
	p.textIf(s.All, "all ")
	p.textIf(s.Count != 1, strconv.FormatInt(s.Count, 10), " ")
	p.nameAfter("from ", s.Cursor)
}

func (p *printer) copy(s *Copy) {
	p.text("copy ")
	if s.Query != nil {
		p.text("(")
		p.statement(s.Query)
		p.text(")")
	} else {
		p.relation(s.Table)
		printParenthesised(p, " ", s.Columns, p.name)
	}
	direction, client := " to ", "stdout"
	if s.From {
		direction, client = " from ", "stdin"
	}
	p.literalAfter(direction, s.File)
	p.textIf(s.File == nil, direction, client)
	printParenthesised(p, " with ", s.Options, func(option CopyOption) {
		p.quotedIf(false, option.Name.Text)
		printParenthesised(p, " ", option.Columns, p.name)
		p.textIf(option.Columns == nil, " ", QuoteText(option.Value))
	})
}

func (p *printer) explain(s *Explain) {
	p.text("explain")
	var options []string
	if s.Logical {
		options = append(options, "logical")
	}
	if s.Format.Text != "" {
		options = append(options, "format "+QuoteText(s.Format.Text))
	}
	p.textIf(options != nil, " (", strings.Join(options, ", "), ")")
	p.textIf(s.Analyze, " analyze")
	p.nameAfter(" query ", s.Name)
	if s.Statement != nil {
		p.text(" ")
		p.statement(s.Statement)
	}
}

func (p *printer) comment(s *Needless) {
	switch {
	case len(s.Columns) > 0:
		p.nameAfter("comment on column ", s.Tables[0].Name)
		p.nameAfter(".", s.Columns[0])
	case len(s.Tables) > 0:
		printList(p, "comment on table ", s.Tables, p.relation)
	default:
		p.text("comment on schema public")
	}
	p.text(" is null")
}

func (p *printer) needless(s *Needless) {
	if s.Command == "comment" {
		p.comment(s)
		return
	}
	p.text(s.Command)
	p.textIf(s.Command == "unlisten", " *")
	p.textIf(s.Command == "create index", " on")
	printList(p, " ", s.Tables, p.relation)
	printParenthesised(p, " ", s.Columns, p.name)
}
