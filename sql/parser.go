package sql

import (
	"slices"
	"strconv"
	"strings"
)

// parser descends through one statement. Its first error ends the descent: the
// functions here panic with an *Error, and [parser.run] returns it.
type parser struct {
	cursor
	streaming bool // the dialect: "x" is a string, not a name
	inBounds  bool // between starts the bounds of a window join, and is no operator
	inMacro   bool // the size of a window may be a parameter
	itemEnd   int  // the index of the token after the current item of a SQL select list
	windows   windowScope
	literals  []Literal // allocated ahead, for the rows of an insert

	// These enforce the limits.
	depth     int // of the descent
	height    int // of the tallest tree made at this depth, or more
	copied    int // expressions that uses of named windows stand for
	cellStart int // the index of the token that starts the last cell of insert ... values, or 0
}

// run calls parse, which must use up the tokens.
func (p *parser) run(parse func()) (err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *Error:
			err = failure
		default:
			err = Errorf(p.pos(), InternalError, "the parser failed: %v", failure)
		}
	}()
	parse()
	if p.kind() != endToken {
		panic(p.expected("the end of the statement"))
	}
	p.resolveWindows() // outside a select there are none to use
	return nil
}

// enter starts a nested construct. Use it as: defer p.leave(p.enter()).
func (p *parser) enter() (outerHeight int) {
	p.depth++
	if p.depth > maxNesting {
		panic(Errorf(p.pos(), StatementTooComplex, "the statement is nested more than %d levels deep", maxNesting))
	}
	if p.index-p.cellStart > maxTokens {
		panic(tooManyTokens(p.pos(), maxTokens))
	}
	outerHeight = p.height
	p.height = 0
	return outerHeight
}

func (p *parser) leave(outerHeight int) {
	p.depth--
	p.height = max(outerHeight, p.height+1)
}

// link counts a node that a loop puts on top of the tree so far.
func (p *parser) link() {
	p.height++
	if p.height > maxChain {
		panic(Errorf(p.pos(), StatementTooComplex, "more than %d operators, joins or set operations follow each other", maxChain).
			WithHint("a long run of equalities can be written as x in (a, b, ...)"))
	}
}

// shownBytes is how much of a token an error quotes.
const shownBytes = 40

// unexpected returns a syntax error at the current token.
func (p *parser) unexpected() *Error {
	if p.kind() == endToken {
		return Errorf(p.pos(), SyntaxError, "syntax error at end of input")
	}
	text := p.text()
	if len(text) > shownBytes {
		text = strings.ToValidUTF8(text[:shownBytes], "") + "..."
	}
	err := Errorf(p.pos(), SyntaxError, "syntax error at or near \"%s\"", strings.Map(printable, text))
	err.Hint = p.likelyMistake()
	return err
}

func (p *parser) expected(what string) *Error {
	err := p.unexpected()
	err.Message += ": expected " + what
	return err
}

// likelyMistake recognises habits from other languages, and from the other dialect.
func (p *parser) likelyMistake() string {
	word := p.keyword()
	switch {
	case p.kind() == variableToken:
		return "${NAME} is replaced only in a query file"
	case word == "&&" || word == "!":
		return "the logical operators are and, or and not"
	case strings.ContainsAny(word, "‘’“”"):
		return "use straight quotes"
	case !p.streaming && word == "==":
		return "in SQL, equality is ="
	case !p.streaming && word == "#":
		return "windows and reordering belong to streaming queries, which start with from"
	case p.index > 0 && slices.Contains(statementWords, word) && p.startsLine():
		return "if a new statement starts here, end the one before it with ;"
	}
	return ""
}

func (p *parser) startsLine() bool { return strings.HasSuffix(p.pos().before(), "\n") }

func unsupported(pos Pos, what string) *Error {
	return Errorf(pos, FeatureNotSupported, "%s is not supported", what)
}

// needsLevel refuses the syntax that comes next in a text of an earlier level.
func (p *parser) needsLevel(level Level, feature string) {
	if err := Require(p.pos(), level, feature); err != nil {
		panic(err)
	}
}

