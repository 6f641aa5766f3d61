package sql

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// How tightly an expression holds together when it is written. The dialects rank some
// operators differently; those share a level here, and so get parentheses where they meet.
const (
	writtenOr = iota + 1
	writtenAnd
	writtenNot
	writtenComparison
	writtenOther
	writtenSum
	writtenProduct
	writtenPower
	writtenPrefix
	writtenAtom
)

var writtenOperators = map[Operator]int{
	Or: writtenOr, And: writtenAnd, Add: writtenSum, Sub: writtenSum, Pow: writtenPower,
	Mul: writtenProduct, Div: writtenProduct, Mod: writtenProduct,
	Eq: writtenComparison, Ne: writtenComparison, Lt: writtenComparison, Le: writtenComparison,
	Gt: writtenComparison, Ge: writtenComparison, IsDistinct: writtenComparison, IsNotDistinct: writtenComparison,
}

func tightness(e Expr) int {
	switch e := e.(type) {
	case *Binary:
		return cmp.Or(writtenOperators[e.Op], writtenOther)
	case *Unary:
		if e.Op == Not {
			return writtenNot
		}
		return writtenPrefix
	case *Literal:
		if e.Int < 0 || math.Signbit(e.Float) {
			return writtenPrefix
		}
	case *IsNull, *InList, *InTable, *Between, *Like, *Quantified:
		return writtenComparison
	}
	return writtenAtom
}

// operand writes a prefix and e, in parentheses if e is looser than least. It writes nothing for nil.
func (p *printer) operand(prefix string, e Expr, least int) {
	if e == nil {
		return
	}
	p.text(prefix)
	p.parenthesisedIf(tightness(e) < least, e)
}

func (p *printer) parenthesisedIf(wanted bool, e Expr) {
	p.textIf(wanted, "(")
	p.expr(e)
	p.textIf(wanted, ")")
}

// exprAfter writes a prefix and e, or nothing for nil.
func (p *printer) exprAfter(prefix string, e Expr) { p.operand(prefix, e, writtenOr) }

func (p *printer) literalAfter(prefix string, e *Literal) {
	if e != nil {
		p.text(prefix)
		p.literal(e)
	}
}

func (p *printer) bracketed(opener string, list []Expr, closer string) {
	p.text(opener)
	printList(p, "", list, p.expr)
	p.text(closer)
}

func (p *printer) expr(e Expr) {
	switch e := e.(type) {
	case *Literal:
		p.literal(e)
	case *Param:
		p.text("$", strconv.Itoa(e.Index))
	case *Column:
		p.column(e)
	case *Star:
		p.qualifier(e.Qualifier, ".")
		p.text("*")
	case *Default:
		p.text("default")
	case *Unary:
		p.unary(e)
	case *Binary:
		p.binary(e)
	case *Call:
		if p.style == sqlStyle && bareFunctions[e.Name.Text] && Equal(e, namedCall(e.Pos, e.Name.Text)) {
			p.text(e.Name.Text)
		} else {
			p.call(e)
		}
	case *Cast:
		p.operand("", e.X, writtenAtom)
		p.text("::")
		p.typeName(e.Type)
	case *Case:
		p.caseExpr(e)
	case *Array:
		p.textIf(p.style == sqlStyle, "array")
		p.bracketed("[", e.Elements, "]")
	case *Row:
		p.textIf(p.style == sqlStyle && len(e.Fields) < 2, "row")
		p.bracketed("(", e.Fields, ")")
	case *Subscript:
		p.subscript(e)
	case *Field:
		p.parenthesisedIf(true, e.X)
		p.nameAfter(".", e.Name)
	case *Subquery:
		p.textIf(e.Kind == ExistsSubquery, "exists ")
		p.textIf(e.Kind == ArraySubquery, "array")
		p.subquery(e.Query)
	default:
		p.predicate(e)
	}
}

func (p *printer) unary(e *Unary) {
	p.text(string(e.Op))
	p.textIf(e.Op == Not, " ")
	joinsNumber := e.Op == Sub && p.style != displayStyle && startsWithNumber(e.X)
	p.parenthesisedIf(tightness(e.X) < writtenAtom || joinsNumber, e.X)
}

// startsWithNumber reports whether a minus sign before e would become part of a literal.
func startsWithNumber(e Expr) bool {
	switch e := e.(type) {
	case *Literal:
		return e.Kind != NullLiteral && e.Kind != BoolLiteral && e.Kind != StringLiteral
	case *Cast:
		return startsWithNumber(e.X)
	case *Subscript:
		return startsWithNumber(e.X)
	}
	return false
}

func (p *printer) binary(e *Binary) {
	level := tightness(e)
	switch {
	case p.style != displayStyle && (e.Op == IsDistinct || e.Op == IsNotDistinct):
		p.distinctness(e)
		return
	case level == writtenComparison:
		p.operand("", e.Left, level+1)
	default:
		p.operand("", e.Left, level)
	}
	spelling := string(e.Op)
	if p.style == streamingStyle {
		spelling = cmp.Or(siddhiSpellings[e.Op], spelling)
	}
	p.operand(" "+spelling+" ", e.Right, level+1)
}

