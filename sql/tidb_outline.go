package sql

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	tidb "github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // gives tidb its literal nodes
)

// outline is a SQL query as tidb gets it: the keywords and brackets of its clauses, with a
// number in place of each expression, table and name.
//
//	select a + 1 from t join u on t.k = u.k where b   becomes
//	select `0`, `0` from `0` left join `1` on `0` where `1`
//
// tidb checks the order of the clauses, and builds the tree of common tables, derived tables,
// joins and set operations. It gets no expressions, since its dialect is MySQL's, in which ||
// means or, :: is unknown and the operators rank differently.
//
// A number is an index in the list below that suits its place, or for a name that of its token.
type outline struct {
	*parser
	// text has one word on each line, so that the line of an error of tidb's leads to our token.
	text        []byte
	tokenOfLine []int

	operands []operand
	items    []SelectItem
	exprs    []Expr
	keys     []OrderItem
	limits   []rowLimit
	tables   []FromItem
	joins    []*Join // in written order; they are not numbered in the text

	intoIndex int            // of the token at which select ... into may stand
	into      *CreateTableAs // what that has said
}

// operand is a select, a list of values or a query in parentheses. For tidb each is a select,
// whose first item is the operand's number.
type operand struct {
	body        SelectBody
	operatorPos Pos // of the union, intersect or except before it
}

// sqlQuery parses a query in the SQL dialect.
func (p *parser) sqlQuery() *Select {
	o := &outline{parser: p}
	o.query()
	return o.parse()
}

// sqlWith parses the with clause of a write. It returns it on a query with an empty body.
func (p *parser) sqlWith() *Select {
	o := &outline{parser: p}
	o.with()
	o.startOperand(&SelectCore{}, Pos{})
	return o.parse()
}

// sqlFrom parses the from clause of an update, or the using clause of a delete.
func (p *parser) sqlFrom() FromItem {
	o, core := &outline{parser: p}, &SelectCore{}
	o.startOperand(core, Pos{})
	o.from()
	o.parse()
	return core.From
}

func (o *outline) write(word string) {
	o.text = append(append(o.text, word...), '\n')
	o.tokenOfLine = append(o.tokenOfLine, o.index)
}

func (o *outline) writeNumber(n int) { o.write("`" + strconv.Itoa(n) + "`") }

// setAside adds a node to one of the outline's lists, and writes its number.
func setAside[T any](o *outline, list *[]T, node T) {
	o.writeNumber(len(*list))
	*list = append(*list, node)
}

// pass hands tidb this keyword or symbol if it comes next.
func (o *outline) pass(word string) bool {
	if !o.at(word) {
		return false
	}
	o.write(word)
	o.advance()
	return true
}

// require hands tidb these keywords or symbols, which must come next.
func (o *outline) require(words ...string) {
	for _, word := range words {
		o.write(word)
	}
	o.expect(words...)
}

func (o *outline) passList(item func()) {
	item()
	for o.pass(",") {
		item()
	}
}

func (o *outline) passName() {
	o.writeNumber(o.index)
	o.name()
}

func (o *outline) passExpr() { setAside(o, &o.exprs, o.sqlExpr()) }

// query takes the clauses in any order. It is tidb that refuses a wrong one.
func (o *outline) query() {
	defer o.leave(o.enter())
	outer := o.windows
	o.windows = windowScope{}
	if o.at("with") {
		o.with()
	}
	o.operand(Pos{})
	for o.atAny(queryClauses...) {
		o.clause()
	}
	o.resolveWindows()
	o.windows = outer
}

var queryClauses = strings.Fields("from where group having window order limit offset fetch union intersect except into for")

func (o *outline) clause() {
	switch pos, word := o.pos(), o.keyword(); word {
	case "from":
		o.from()
	case "where", "having":
		o.require(word)
		o.passExpr()
	case "group":
		o.require("group", "by")
		o.passList(func() { setAside(o, &o.exprs, o.groupKey()) })
	case "window":
		o.require("window")
		o.write("w as ()")
		o.windowDefinitions()
	case "order":
		o.require("order", "by")
		o.passList(func() { setAside(o, &o.keys, o.orderKey()) })
	case "limit", "offset", "fetch":
		o.write("limit " + strconv.Itoa(len(o.limits)))
		o.limits = append(o.limits, o.rowLimit())
	case "union", "intersect", "except":
		o.resolveWindows()
		o.require(word)
		if !o.pass("all") {
			o.pass("distinct")
		}
		o.operand(pos)
		o.link()
	case "for":
		o.lockingClause()
	case "into":
		panic(Errorf(pos, SyntaxError, "into goes after the select list of a whole statement").WithHint("to add rows, write insert into ... select"))
	}
}

func (o *outline) with() {
	o.require("with")
	o.pass("recursive")
	o.passList(func() {
		o.passName()
		if o.pass("(") {
			o.passList(o.passName)
			o.require(")")
		}
		o.require("as")
		if !o.accept("materialized") {
			o.accept("not", "materialized")
		}
		o.require("(")
		o.query()
		o.require(")")
		o.link()
	})
}

func (o *outline) startOperand(body SelectBody, operatorPos Pos) {
	o.write("select")
	setAside(o, &o.operands, operand{body, operatorPos})
}

