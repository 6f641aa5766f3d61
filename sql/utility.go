package sql

import "strings"

// foreignStatements are PostgreSQL's, and are refused by name and not as bad syntax.
var foreignStatements = wordSet(`call cluster do grant listen notify refresh reindex revoke`)

// insteadOf says what serves the purpose of a foreign statement.
var insteadOf = map[string]string{
	"grant":  "a user's rights come from the file that is given to freshet serve --users",
	"listen": "follow a stream with subscribe",
	"notify": "insert into a stream, which others can follow with subscribe",
}

func (p *parser) utility() Statement {
	switch word := p.keyword(); {
	case p.accept("set"):
		return p.set()
	case p.accept("reset"):
		return &Set{Name: p.settingName(), Default: true, Reset: true}
	case p.accept("show"):
		return &Show{Name: p.settingName()}
	case p.acceptAny("begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release"):
		return p.transaction(word)
	case p.accept("declare"):
		return p.declare()
	case p.acceptAny("fetch", "move"):
		return p.fetch(&Fetch{Count: 1, Move: word == "move"})
	case p.accept("close"):
		return &Close{Cursor: p.nameOrAll()}
	case p.accept("prepare"):
		return p.prepare()
	case p.accept("execute"):
		return p.execute()
	case p.accept("lock"):
		return p.lockTable()
	case p.accept("deallocate"):
		p.accept("prepare")
		return &Deallocate{Name: p.nameOrAll()}
	case p.accept("discard"):
		return &Discard{What: strings.TrimSuffix(p.choose("all", "plans", "sequences", "temp", "temporary"), "orary")}
	case p.accept("copy"):
		return p.copy()
	case p.atSuspend():
		return p.suspend()
	case p.accept("comment"):
		return p.comment()
	case p.at("alter"):
		return p.alter()
	case foreignStatements[word]:
		err := unsupported(p.pos(), "the statement "+word)
		err.Hint = insteadOf[word]
		panic(err)
	case p.acceptAny("analyze", "vacuum", "unlisten"):
		return p.needless(word)
	}
	return p.engineStatement()
}

func (p *parser) needless(command string) *Needless {
	s := &Needless{Command: command}
	if command == "unlisten" {
		if !p.accept("*") {
			p.name()
		}
		return s
	}
	for p.acceptAny("full", "freeze", "verbose", "analyze") {
	}
	if p.kind() != endToken {
		s.Tables = commaList(p, p.relationName)
	}
	return s
}

func (p *parser) prepare() *Prepare {
	if p.at("transaction") && p.isString(p.peek(1)) {
		panic(unsupported(p.pos(), "prepare transaction"))
	}
	s := &Prepare{Name: p.name()}
	if p.at("(") {
		s.Types = parenthesised(p, p.typeName)
	}
	p.expect("as")
	s.Statement = p.statement()
	switch s.Statement.(type) {
	case *Select, *Insert, *Update, *Delete, *Merge:
		return s
	}
	panic(Errorf(s.Statement.Position(), SyntaxError, "prepare takes a select, insert, update, delete or merge"))
}

func (p *parser) execute() *Execute {
	s := &Execute{Name: p.name()}
	if p.at("(") {
		s.Args = parenthesised(p, p.sqlExpr)
	}
	return s
}

// lockTable parses the rest of lock [table] names [in ... mode] [nowait].
func (p *parser) lockTable() *Needless {
	p.accept("table")
	s := &Needless{Command: "lock table", Tables: commaList(p, p.tableName)}
	if p.accept("in") {
		for more := true; more; more = !p.accept("mode") {
			p.choose("access", "row", "share", "update", "exclusive")
		}
	}
	p.accept("nowait")
	return s
}

func (p *parser) subscribe() *Subscribe {
	p.accept("to")
	s := &Subscribe{Stream: p.relationName()}
	if p.accept("after") {
		s.After = p.sqlExpr()
	}
	s.Where = p.sqlWhere()
	return s
}

