package sql

import (
	"reflect"
	"slices"
	"strings"
)

// piece is a token with what [Layout] must know about it.
type piece struct {
	text   string
	start  int // in the source
	closer int // the index of the piece that closes this bracket or begin, or 0
	gap    gap // before it

	isWord      bool
	isName      bool // the user's own word, not a keyword
	isOperand   bool // it starts a literal, an array or a negation, and so is no infix operator or subscript
	attached    bool // no space comes before it
	breakBefore breakStrength
}

// separator is what comes before the piece in the middle of a line.
func (p *piece) separator() string {
	if p.attached && p.gap.trailing == "" {
		return ""
	}
	return p.gap.trailing + " "
}

// breakStrength says how good a place is to start a line. A line is cut at the strongest places first.
type breakStrength uint8

const (
	noBreak breakStrength = iota
	stepBreak
	operatorBreak
	logicBreak  // before and and or
	branchBreak // before a case's when, or a pattern's arrow
	commaBreak
	rowBreak       // before a row of values
	subclauseBreak // before on, set and their like
	clauseBreak
	forcedBreak // after an annotation, even in a short statement
	queryBreak  // before a query in a partition, likewise
)

// breaksEverywhere reports whether a line starts at each such place, and not only where one is full.
func (s breakStrength) breaksEverywhere() bool {
	return s == branchBreak || s == rowBreak || s >= clauseBreak
}

func (s breakStrength) indentation() int {
	if s >= clauseBreak {
		return 0
	}
	return indentStep
}

// pieceList is one statement, with its semicolon.
type pieceList []piece

// piecesOf cuts a statement into pieces. One that did not parse is a single piece.
func piecesOf(src *Source, parsed Parsed) pieceList {
	text := src.Text[parsed.Start:parsed.End]
	if parsed.Err != nil {
		return pieceList{{text: text}}
	}
	var list pieceList
	var open []int
	done := 0
	for t, spelling := range tokensOf(text) {
		switch spelling {
		case "(", "[":
			open = append(open, len(list))
		case ")", "]":
			list[open[len(open)-1]].closer = len(list)
			open = open[:len(open)-1]
		}
		before := readGap(text[done:t.start], false)
		list = append(list, piece{text: spelling, start: parsed.Start + int(t.start), isWord: t.kind == wordToken, gap: before})
		done = int(t.end)
	}
	list.markTree(reflect.ValueOf(parsed.Statement))
	for i := range list {
		if list[i].isWord && !list[i].isName && !list.keywordAt(i-1, "constraint", "index") {
			list[i].text = lowerKeyword(list[i].text)
		}
	}
	for i := 1; i < len(list); i++ {
		p := &list[i]
		p.attached = (p.attached || list.attachesBySymbol(i)) && list.staysApart(i)
		p.breakBefore = max(p.breakBefore, list.breakByWord(i))
		if p.breakBefore != queryBreak { // a blank line is kept only between statements
			p.gap.lines = slices.DeleteFunc(p.gap.lines, func(line string) bool { return line == "" })
		}
	}
	return list
}

// lowerKeyword leaves alone a word with letters beyond ASCII, which can only be the user's.
func lowerKeyword(word string) string {
	if strings.ContainsFunc(word, func(r rune) bool { return r > 'z' }) {
		return word
	}
	return Fold(word)
}

// at returns the index of the first piece at or after a place.
func (l pieceList) at(pos Pos) int {
	i, _ := slices.BinarySearchFunc(l, pos.Offset, func(p piece, offset int) int { return p.start - offset })
	return i
}

// keywordAt reports whether there is a piece i, and it is one of these keywords or symbols.
func (l pieceList) keywordAt(i int, words ...string) bool {
	return i >= 0 && i < len(l) && !l[i].isName && slices.Contains(words, l[i].text)
}

// markTree marks the pieces of every node under v. It uses reflection, so that it finds the names in any statement.
func (l pieceList) markTree(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		l.markTree(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			l.markTree(v.Index(i))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Type != reflect.TypeFor[Pos]() {
				l.markTree(value)
			}
		}
		l.markNode(v)
	}
}

// markNode records what only the tree knows about the pieces of one node.
func (l pieceList) markNode(v reflect.Value) {
	switch node := v.Interface().(type) {
	case Name:
		l.markName(node)
	case Literal:
		l[l.at(node.Pos)].isOperand = true
		if node.Kind == StringLiteral { // in an annotation it may be a bare word
			l.markName(Name{Pos: node.Pos, Text: node.Text})
		}
	case Unary:
		l[l.at(node.Pos)].isOperand = true
	case Array:
		l[l.at(node.Pos)].isOperand = true
	case Binary:
		l.markOperator(node)
	case Call:
		l.attachBracket(node.Name.Pos)
	case Cast:
		l.attachBracket(node.Pos)
	case TypeName:
		l.attachBracket(node.Pos)
	case Step:
		l.markStep(node)
	case PatternStage:
		l.markStage(node)
	case Annotation:
		l.markAnnotation(node)
	case Values:
		l.markRows(node)
	case DefineFunction:
		l.attachBracket(node.Name.Pos)
	case Execute:
		l.attachBracket(node.Name.Pos)
	case Partition:
		l.markPartition(node)
	}
}

// markName finds the tokens of a name. An option's may have several, as in idle.period.
func (l pieceList) markName(name Name) {
	first, rest := l.at(name.Pos), name.Text
	for i := first; i < len(l) && strings.HasPrefix(rest, l[i].text) && (i > first || l[i].isWord); i++ {
		l[i].isName = true
		l[i].attached = l[i].attached || i > first
		rest = rest[len(l[i].text):]
	}
}