func (o *outline) operand(operatorPos Pos) {
	var body SelectBody
	switch pos := o.pos(); {
	case o.at("select"):
		o.selectList(operatorPos)
		return
	case o.at("values"):
		body = o.values(o.sqlExpr)
	case o.accept("table"):
		body = selectAll(pos, &TableRef{Pos: o.pos(), Table: o.tableName()})
	case o.at("("):
		body = o.parenthesisedQuery()
	case o.atAny("insert", "update", "delete"):
		panic(unsupported(pos, o.keyword()+" inside a query").
			WithHint("run it as a statement of its own; it may have subqueries"))
	default:
		panic(o.suggest(o.expected("a query"), "select", "values"))
	}
	o.startOperand(body, operatorPos)
	if o.atAny("from", "where", "group", "having", "window") {
		panic(o.unexpected())
	}
}

func (o *outline) selectList(operatorPos Pos) {
	core := &SelectCore{Pos: o.pos()}
	o.startOperand(core, operatorPos)
	o.expect("select")
	if o.accept("distinct", "on") {
		core.DistinctOn = parenthesised(o.parser, o.sqlExpr)
	} else if !o.accept("all") {
		core.Distinct = o.accept("distinct")
	}
	if !o.at("from") {
		o.write(",")
		o.passList(func() { setAside(o, &o.items, o.sqlSelectItem()) })
	}
	if o.at("into") && o.index == o.intoIndex {
		o.into = o.intoClause()
	}
	if !o.at("from") {
		// tidb has no having or window without a from.
		o.write("from")
		setAside(o, &o.tables, nil)
	}
}

func (o *outline) from() {
	defer o.leave(o.enter())
	o.write("from")
	o.advance()
	o.passList(func() {
		o.joinedTables()
		o.link()
	})
}

// joinedTables takes a table and those joined to it. For tidb each join is a left join with an
// on: it lacks full and asof joins, and it regroups inner ones.
func (o *outline) joinedTables() {
	o.table()
	for awaited := 0; ; { // how many joins still lack their on or using
		switch cross := o.at("cross"); {
		case o.atSQLJoin():
			join := o.sqlJoinWords()
			o.joins = append(o.joins, join)
			o.write("left join")
			o.table()
			o.link()
			if cross || join.Natural {
				o.write("on")
				setAside(o, &o.exprs, nil)
			} else {
				awaited++
			}
		case awaited > 0:
			o.joinCondition()
			awaited--
		default:
			return
		}
	}
}

func (o *outline) joinCondition() {
	word := o.choose("on", "using")
	o.write(word)
	if word == "on" {
		o.passExpr()
		return
	}
	o.require("(")
	o.passList(o.passName)
	o.endList(")")
	o.write(")")
}

func (o *outline) table() {
	pos := o.pos()
	lateral := o.accept("lateral")
	switch {
	case o.atSubquery():
		o.derivedTable(&DerivedTable{Pos: pos, Lateral: lateral}, o.query)
	case o.at("(", "from"):
		panic(unsupported(pos, "a streaming query inside a SQL query").
			WithHint("run it by itself, or insert it into a stream and select from that"))
	case o.atAliasedJoin():
		// (a join b) as j is (select * from a join b) as j.
		core := selectAll(o.pos(), nil)
		o.derivedTable(&DerivedTable{Pos: pos, Lateral: lateral}, func() {
			o.startOperand(core, Pos{})
			o.write("from")
			o.nestedJoin()
		})
	case o.pass("("):
		o.nestedJoin()
		o.require(")")
	default:
		setAside(o, &o.tables, o.namedTable(pos))
	}
}

func (o *outline) nestedJoin() {
	defer o.leave(o.enter())
	o.joinedTables()
}

// derivedTable gives the table its number as an alias.
func (o *outline) derivedTable(table *DerivedTable, query func()) {
	o.require("(")
	query()
	o.require(")")
	table.Alias = o.tableAlias()
	setAside(o, &o.tables, FromItem(table))
}

var tidbParsers = sync.Pool{New: func() any { return tidb.New() }}

// maxPooledLines keeps a parser out of the pool after a large query, whose tree it would hold on to.
const maxPooledLines = 10_000

// parse has tidb parse the outline, and converts its tree.
func (o *outline) parse() *Select {
	grammar := tidbParsers.Get().(*tidb.Parser)
	if len(o.tokenOfLine) <= maxPooledLines {
		defer tidbParsers.Put(grammar)
	}
	tree, err := grammar.ParseOneStmt(string(o.text), "", "")
	if err != nil {
		panic(o.syntaxError(err))
	}
	return converter{o}.query(tree.(ast.ResultSetNode))
}

// syntaxError keeps nothing of tidb's error but the place.
func (o *outline) syntaxError(err error) *Error {
	var line int
	_, place, _ := strings.Cut(err.Error(), "line ")
	if _, err := fmt.Sscanf(place, "%d", &line); err == nil && line >= 1 && line <= len(o.tokenOfLine) {
		o.index = o.tokenOfLine[line-1]
	}
	syntax := o.unexpected()
	if o.atAny("from", "where", "group", "having", "window", "order", "limit", "offset") {
		syntax.Hint = "the order is: select, from, where, group by, having, window, order by, limit, offset"
	}
	return syntax
}
