package sql

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Print writes a statement as text that parses to the same tree. It has no semicolon, and no line
// breaks of its own; [Layout] adds those.
func Print(s Statement) string {
	var p printer
	p.statement(s)
	return p.String()
}

// PrintExpression writes a streaming expression as text that [ParseExpression] reads, and nil as nothing.
func PrintExpression(e Expr) string {
	p := printer{style: streamingStyle}
	p.exprAfter("", e)
	return p.String()
}

// Format writes an expression for a plan or a message, with parentheses wherever either
// dialect needs them. Names have no quotes, and a subquery is shortened to (select ...).
func Format(e Expr) string {
	p := printer{style: displayStyle}
	p.expr(e)
	return p.String()
}

// FormatForPostgres writes a SQL expression without Freshet's own spellings of literals and types.
func FormatForPostgres(e Expr) string {
	p := printer{forPostgres: true}
	p.expr(e)
	return p.String()
}

// printer writes a tree in a style, which changes wherever a statement holds one of the other dialect.
type printer struct {
	strings.Builder
	style       style
	forPostgres bool
}

type style uint8

const (
	sqlStyle style = iota
	streamingStyle
	displayStyle // for people only; it need not parse
)

func (p *printer) text(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

func (p *printer) textIf(wanted bool, parts ...string) {
	if wanted {
		p.text(parts...)
	}
}

// printList writes a prefix, and the items with commas between them. It writes nothing for no items.
func printList[T any](p *printer, prefix string, items []T, write func(T)) {
	for _, item := range items {
		p.text(prefix)
		write(item)
		prefix = ", "
	}
}

// printParenthesised is [printList] with the items in parentheses.
func printParenthesised[T any](p *printer, prefix string, items []T, write func(T)) {
	printList(p, prefix+"(", items, write)
	p.textIf(len(items) > 0, ")")
}

// ambiguousWords are not reserved, but in some place where a name may stand they mean something else.
var ambiguousWords = wordSet(`array asof delete every insert lateral only update values`)

var quotedWords = []map[string]bool{reservedWords, clauseWords, bareFunctions, ambiguousWords}

// QuotedWords lists the words that [Print] puts in quotes when they are names, in order.
func QuotedWords() []string {
	all := map[string]bool{}
	for _, set := range quotedWords {
		maps.Copy(all, set)
	}
	return slices.Sorted(maps.Keys(all))
}

func isPlainWord(text string) bool {
	return text != "" && !isDigit(text[0]) && wordLength(text, false) == len(text)
}

func (p *printer) name(n Name) {
	word := Fold(n.Text)
	p.quotedIf(slices.ContainsFunc(quotedWords, func(set map[string]bool) bool { return set[word] }), n.Text)
}

// quotedIf writes a name, in quotes if it could be taken for a keyword or is not one word.
func (p *printer) quotedIf(isKeyword bool, name string) {
	switch {
	case p.style == displayStyle || !isKeyword && isPlainWord(name):
		p.text(name)
	case p.style == streamingStyle || strings.HasPrefix(name, `"`): // three double quotes would start a string
		p.text(Backquote(name))
	default:
		p.text(QuoteName(name))
	}
}

// nameAfter writes a prefix and a name, or nothing if the name is absent.
func (p *printer) nameAfter(prefix string, n Name) {
	if n.Text != "" {
		p.text(prefix)
		p.name(n)
	}
}

// qualifier writes a name and a separator, or nothing if the name is absent.
func (p *printer) qualifier(n Name, separator string) {
	p.nameAfter("", n)
	p.textIf(n.Text != "", separator)
}

// dottedName writes the name of an option or a setting, such as idle.period.
func (p *printer) dottedName(n Name) {
	parts := strings.Split(n.Text, ".")
	for _, part := range parts {
		if len(parts) == 1 || !isPlainWord(part) {
			p.name(n)
			return
		}
	}
	p.text(n.Text)
}

func (p *printer) relation(r RelationName) {
	p.textIf(r.Inner, "#")
	p.textIf(r.Fault, "!")
	p.qualifier(r.Schema, ".")
	p.name(r.Name)
}

var typesOfSeveralWords = map[string]bool{
	"double precision": true, "character varying": true, "char varying": true, "bit varying": true,
	"timestamp with time zone": true, "timestamp without time zone": true,
	"time with time zone": true, "time without time zone": true,
}

var postgresTypes = map[string]string{
	"long": "bigint", "float": "real", "double": "double precision", "string": "text", "symbol": "text", "object": "jsonb",
}

func (p *printer) typeName(t TypeName) {
	if p.style == displayStyle {
		p.text(t.String())
		return
	}
	if other, ok := postgresTypes[t.Name]; ok && p.forPostgres {
		t.Name = other
	}
	zone := "" // comes after the modifiers
	if typesOfSeveralWords[t.Name] {
		if i := strings.Index(t.Name, " with"); i >= 0 {
			zone = t.Name[i:]
		}
		p.text(strings.TrimSuffix(t.Name, zone))
	} else {
		p.quotedIf(reservedWords[t.Name], t.Name)
	}
	printParenthesised(p, "", t.Modifiers, func(n int) { p.text(strconv.Itoa(n)) })
	p.text(zone)
	p.textIf(t.Array, "[]")
}

func (p *printer) statement(s Statement) {
	outer := p.style
	p.style = sqlStyle
	switch s := s.(type) {
	case *Select:
		p.query(s)
	case *Insert:
		p.insert(s)
	case *Update:
		p.update(s)
	case *Delete:
		p.delete(s)
	case *Merge:
		p.merge(s)
	case *CreateTableAs:
		p.text(s.Head, " as ")
		p.query(s.Query)
	case *CreateView:
		p.createView(s)
	case *DefineTable:
		p.defineTable(s)
	default:
		p.utility(s)
	}
	p.style = outer
}

func (p *printer) streamingStatement(s Statement) {
	p.style = streamingStyle
	switch s := s.(type) {
	case *App:
		p.annotation(s.Annotation)
	case *StreamQuery:
		p.streamQuery(s)
	case *Partition:
		p.partition(s)
	case *DefineStream:
		p.define(s.Annotations, "stream", s.Name)
		printParenthesised(p, " ", s.Columns, p.columnDef)
	case *DefineWindow:
		p.defineWindow(s)
	case *DefineTrigger:
		p.define(s.Annotations, "trigger", s.Name)
		p.literalAfter(" at every ", s.Every)
		p.literalAfter(" at ", s.At)
	case *DefineFunction:
		p.defineFunction(s)
	case *DefineAggregation:
		p.defineAggregation(s)
	default:
		panic(fmt.Sprintf("sql: no way to print a %T", s))
	}
}