var siddhiSpellings = map[Operator]string{Eq: "==", Ne: "!="}

// distinctness writes is [not] distinct from. In the streaming dialect it binds tighter than any operator.
func (p *printer) distinctness(e *Binary) {
	p.operand("", e.Left, writtenAtom)
	if truth, ok := e.Right.(*Literal); ok && truth.Kind == BoolLiteral {
		p.text(" is ")
		p.textIf(e.Op == IsDistinct, "not ")
		p.literal(truth)
		return
	}
	p.operand(" "+string(e.Op)+" ", e.Right, writtenOther)
}

func (p *printer) caseExpr(e *Case) {
	p.text("case")
	p.exprAfter(" ", e.Operand)
	for _, when := range e.Whens {
		p.exprAfter(" when ", when.Cond)
		p.exprAfter(" then ", when.Result)
	}
	p.exprAfter(" else ", e.Else)
	p.text(" end")
}

func (p *printer) subscript(e *Subscript) {
	exact := p.style != displayStyle
	_, isCast := e.X.(*Cast) // x::int[1] names an array type
	p.parenthesisedIf(tightness(e.X) < writtenAtom || isCast && exact, e.X)
	p.text("[")
	p.expr(e.Index)
	p.textIf(e.Slice, ":")
	if e.Upper != nil {
		_, isColumn := e.Upper.(*Column)
		_, isLiteral := e.Upper.(*Literal)
		p.parenthesisedIf(exact && !isColumn && !isLiteral, e.Upper) // i:f(x) could be a call
	}
	p.text("]")
}

func (p *printer) subquery(q *Select) {
	if p.style == displayStyle {
		p.text("(select ...)")
		return
	}
	p.text("(")
	p.query(q)
	p.text(")")
}

func (p *printer) predicate(e Expr) {
	switch e := e.(type) {
	case *IsNull:
		p.operand("", e.X, writtenAtom)
		p.text(" is")
		p.textIf(e.Not, " not")
		p.text(" null")
	case *InList:
		p.operand("", e.X, writtenOther)
		p.textIf(e.Not, " not")
		p.inList(e.List)
	case *InTable:
		p.operand("", e.Cond, writtenAtom)
		p.nameAfter(" in ", e.Table)
	case *Between:
		p.operand("", e.X, writtenOther)
		p.textIf(e.Not, " not")
		p.text(" between")
		p.textIf(e.Symmetric, " symmetric")
		p.operand(" ", e.Low, writtenOther)
		p.operand(" and ", e.High, writtenOther)
	case *Like:
		p.operand("", e.X, writtenOther)
		p.textIf(e.Not, " not")
		p.text(" ")
		p.textIf(e.IgnoreCase, "i")
		p.operand("like ", e.Pattern, writtenOther)
		p.operand(" escape ", e.Escape, writtenOther)
	case *Quantified:
		p.quantified(e)
	}
}

func (p *printer) inList(list []Expr) {
	p.text(" in ")
	if len(list) == 1 {
		p.soleValue(list[0])
		return
	}
	p.bracketed("(", list, ")")
}

// soleValue writes e in parentheses, in a place where ((select ...)) would stand for the query's rows.
func (p *printer) soleValue(e Expr) {
	query, ok := e.(*Subquery)
	p.text("(")
	p.textIf(ok && query.Kind == ScalarSubquery && p.style == sqlStyle, "+") // a plus leaves no node
	p.expr(e)
	p.text(")")
}

func (p *printer) quantified(e *Quantified) {
	left := writtenOther
	if p.style != displayStyle {
		left = max(left, writtenOperators[e.Op])
	}
	p.operand("", e.X, left)
	p.text(" ", string(e.Op))
	p.textIf(e.All, " all ")
	p.textIf(!e.All, " any ")
	if e.Query != nil {
		p.subquery(e.Query)
	} else {
		p.soleValue(e.Array)
	}
}

func (p *printer) literal(e *Literal) {
	switch e.Kind {
	case NullLiteral:
		p.text("null")
	case ParameterLiteral:
		p.name(Name{Text: e.Text})
	case BoolLiteral:
		p.text(strconv.FormatBool(e.Bool))
	case StringLiteral:
		p.text(QuoteText(e.Text))
	case IntLiteral, LongLiteral:
		p.text(strconv.FormatInt(e.Int, 10))
		p.textIf(e.Kind == LongLiteral && fitsInt(e.Int) && !p.forPostgres, "L")
	case FloatLiteral, DoubleLiteral:
		digits := cmp.Or(e.Text, strconv.FormatFloat(e.Float, 'g', -1, 64))
		p.text(digits)
		p.textIf(!strings.ContainsAny(digits, ".eE"), ".0")
		p.textIf(e.Kind == FloatLiteral && !p.forPostgres, "f")
	case DurationLiteral:
		switch micros := strconv.FormatInt(e.Int, 10) + " us"; {
		case p.style == displayStyle:
			p.text(cmp.Or(e.Text, micros))
		case p.forPostgres:
			p.text("interval ", QuoteText(micros))
		default:
			p.duration(e.Int)
		}
	}
}

