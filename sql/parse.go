package sql

import "iter"

// Parse returns the statements of src, or the first error.
func Parse(src *Source) ([]Statement, error) {
	var list []Statement
	for parsed := range Statements(src) {
		if parsed.Err != nil {
			return nil, parsed.Err
		}
		list = append(list, parsed.Statement)
	}
	return list, nil
}

// Parsed is a statement, or the error in its place.
type Parsed struct {
	Statement Statement
	Err       error
	// Start is the offset of the first token. End is just past the semicolon,
	// or past the last token if there is none.
	Start, End int
}

// Statements parses src one statement at a time, and carries on after a bad one.
func Statements(src *Source) iter.Seq[Parsed] {
	return func(yield func(Parsed) bool) {
		if err := checkSize(src); err != nil {
			yield(Parsed{Err: err, End: len(src.Text)})
			return
		}
		for s := newSplitter(src); s.next(); {
			statement, err := parseTokens(s, (*parser).statement)
			if !yield(Parsed{Statement: statement, Err: err, Start: s.start, End: s.end}) {
				return
			}
		}
	}
}

func checkSize(src *Source) error {
	if len(src.Text) > maxSourceBytes {
		return Errorf(Pos{}, ProgramLimitExceeded, "the text is longer than %d MiB", maxSourceBytes>>20)
	}
	return nil
}

// parseTokens applies a rule to the whole of the splitter's statement.
func parseTokens[T any](s *splitter, rule func(*parser) T) (T, error) {
	var result, none T
	if s.err != nil {
		return none, s.err
	}
	p := &parser{cursor: s.cursor, streaming: true}
	if err := p.run(func() { result = rule(p) }); err != nil {
		return none, err
	}
	return result, nil
}

// parseFragment applies a rule of the streaming dialect to all of src.
func parseFragment[T any](src *Source, rule func(*parser) T) (none T, err error) {
	if err := checkSize(src); err != nil {
		return none, err
	}
	s := newSplitter(src)
	if s.sees(";") || !s.next() {
		s.tokens = append(s.tokens, s.ahead)
	}
	if s.sees(";") {
		return none, Errorf(s.posOf(s.ahead), SyntaxError, `syntax error at or near ";"`)
	}
	return parseTokens(s, rule)
}

// Incomplete reports whether text ends inside a partition's begin ... end or
// a function's braces, as when a client has cut it at a semicolon.
func Incomplete(text string) bool {
	if len(text) > maxStatementBytes {
		return false
	}
	s := newSplitter(&Source{Text: text})
	unfinished := false
	for s.next() {
		unfinished = s.unfinished
	}
	return unfinished
}

// ParseExpression parses all of src as one streaming expression.
func ParseExpression(src *Source) (Expr, error) { return parseFragment(src, (*parser).expr) }

var statementWords = []string{
	"select", "insert", "update", "delete", "merge", "with", "values", "from", "define", "partition", "create", "drop", "truncate",
	"set", "reset", "show", "begin", "start", "commit", "rollback", "savepoint", "release", "declare", "fetch", "move", "close",
	"prepare", "execute", "lock", "deallocate", "discard", "copy", "subscribe", "explain", "flush", "checkpoint", "advance",
	"alter",
}

// statement parses a statement of either dialect, which may be part of another.
func (p *parser) statement() Statement {
	defer p.leave(p.enter())
	start := p.pos()
	var s Statement
	p.streaming = p.atStreaming()
	if p.streaming {
		s = p.streamingStatement()
	} else {
		s = p.sqlStatement()
	}
	p.cover(s, start)
	return s
}

// atStreaming tells the dialect. Siddhi's on-demand changes start with the same words as SQL's statements.
func (p *parser) atStreaming() bool {
	switch p.keyword() {
	case "@", "define", "from", "partition":
		return true
	case "delete":
		return !p.then("from") && p.findOuter("where") < 0
	case "update":
		return p.then("or") || p.spells(p.peek(max(p.findOuter("on", "from", "where"), 0)), "on")
	case "select":
		// select 1 as a insert into T, but not select a, update from T.
		n := p.findOuter("from", "insert", "update", "delete")
		return n > 1 && !p.spells(p.peek(n), "from") && p.isName(p.peek(n+1)) && !p.spellsAny(p.peek(n+1), "from", "as")
	}
	return false
}

func (p *parser) streamingStatement() Statement {
	if p.at("@", "app", ":") {
		return &App{Annotation: p.annotation()}
	}
	annotations := p.annotations()
	switch {
	case p.accept("define"):
		return p.define(annotations)
	case p.at("partition"):
		return p.partition(annotations)
	case p.at("create"):
		p.streaming = false
		return p.createTable(annotations)
	case p.atAny("from", "select", "update", "delete"):
		return p.streamQuery(annotations)
	}
	panic(p.suggest(p.expected("define, from or partition after an annotation"), "define", "from", "partition"))
}

func (p *parser) sqlStatement() Statement {
	switch p.keyword() {
	case "insert":
		return p.insert()
	case "merge":
		return p.sqlMerge()
	case "with":
		if p.hasMerge() {
			return p.writeAfterWith()
		}
		if n := p.findOuter("select", "insert", "update", "delete"); n > 1 && !p.spells(p.peek(n), "select") {
			return p.writeAfterWith()
		}
		return p.selectInto()
	case "select":
		return p.selectInto()
	case "values", "table", "(":
		return p.sqlQuery()
	case "update":
		return p.update()
	case "delete":
		return p.delete()
	case "create":
		return p.createTable(nil)
	}
	return p.utility()
}