// expect moves past these words, which must come next.
func (p *parser) expect(words ...string) {
	for i, word := range words {
		if !p.accept(word) {
			panic(p.suggest(p.expected(strconv.Quote(strings.Join(words[i:], " "))), word))
		}
	}
}

// choose moves past one of these words, which must come next, and returns it.
func (p *parser) choose(words ...string) string {
	for _, word := range words {
		if p.accept(word) {
			return word
		}
	}
	last := len(words) - 1
	panic(p.suggest(p.expected(strings.Join(words[:last], ", ")+" or "+words[last]), words...))
}

// suggest hints at the one of these words that the current token misspells.
func (p *parser) suggest(err *Error, words ...string) *Error {
	if p.kind() != wordToken || err.Hint != "" {
		return err
	}
	return err.Suggest(p.keyword(), words)
}

// commaList parses one or more items with commas between them.
func commaList[T any](p *parser, item func() T) []T {
	list := []T{item()}
	for p.accept(",") {
		list = append(list, item())
	}
	return list
}

// parenthesised parses a comma list in parentheses.
func parenthesised[T any](p *parser, item func() T) []T {
	p.expect("(")
	list := commaList(p, item)
	p.endList(")")
	return list
}

func (p *parser) endList(closer string) {
	if !p.accept(closer) {
		panic(p.expected(`"," or "` + closer + `"`))
	}
}

func (p *parser) isName(t token) bool {
	return t.kind == wordToken || t.kind == backquotedToken || t.kind == quotedToken && !p.streaming
}

func (p *parser) atName() bool { return p.isName(p.peek(0)) }

func (p *parser) name() Name {
	if !p.atName() {
		err := p.expected("a name")
		if p.kind() == quotedToken {
			err.Hint = "in a streaming statement \"x\" is a string; a name with odd characters goes in backquotes"
		}
		panic(err)
	}
	return p.nameOf(p.advance())
}

func (p *parser) nameOf(t token) Name {
	name := Name{Pos: p.posOf(t), Text: p.textOf(t)}
	if t.kind != wordToken {
		name.Text = unquote(name.Text)
	}
	if name.Text == "" {
		panic(Errorf(name.Pos, SyntaxError, "a quoted name cannot be empty"))
	}
	checkNameLength(name)
	return name
}

func checkNameLength(name Name) {
	if len(name.Text) > maxNameBytes {
		panic(Errorf(name.Pos, ProgramLimitExceeded, "a name is longer than %d bytes", maxNameBytes))
	}
}

func (p *parser) lowerName() Name {
	name := p.name()
	name.Text = Fold(name.Text)
	return name
}

// dottedName parses the name of an option or setting, such as idle.period.
func (p *parser) dottedName() Name {
	name := p.name()
	for p.atAny(".", "-", ":") {
		name.Text += p.textOf(p.advance())
		if p.kind() == numberToken {
			name.Text += p.textOf(p.advance())
		} else {
			name.Text += p.name().Text
		}
		checkNameLength(name)
	}
	return name
}

func (p *parser) names() []Name { return parenthesised(p, p.name) }

// optionalNames parses (a, b) if it comes next.
func (p *parser) optionalNames() []Name {
	if !p.at("(") {
		return nil
	}
	return p.names()
}

func (p *parser) relationName() RelationName {
	var r RelationName
	r.Inner = p.streaming && p.accept("#")
	r.Fault = !r.Inner && p.accept("!")
	r.Name = p.name()
	// Of database.schema.name, the database can only be the one there is.
	for dots := 0; dots < 2 && p.accept("."); dots++ {
		r.Schema = r.Name
		r.Name = p.name()
	}
	return r
}

// cover makes s reach from start to the end of the last token that was read.
func (p *parser) cover(s Statement, start Pos) {
	*s.extent() = span{Pos: start, end: int(p.tokens[p.index-1].end)}
}