func (p *parser) engineStatement() Statement {
	switch {
	case p.accept("subscribe"):
		return p.subscribe()
	case p.accept("explain"):
		return p.explain()
	case p.accept("drop"):
		return p.drop()
	case p.accept("truncate"):
		return p.truncate()
	case p.accept("flush"):
		if p.kind() == endToken {
			return &Flush{}
		}
		return &Flush{Stream: p.relationName()}
	case p.accept("checkpoint"):
		return &Checkpoint{}
	case p.accept("advance"):
		p.expect("clock", "by")
		return &AdvanceClock{By: p.lengthOfTime()}
	}
	panic(p.suggest(p.expected("a statement"), statementWords...))
}

func (p *parser) truncate() *Truncate {
	p.accept("table")
	s := &Truncate{Tables: commaList(p, p.relationName)}
	if p.atAny("restart", "continue", "cascade", "restrict") {
		p.needsLevel(Level2, "an option of truncate")
	}
	if !p.accept("continue", "identity") {
		s.RestartIdentity = p.accept("restart", "identity")
	}
	p.acceptAny("cascade", "restrict") // there are no foreign keys to follow
	return s
}

func (p *parser) nameOrAll() Name {
	if p.accept("all") {
		return Name{}
	}
	return p.name()
}

func (p *parser) settingName() Name {
	switch pos := p.pos(); {
	case p.accept("time", "zone"):
		return Name{Pos: pos, Text: "timezone"}
	case p.accept("transaction", "isolation", "level"):
		return Name{Pos: pos, Text: "transaction_isolation"}
	case p.accept("session", "authorization"):
		return Name{Pos: pos, Text: "session_authorization"}
	}
	name := p.dottedName()
	name.Text = Fold(name.Text)
	return name
}

func (p *parser) set() *Set {
	set := &Set{Local: p.accept("local")}
	if !p.then("authorization", "characteristics") {
		p.accept("session")
	}
	pos := p.pos()
	if p.accept("session", "characteristics", "as", "transaction") {
		set.Modes = SessionModes
	} else if p.accept("transaction") {
		set.Modes = TransactionModes
	}
	if set.Modes != "" {
		set.Name = Name{Pos: pos, Text: "transaction"}
		set.Value = strings.Join(p.transactionModes(), ", ")
		return set
	}
	zone := p.at("time", "zone")
	bare := zone || p.atAny("session", "role", "names", "schema")
	set.Name = p.settingName()
	if name, ok := map[string]string{"names": "client_encoding", "schema": "search_path"}[set.Name.Text]; ok {
		set.Name.Text = name
	}
	if !p.acceptAny("to", "=") && !bare {
		panic(p.expected(`"to" or "="`))
	}
	if p.accept("default") || zone && p.accept("local") {
		set.Default = true
	} else {
		set.Value = strings.Join(commaList(p, p.settingValue), ", ")
	}
	return set
}

// settingValue parses a string, a number or a word. A word without quotes comes in lower case.
func (p *parser) settingValue() string {
	switch {
	case p.atString():
		return p.stringLiteral().Text
	case p.atNumber():
		return p.number().Text
	case p.kind() == wordToken:
		return p.lowerName().Text
	case p.atName():
		return p.name().Text
	}
	panic(p.expected("a value"))
}

func (p *parser) transaction(word string) *Transaction {
	switch word {
	case "savepoint":
		return &Transaction{Kind: Savepoint, Savepoint: p.name()}
	case "release":
		p.accept("savepoint")
		return &Transaction{Kind: Release, Savepoint: p.name()}
	case "start":
		p.expect("transaction")
	default:
		p.acceptAny("work", "transaction")
	}
	t := &Transaction{Kind: Rollback}
	switch word {
	case "begin", "start":
		t.Kind = Begin
		for _, mode := range p.transactionModes() {
			t.ReadOnly = mode == "read only" || t.ReadOnly && mode != "read write"
		}
	case "commit", "end":
		t.Kind = Commit
	}
	if t.Kind == Rollback && p.accept("to") {
		p.accept("savepoint")
		t.Savepoint = p.name()
	}
	p.accept("and", "no", "chain")
	return t
}

