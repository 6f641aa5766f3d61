package sql

import (
	"strconv"
	"strings"
)

// Format writes an expression for a plan or a message, with parentheses
// wherever either dialect needs them. A subquery is shortened to (select ...).
func Format(e Expr) string {
	var f formatter
	f.expr(e)
	return f.String()
}

type formatter struct{ strings.Builder }

// How tightly an expression holds together when it is written.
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
		if level, ok := writtenOperators[e.Op]; ok {
			return level
		}
		return writtenOther
	case *Unary:
		if e.Op == Not {
			return writtenNot
		}
		return writtenPrefix
	case *Literal:
		if e.Int < 0 || e.Float < 0 {
			return writtenPrefix
		}
	case *IsNull, *InList, *InTable, *Between, *Like, *Quantified:
		return writtenComparison
	}
	return writtenAtom
}

func (f *formatter) text(parts ...string) {
	for _, part := range parts {
		f.WriteString(part)
	}
}

func (f *formatter) textIf(wanted bool, parts ...string) {
	if wanted {
		f.text(parts...)
	}
}

// operand writes a prefix and e, in parentheses if e is looser than least. It writes nothing for nil.
func (f *formatter) operand(prefix string, e Expr, least int) {
	if e == nil {
		return
	}
	loose := tightness(e) < least
	f.text(prefix)
	f.textIf(loose, "(")
	f.expr(e)
	f.textIf(loose, ")")
}

func (f *formatter) list(before string, list []Expr, after string) {
	f.text(before)
	for i, e := range list {
		f.textIf(i > 0, ", ")
		f.expr(e)
	}
	f.text(after)
}

func (f *formatter) expr(e Expr) {
	switch e := e.(type) {
	case *Literal:
		f.literal(e)
	case *Param:
		f.text("$", strconv.Itoa(e.Index))
	case *Column:
		f.column(e)
	case *Star:
		f.textIf(e.Qualifier.Text != "", e.Qualifier.Text, ".")
		f.text("*")
	case *Default:
		f.text("default")
	case *Unary:
		f.text(string(e.Op))
		f.textIf(e.Op == Not, " ")
		f.operand("", e.X, writtenAtom)
	case *Binary:
		level := tightness(e)
		if level == writtenComparison {
			f.operand("", e.Left, level+1)
		} else {
			f.operand("", e.Left, level)
		}
		f.operand(" "+string(e.Op)+" ", e.Right, level+1)
	case *Call:
		f.call(e)
	case *Cast:
		f.operand("", e.X, writtenAtom)
		f.text("::", e.Type.String())
	case *Case:
		f.text("case")
		f.operand(" ", e.Operand, 0)
		for _, when := range e.Whens {
			f.operand(" when ", when.Cond, 0)
			f.operand(" then ", when.Result, 0)
		}
		f.operand(" else ", e.Else, 0)
		f.text(" end")
	case *Array:
		f.list("[", e.Elements, "]")
	case *Row:
		f.list("(", e.Fields, ")")
	case *Subscript:
		f.operand("", e.X, writtenAtom)
		f.text("[")
		f.expr(e.Index)
		f.textIf(e.Slice, ":")
		f.expr(e.Upper)
		f.text("]")
	case *Field:
		f.list("(", []Expr{e.X}, ")."+e.Name.Text)
	case *Subquery:
		f.textIf(e.Kind == ExistsSubquery, "exists ")
		f.textIf(e.Kind == ArraySubquery, "array")
		f.text("(select ...)")
	default:
		f.predicate(e)
	}
}