func fitsInt(n int64) bool { return n == int64(int32(n)) }

// duration writes microseconds in whole units, as in 1 min 30 sec.
func (p *printer) duration(micros int64) {
	p.textIf(micros < 0, "-")
	rest := max(micros, -micros)
	var parts []string
	for _, unit := range []string{"day", "hour", "min", "sec", "ms", "us"} {
		if n := rest / durationUnits[unit]; n > 0 {
			parts = append(parts, strconv.FormatInt(n, 10)+" "+unit)
		}
		rest %= durationUnits[unit]
	}
	p.text(cmp.Or(strings.Join(parts, " "), "0 sec"))
}

func (p *printer) column(e *Column) {
	p.qualifier(e.Schema, ".")
	p.nameAfter("", e.Qualifier)
	if row := e.Row; row != nil {
		p.text("[")
		p.textIf(row.FromLast, "last")
		p.textIf(row.FromLast && row.N > 0, " - ")
		p.textIf(!row.FromLast || row.N > 0, strconv.Itoa(row.N))
		p.text("]")
	}
	p.textIf(e.Qualifier.Text != "", ".")
	p.name(e.Name)
}

// specialCalls are the words that start a form of their own when a bracket follows.
var specialCalls = wordSet("array exists extract false null position row some trim true")

func (p *printer) functionName(e *Call) {
	word := Fold(e.Name.Text)
	if p.style == sqlStyle {
		p.qualifier(e.Namespace, ".")
		p.quotedIf(reservedWords[word] || specialCalls[word] || bareFunctions[word] || ambiguousWords[word] || word == "cast", e.Name.Text)
		return
	}
	p.qualifier(e.Namespace, ":")
	p.quotedIf(slices.Contains([]string{"case", "false", "not", "null", "true", "when"}, word), e.Name.Text)
}

func (p *printer) call(e *Call) {
	p.functionName(e)
	p.text("(")
	p.textIf(e.Distinct, "distinct ")
	p.textIf(e.Star, "*")
	least := writtenOr
	if p.style == sqlStyle && (e.Name.Is("substring") || e.Name.Is("overlay")) {
		least = writtenOther // or the from of is distinct from would be theirs
	}
	printList(p, "", e.Args, func(arg Expr) { p.operand("", arg, least) })
	if e.WithinGroup {
		p.text(") within group (")
		printList(p, "order by ", e.OrderBy, p.orderItem)
	} else {
		printList(p, " order by ", e.OrderBy, p.orderItem)
	}
	p.text(")")
	p.exprAfter(" filter (where ", e.Filter)
	p.textIf(e.Filter != nil, ")")
	if e.Over != nil {
		p.windowSpec(e.Over)
	}
}

func (p *printer) orderItem(item OrderItem) {
	p.expr(item.Expr)
	p.textIf(item.Desc, " desc")
	p.textIf(item.Nulls == NullsFirst, " nulls first")
	p.textIf(item.Nulls == NullsLast, " nulls last")
}

func (p *printer) windowSpec(w *WindowSpec) {
	p.text(" over (")
	printList(p, "partition by ", w.PartitionBy, p.expr)
	p.textIf(w.PartitionBy != nil && w.OrderBy != nil, " ")
	printList(p, "order by ", w.OrderBy, p.orderItem)
	if w.Frame != nil && p.style == displayStyle {
		p.text(" ...")
	} else if w.Frame != nil {
		p.textIf(w.PartitionBy != nil || w.OrderBy != nil, " ")
		p.frame(w.Frame)
	}
	p.text(")")
}

var (
	boundWords = []string{
		UnboundedPreceding: "unbounded preceding", Preceding: " preceding", CurrentRow: "current row",
		Following: " following", UnboundedFollowing: "unbounded following",
	}
	exclusionWords = []string{ExcludeCurrentRow: " exclude current row", ExcludeGroup: " exclude group", ExcludeTies: " exclude ties"}
)

func (p *printer) frame(f *Frame) {
	p.text(wordFor(frameUnits, f.Unit), " between ")
	p.expr(f.Start.Offset)
	p.text(boundWords[f.Start.Kind], " and ")
	p.expr(f.End.Offset)
	p.text(boundWords[f.End.Kind], exclusionWords[f.Exclude])
}

// wordFor looks a value up in a table of the parser's that has one word for each.
func wordFor[T comparable](table map[string]T, value T) string {
	for word, other := range table {
		if other == value {
			return word
		}
	}
	return ""
}