func (p *parser) transactionModes() []string {
	var modes []string
	for p.kind() != endToken {
		mode := p.choose("isolation", "read", "deferrable", "not")
		switch mode {
		case "isolation":
			p.expect("level")
			mode += " level " + p.isolationLevel()
		case "read":
			mode += " " + p.choose("only", "write")
		case "not":
			p.expect("deferrable")
			mode += " deferrable"
		}
		modes = append(modes, mode)
		p.accept(",")
	}
	return modes
}

func (p *parser) isolationLevel() string {
	switch p.choose("serializable", "repeatable", "read") {
	case "repeatable":
		p.expect("read")
		return "repeatable read"
	case "read":
		return "read " + p.choose("committed", "uncommitted")
	}
	return "serializable"
}

func (p *parser) declare() *Declare {
	d := &Declare{Name: p.name()}
	for p.atAny("binary", "insensitive", "asensitive", "no", "scroll") {
		d.Binary = d.Binary || p.at("binary")
		p.advance()
	}
	p.expect("cursor")
	if !p.accept("without", "hold") {
		d.Hold = p.accept("with", "hold")
	}
	p.expect("for")
	d.Query = p.rowSource()
	return d
}

// rowSource parses a statement that returns rows, inside another.
func (p *parser) rowSource() Statement {
	s := p.statement()
	p.streaming = false
	switch s := s.(type) {
	case *Select, *Subscribe:
		return s
	case *StreamQuery:
		if s.Output == nil {
			return s
		}
	}
	panic(Errorf(s.Position(), SyntaxError, "expected a query that returns rows: select, subscribe, or from without insert into"))
}

func (p *parser) fetch(f *Fetch) *Fetch {
	if p.peek(1).kind != endToken {
		if p.atAny("prior", "first", "last", "absolute", "relative", "backward", "-") || p.at("forward", "-") {
			panic(Errorf(p.pos(), ObjectNotInPrerequisiteState, "cursor can only scan forward"))
		}
		p.acceptAny("next", "forward")
		f.All = p.accept("all")
		if p.kind() == numberToken {
			f.Count = p.wholeNumber().Int
		}
		p.acceptAny("from", "in")
	}
	f.Cursor = p.name()
	return f
}

func (p *parser) explain() *Explain {
	e := &Explain{}
	if p.at("(") && !p.atSubquery() {
		for _, option := range parenthesised(p, p.copyOption) {
			switch option.Name.Text {
			case "analyze":
				e.Analyze = option.Value != "false" && option.Value != "off" && option.Value != "0"
			case "logical":
				e.Logical = option.Value != "false" && option.Value != "off" && option.Value != "0"
			case "format":
				e.Format = Name{Pos: option.Name.Pos, Text: option.Value}
			}
		}
	}
	if p.acceptAny("analyze", "analyse") {
		e.Analyze = true
	}
	p.accept("verbose")
	if p.at("query") && p.peek(1).kind != endToken {
		p.advance()
	}
	switch {
	case p.kind() == endToken:
	case p.peek(1).kind == endToken:
		e.Name = p.objectName().Name
	default:
		e.Statement = p.statement()
	}
	return e
}

// objectName also takes a string, since that is how @info names a query.
func (p *parser) objectName() RelationName {
	if !p.atString() {
		return p.relationName()
	}
	text := p.stringLiteral()
	if text.Text == "" {
		panic(Errorf(text.Pos, SyntaxError, "a quoted name cannot be empty"))
	}
	return RelationName{Name: Name{Pos: text.Pos, Text: text.Text}}
}

func (p *parser) drop() *Drop {
	d := &Drop{Kind: p.viewKind()}
	if d.Kind == "" {
		d.Kind = p.choose("query", "stream", "table", "view", "window", "trigger", "function", "aggregate", "aggregation", "macro", "partition")
	}
	d.IfExists = p.accept("if", "exists")
	d.Names = commaList(p, p.objectName)
	d.Cascade = p.at("cascade")
	p.acceptAny("restrict", "cascade")
	return d
}
