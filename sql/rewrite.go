package sql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	tidb "github.com/pingcap/tidb/pkg/parser"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // gives tidb its literal nodes
)

// rewriter spells PostgreSQL's tokens in the grammar that tidb knows.
//
// tidb never sees the user's text, which it would misread. It gets keywords,
// brackets and numbered marks, and finds the structure: clauses, set
// operations, joins and the precedence of operators. Each mark leads back to
// what the user wrote:
//
//	price          `0`             a leaf
//	f(x)::int      `2`(`1`(`0`))   marks that make a node from their arguments
//	a || b         `0` << `1` << `2`   a mark between two of tidb's operators of the right precedence
//
// Each piece goes on a line of its own, so the line of an error names our token.
type rewriter struct {
	*parser
	pieces []piece
	marks  []mark
	first  int // the index of the first token
	setPos Pos // of the last union, intersect or except
}

type piece struct {
	text     string // empty for a leaf
	mark     int    // of a leaf
	token    int
	wrappers []int // marks whose calls open before this piece, from the innermost
}

type mark struct {
	leaf    Expr
	build   builder
	postfix bool // an operator whose right operand is only a [hole]
}

// builder makes a node from the converted arguments of a mark.
type builder func(args []Expr) Expr

// hole is the missing right operand of a postfix operator. It stands for the operator's result.
const (
	holeName = "_"
	hole     = "`" + holeName + "`"
)

// windowWrapper stands among the wrappers of a piece for a window function of tidb's.
const windowWrapper = -1

// carried takes a part of the tree that is no expression through tidb's expressions.
type carried[T any] struct {
	Pos
	value T
}

func (*carried[T]) expr() {}

func carry[T any](value T) Expr { return &carried[T]{value: value} }

func unload[T any](e Expr) T { return e.(*carried[T]).value }

func (r *rewriter) add(p piece) {
	if r.index-r.first > maxTokens {
		panic(tooManyTokens(r.pos(), maxTokens))
	}
	p.token = r.index
	r.pieces = append(r.pieces, p)
}

func (r *rewriter) emit(text string) { r.add(piece{text: text}) }

// pass hands tidb these keywords or symbols if they come next.
func (r *rewriter) pass(words ...string) bool {
	if !r.at(words...) {
		return false
	}
	for _, word := range words {
		r.emit(word)
		r.advance()
	}
	return true
}

// require hands tidb these keywords or symbols, which must come next.
func (r *rewriter) require(words ...string) {
	if !r.pass(words...) {
		r.expect(words...)
	}
}

func (r *rewriter) newMark(m mark) int {
	r.marks = append(r.marks, m)
	return len(r.marks) - 1
}

func quoteNumber(n int) string { return "`" + strconv.Itoa(n) + "`" }

func (r *rewriter) leaf(e Expr) { r.add(piece{mark: r.newMark(mark{leaf: e})}) }

// numberLeaf emits a leaf for the places where tidb takes only a number.
func (r *rewriter) numberLeaf(e Expr) { r.emit(strconv.Itoa(r.newMark(mark{leaf: e}))) }

// passName hands tidb a name, as the index of its token.
func (r *rewriter) passName() {
	r.emit(quoteNumber(r.index))
	r.name()
}

// here is where the next piece will go.
func (r *rewriter) here() int { return len(r.pieces) }

// wrap makes all that was emitted since start the arguments of a mark.
func (r *rewriter) wrap(start int, build builder) {
	switch {
	case start == r.here():
		r.leaf(build(nil))
	case r.leafSince(start) != nil:
		m := &r.marks[r.pieces[start].mark]
		m.leaf = build([]Expr{m.leaf})
	default:
		r.pieces[start].wrappers = append(r.pieces[start].wrappers, r.newMark(mark{build: build}))
		r.emit(")")
	}
}

// leafSince returns the leaf that is all that was emitted since start, or nil.
func (r *rewriter) leafSince(start int) Expr {
	if start != r.here()-1 || r.pieces[start].text != "" {
		return nil
	}
	return r.marks[r.pieces[start].mark].leaf
}

// list rewrites one or more items with commas between them.
func (r *rewriter) list(item func()) {
	for item(); r.pass(","); {
		item()
	}
}

// separate starts another argument of the mark that will wrap all since start.
func (r *rewriter) separate(start int) {
	if r.here() > start {
		r.emit(",")
	}
}

func (r *rewriter) String() string {
	var out strings.Builder
	for _, p := range r.pieces {
		for _, wrapper := range slices.Backward(p.wrappers) {
			if wrapper == windowWrapper {
				out.WriteString("first_value(")
			} else {
				out.WriteString(quoteNumber(wrapper) + "(")
			}
		}
		if p.text == "" {
			p.text = quoteNumber(p.mark)
		}
		out.WriteString(p.text)
		out.WriteByte('\n')
	}
	return out.String()
}

var tidbParsers = sync.Pool{New: func() any { return tidb.New() }}

// pooledPieces keeps a parser out of the pool after a large statement, whose tree it would hold on to.
const pooledPieces = 10_000

// parse runs tidb on the pieces, which form a query, and converts its tree.
func (r *rewriter) parse() *Select {
	grammar := tidbParsers.Get().(*tidb.Parser)
	tree, err := grammar.ParseOneStmt(r.String(), "", "")
	if len(r.pieces) <= pooledPieces {
		defer tidbParsers.Put(grammar)
	}
	if err != nil {
		panic(r.syntaxError(err))
	}
	c := converter{rewriter: r}
	return c.query(tree)
}

// syntaxError keeps nothing of tidb's error but the place.
func (r *rewriter) syntaxError(err error) *Error {
	var line int
	_, place, _ := strings.Cut(err.Error(), "line ")
	if _, err := fmt.Sscanf(place, "%d", &line); err == nil && line >= 1 && line <= len(r.pieces) {
		r.index = r.pieces[line-1].token
	}
	syntax := r.unexpected()
	if r.atAny("from", "where", "group", "having", "window", "order", "limit", "offset") {
		syntax.Hint = "the order is: select, from, where, group by, having, window, order by, limit, offset"
	}
	return syntax
}

func (p *parser) newRewriter() *rewriter { return &rewriter{parser: p, first: p.index} }

// sqlQuery parses a query in the SQL dialect.
func (p *parser) sqlQuery() *Select {
	r := p.newRewriter()
	r.query()
	return r.parse()
}

// sqlExpr parses an expression in the SQL dialect.
func (p *parser) sqlExpr() Expr {
	r := p.newRewriter()
	r.emit("select")
	r.expression()
	if leaf := r.leafSince(1); leaf != nil {
		return leaf
	}
	r.wrap(1, func(args []Expr) Expr { return carry(head{body: &SelectCore{Where: args[0]}}) })
	return r.parse().Body.(*SelectCore).Where
}

// selectPart parses one clause of a select by itself.
func (p *parser) selectPart(clause func(*rewriter)) *SelectCore {
	r := p.newRewriter()
	r.emptySelect()
	clause(r)
	return r.parse().Body.(*SelectCore)
}

func (r *rewriter) emptySelect() {
	r.emit("select")
	r.leaf(carry(head{body: &SelectCore{}}))
}