func (f *formatter) predicate(e Expr) {
	switch e := e.(type) {
	case *IsNull:
		f.operand("", e.X, writtenAtom)
		f.text(" is")
		f.textIf(e.Not, " not")
		f.text(" null")
	case *InList:
		f.operand("", e.X, writtenOther)
		f.textIf(e.Not, " not")
		f.list(" in (", e.List, ")")
	case *InTable:
		f.operand("", e.Cond, writtenAtom)
		f.text(" in ", e.Table.Text)
	case *Between:
		f.operand("", e.X, writtenOther)
		f.textIf(e.Not, " not")
		f.text(" between")
		f.textIf(e.Symmetric, " symmetric")
		f.operand(" ", e.Low, writtenOther)
		f.operand(" and ", e.High, writtenOther)
	case *Like:
		f.operand("", e.X, writtenOther)
		f.textIf(e.Not, " not")
		f.text(" ")
		f.textIf(e.IgnoreCase, "i")
		f.operand("like ", e.Pattern, writtenOther)
		f.operand(" escape ", e.Escape, writtenOther)
	case *Quantified:
		f.operand("", e.X, writtenOther)
		f.text(" ", string(e.Op))
		f.textIf(e.All, " all (")
		f.textIf(!e.All, " any (")
		f.expr(e.Array)
		f.textIf(e.Query != nil, "select ...")
		f.text(")")
	}
}

func (f *formatter) literal(e *Literal) {
	switch e.Kind {
	case NullLiteral:
		f.text("null")
	case BoolLiteral:
		f.text(strconv.FormatBool(e.Bool))
	case StringLiteral:
		f.text(QuoteText(e.Text))
	case IntLiteral, LongLiteral:
		f.text(strconv.FormatInt(e.Int, 10))
		f.textIf(e.Kind == LongLiteral && fitsInt(e.Int), "L")
	case FloatLiteral, DoubleLiteral:
		digits := strconv.FormatFloat(e.Float, 'g', -1, 64)
		if e.Text != "" {
			digits = e.Text
		}
		f.text(digits)
		f.textIf(!strings.ContainsAny(digits, ".eE"), ".0")
		f.textIf(e.Kind == FloatLiteral, "f")
	case DurationLiteral:
		f.text(e.Text)
		f.textIf(e.Text == "", strconv.FormatInt(e.Int, 10), " us")
	}
}

func fitsInt(n int64) bool { return n == int64(int32(n)) }

func (f *formatter) column(e *Column) {
	f.textIf(e.Schema.Text != "", e.Schema.Text, ".")
	f.text(e.Qualifier.Text)
	if row := e.Row; row != nil {
		f.text("[")
		f.textIf(row.FromLast, "last")
		f.textIf(row.FromLast && row.N > 0, " - ")
		f.textIf(!row.FromLast || row.N > 0, strconv.Itoa(row.N))
		f.text("]")
	}
	f.textIf(e.Qualifier.Text != "", ".")
	f.text(e.Name.Text)
}

func (f *formatter) call(e *Call) {
	f.textIf(e.Namespace.Text != "", e.Namespace.Text, ":")
	f.text(e.Name.Text, "(")
	f.textIf(e.Distinct, "distinct ")
	f.textIf(e.Star, "*")
	f.list("", e.Args, "")
	f.textIf(e.WithinGroup, ") within group (")
	f.textIf(!e.WithinGroup && e.OrderBy != nil, " ")
	f.orderBy(e.OrderBy)
	f.text(")")
	if e.Filter != nil {
		f.list(" filter (where ", []Expr{e.Filter}, ")")
	}
	if over := e.Over; over != nil {
		f.text(" over (")
		f.textIf(over.PartitionBy != nil, "partition by ")
		f.list("", over.PartitionBy, "")
		f.textIf(over.PartitionBy != nil && over.OrderBy != nil, " ")
		f.orderBy(over.OrderBy)
		f.textIf(over.Frame != nil, " ...")
		f.text(")")
	}
}

func (f *formatter) orderBy(items []OrderItem) {
	for i, item := range items {
		f.textIf(i == 0, "order by ")
		f.textIf(i > 0, ", ")
		f.expr(item.Expr)
		f.textIf(item.Desc, " desc")
		f.textIf(item.Nulls == NullsFirst, " nulls first")
		f.textIf(item.Nulls == NullsLast, " nulls last")
	}
}
