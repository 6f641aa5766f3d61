package sql

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// splitter cuts a source into the tokens of one statement after another. It
// needs no grammar, so an error in one statement does not reach the next.
type splitter struct {
	cursor // the statement; after next, its last token is an endToken
	lexer  lexer
	ahead  token

	start, end int     // of the statement, with its semicolon
	open       []int32 // brackets that wait for their match
	err        *Error  // a limit that the statement broke
	unfinished bool    // the text ended inside a partition or braces
}

func newSplitter(src *Source) *splitter {
	const bytesPerToken, mostReserved = 3, 1024
	s := &splitter{lexer: lexer{text: src.Text}}
	s.src = src
	s.tokens = make([]token, 0, min(len(src.Text)/bytesPerToken+4, mostReserved))
	s.ahead = s.lexer.next()
	return s
}

func (s *splitter) sees(word string) bool { return s.spells(s.ahead, word) }

func (s *splitter) atStop() bool {
	return s.ahead.kind == endToken || s.ahead.kind == symbolToken && s.src.Text[s.ahead.start] == ';'
}

// next moves to the next statement, and reports whether there is one.
func (s *splitter) next() bool {
	for s.sees(";") {
		s.ahead = s.lexer.next()
	}
	if s.ahead.kind == endToken {
		return false
	}
	s.tokens = s.tokens[:0]
	s.open = s.open[:0]
	s.err = nil
	s.unfinished = false
	s.start = int(s.ahead.start)
	isApp := s.annotations()
	if !isApp {
		s.rest()
	}
	last := token{kind: endToken, start: int32(s.end), end: int32(s.end)}
	s.checkText()
	if s.sees(";") {
		last.start, last.end = s.ahead.start, s.ahead.start
		s.end = int(s.ahead.end)
	}
	s.tokens = append(s.tokens, last)
	return true
}

// annotations takes those that lead a statement. An @app annotation is a whole statement.
func (s *splitter) annotations() (isApp bool) {
	for !isApp && s.sees("@") {
		first := len(s.tokens) == 0
		s.take()
		isApp = first && s.sees("app")
		s.takeName()
		if s.sees(":") {
			s.take()
			s.takeName()
		} else {
			isApp = false
		}
		s.takeParentheses()
	}
	return isApp
}

func (s *splitter) rest() {
	if s.sees("explain") {
		s.take()
		s.takeParentheses()
		if s.sees("analyze") {
			s.take()
		}
		s.annotations()
	}
	if s.sees("alter") {
		s.alterHead()
	}
	if s.sees("partition") {
		s.partition()
	}
	for !s.atStop() {
		s.take()
	}
}

// alterHead takes what comes before the new text of a query or a partition.
func (s *splitter) alterHead() {
	for !s.atStop() && !s.sees("as") {
		s.take()
	}
	if s.sees("as") {
		s.take()
		s.annotations()
	}
}

// partition takes a partition as far as its last inner semicolon. If the end is
// missing, it stops before the first statement that cannot be inside.
func (s *splitter) partition() {
	s.take()
	s.takeName()
	s.takeParentheses()
	if !s.sees("begin") && !s.sees("(") {
		return
	}
	parenthesised := s.sees("(")
	for closed := false; ; {
		cases := 0 // each open case takes an end for itself
		for !s.atStop() {
			closed = cases == 0 && s.sees("end")
			if s.sees("case") {
				cases++
			} else if cases > 0 && s.sees("end") {
				cases--
			}
			s.take()
		}
		if parenthesised {
			closed = len(s.open) == 0
		}
		if closed {
			return
		}
		lookahead := s.lexer
		following := lookahead.next()
		s.unfinished = following.kind == endToken
		if s.unfinished || !s.spells(following, "from") && s.spellsAny(following, statementWords...) {
			return
		}
		s.take()
	}
}

func (s *splitter) takeName() {
	if s.ahead.kind == wordToken || s.ahead.kind == backquotedToken {
		s.take()
	}
}

func (s *splitter) takeParentheses() {
	if !s.sees("(") {
		return
	}
	outer := len(s.open)
	s.take()
	for len(s.open) > outer && !s.atStop() {
		s.take()
	}
}

// take adds the token ahead to the statement. Past a limit it only skips it.
func (s *splitter) take() {
	t := s.ahead
	s.ahead = s.lexer.next()
	s.end = int(t.end)
	if t.kind == unclosedToken {
		s.unfinished = s.src.Text[t.start] == '{' && slices.ContainsFunc(s.tokens, func(t token) bool { return s.spells(t, "define") })
		s.refuse(s.unclosed(t))
	}
	if n := len(s.tokens); n == maxInsertTokens || n == maxTokens && !s.spells(s.tokens[0], "insert") {
		if s.err == nil {
			s.err = tooManyTokens(s.posOf(t), n)
		}
	}
	if s.err != nil {
		return
	}
	if t.kind == symbolToken {
		s.matchBracket(s.src.Text[t.start])
	}
	if len(s.tokens) == cap(s.tokens) {
		s.tokens = slices.Grow(s.tokens, len(s.tokens)) // append alone would copy a long insert many times over
	}
	s.tokens = append(s.tokens, t)
}

func tooManyTokens(pos Pos, limit int) *Error {
	return Errorf(pos, ProgramLimitExceeded, "the statement has more than %d words, literals and symbols", limit).
		WithHint("split it, or load the rows with copy")
}

func (s *splitter) matchBracket(c byte) {
	switch index := int32(len(s.tokens)); {
	case c == '(' || c == '[':
		s.open = append(s.open, index)
	case (c == ')' || c == ']') && len(s.open) > 0:
		s.tokens[s.open[len(s.open)-1]].closer = index
		s.open = s.open[:len(s.open)-1]
	}
}

func (s *splitter) refuse(err *Error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *splitter) unclosed(t token) *Error {
	what, hint := "string", "a quote inside a string is written twice, as in 'it''s'"
	switch s.src.Text[t.start] {
	case '/':
		what, hint = "comment", "comments nest, so each /* needs its own */"
	case '{':
		what, hint = "function body", "each { needs its }, and each quote in the body its partner"
	case '"', '`':
		what, hint = "quoted text", "add the closing quote"
	case '$':
		what, hint = "dollar-quoted string", "end it with the same $$ or $tag$ that starts it"
	}
	err := Errorf(s.posOf(t), SyntaxError, "unterminated %s", what).WithHint("%s", hint)
	err.Len = 1
	return err
}

func (s *splitter) checkText() {
	text := s.src.Text[s.start:s.end]
	if len(text) > maxStatementBytes {
		s.refuse(Errorf(Pos{s.src, s.start}, ProgramLimitExceeded, "the statement is longer than %d MiB", maxStatementBytes>>20).
			WithHint("split it, or load the rows with copy"))
	} else if i := invalidByte(text); i >= 0 {
		s.refuse(notUTF8(Pos{s.src, s.start + i}, text[i]))
	}
}

// invalidByte returns the offset of the first byte that is zero or not UTF-8, or -1.
func invalidByte(text string) int {
	if utf8.ValidString(text) {
		return strings.IndexByte(text, 0)
	}
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return -1
}

func notUTF8(pos Pos, b byte) *Error {
	return Errorf(pos, CharacterNotInRepertoire, "invalid byte sequence for encoding \"UTF8\": 0x%02x", b)
}