// attachBracket puts a bracket right after the word at pos.
func (l pieceList) attachBracket(pos Pos) {
	if i := l.at(pos) + 1; l.keywordAt(i, "(") {
		l[i].attached = true
	}
}

func (l pieceList) markOperator(node Binary) {
	operator := &l[l.at(node.Pos)]
	operator.breakBefore = operatorBreak
	if node.Op == And || node.Op == Or {
		operator.breakBefore = logicBreak
	}
}

// markAnnotation ends the line after an annotation that leads a statement.
func (l pieceList) markAnnotation(a Annotation) {
	first := l.at(a.Pos)
	if l[first].text != "@" { // it stands for a primary key
		return
	}
	l.attachBracket(a.Name.Pos)
	next := l.at(a.Name.Pos) + 1
	if l.keywordAt(next, "(") {
		next = l[next].closer + 1
	}
	if next < len(l) && !l.keywordAt(next, ",", ")", ";") {
		l[next].breakBefore = forcedBreak
	}
}

func (l pieceList) markRows(values Values) {
	if len(values.Rows) == 1 {
		return
	}
	row := l.at(values.Pos) + 1
	for range values.Rows {
		l[row].breakBefore = rowBreak
		row = l[row].closer + 2 // past the comma
	}
}

func (l pieceList) markStep(step Step) {
	if i := l.at(step.Pos); l.keywordAt(i, "#") {
		l[i].attached = true
		l[i].breakBefore = stepBreak
	}
	if step.Kind != FilterStep {
		l.attachBracket(step.Name.Pos)
	}
}

// markStage writes a=S<2:5> without spaces.
func (l pieceList) markStage(stage PatternStage) {
	first := l.at(stage.Pos)
	if stage.Input.Alias.Text != "" {
		l[first+1].attached = true
		l[first+2].attached = true
	}
	before := first - 1
	for l.keywordAt(before, "(") || before >= 0 && strings.EqualFold(l[before].text, "every") {
		before--
	}
	if l.keywordAt(before, "->") {
		l[before].breakBefore = branchBreak
	}
	if stage.Count == nil {
		return
	}
	i := l.at(stage.Count.Pos)
	l[i].attached = true
	for inRange := l[i].text == "<"; inRange; inRange = l[i].text != ">" {
		i++
		l[i].attached = true
	}
}

// markPartition makes begin and end a pair of brackets, and gives each query a line.
func (l pieceList) markPartition(partition Partition) {
	for _, q := range partition.Queries {
		l[l.at(q.Pos)].breakBefore = queryBreak
	}
	opener := l.at(partition.Queries[0].Pos) - 1
	if l[opener].text != "(" {
		l[opener].closer = l.at(Pos{Offset: partition.end}) - 1
		l[opener].breakBefore = forcedBreak
	}
}

// attachesBySymbol reports whether piece i follows the one before it without a space, whatever their nodes.
func (l pieceList) attachesBySymbol(i int) bool {
	before := &l[i-1]
	switch {
	case l.keywordAt(i, ",", ";", ")", "]", ".", ":", "::"), l.keywordAt(i-1, "(", "[", ".", ":", "::", "@", "!"):
		return true
	case l.keywordAt(i, "["):
		return !l[i].isOperand
	case l.keywordAt(i, "(") && l.keywordAt(i-1, "array", "row", "operator", "varying"):
		return true
	case l.keywordAt(i-1, "#"):
		return before.breakBefore != operatorBreak
	}
	return l.keywordAt(i-1, "-", "+", "~") && (before.isOperand || l.keywordAt(i-2, "=", "to", "(", ","))
}

// staysApart reports whether piece i and the one before it are still two tokens without a space between them.
func (l pieceList) staysApart(i int) bool {
	before, text := l[i-1].text, l[i].text
	if before == "." && text == "." {
		return false
	}
	return tokenLength(before+text) == len(before) && !strings.HasPrefix(before+text, "--")
}

var (
	clauseStarters = strings.Fields(`select from where group having window order limit offset fetch union intersect except
		returning insert update delete let output aggregate`)
	joinStarters = strings.Fields("join inner left right full outer cross natural asof equi lookup snapshot semi window")
)

// breakByWord returns how good a place for a new line the keywords around piece i make it.
func (l pieceList) breakByWord(i int) breakStrength {
	switch {
	case l.keywordAt(i-1, ","):
		return commaBreak
	case l.keywordAt(i+1, "."), l.keywordAt(i-1, "define", "drop", "do", "or", "within", "output", "key", "for"),
		l.keywordAt(i, "from") && l.keywordAt(i-1, "distinct", "delete"):
		return noBreak
	case l.keywordAt(i, joinStarters...):
		if l.keywordAt(i-1, joinStarters...) || l[i].attached || l.keywordAt(i+1, "(") && !l.keywordAt(i, "join") {
			return noBreak
		}
		return clauseBreak
	case l.keywordAt(i, clauseStarters...), l.keywordAt(i, "on") && l.keywordAt(i+1, "conflict"):
		return clauseBreak
	case l.keywordAt(i, "on") && !l.keywordAt(i-1, "distinct"), l.keywordAt(i, "using", "set", "merge", "trigger", "per", "do"),
		l.keywordAt(i, "within") && !l.keywordAt(i+1, "group"), l.keywordAt(i, "with") && l.keywordAt(i+1, "("):
		return subclauseBreak
	case l.keywordAt(i, "when", "else"):
		return branchBreak
	}
	return noBreak
}
