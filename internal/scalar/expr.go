// Package scalar binds, compiles and evaluates scalar expressions, and holds
// the function library.
//
// A [Binder] turns the syntax of either dialect into a typed [Expr], in which
// every operator, cast and function is one overload from the library. [Compile]
// hands that to expr, and lowers the checked tree to kernels that work on whole
// columns. A failure concerns one row only, and no result depends on how rows
// are cut into batches.
package scalar

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/sql"
)

type form uint8

const (
	columnForm   form = iota
	constantForm      // a literal, a parameter's value, or a folded call
	paramForm         // a parameter whose value is not known
	variableForm      // the value that an enclosing call of share computed
	callForm
)

// Expr is an immutable, typed expression.
type Expr struct {
	Type column.Type
	Pos  sql.Pos

	form  form
	index int          // of a column, parameter or variable
	value column.Value // of a constant
	// untyped marks a quoted literal or a parameter, which takes the type that its place asks for.
	untyped bool
	// decimal marks what PostgreSQL would hold as a numeric, whose ties round away from zero.
	decimal bool

	fn      *overload
	args    []*Expr
	lenient bool   // an unfit argument gives null, not a failure
	traits  traits // of all calls in the tree
	size    int    // the number of nodes below
}

func newCall(pos sql.Pos, fn *overload, result column.Type, args ...*Expr) *Expr {
	e := &Expr{Type: result, Pos: pos, form: callForm, fn: fn, args: args, traits: fn.traits}
	for _, arg := range args {
		e.traits |= arg.traits
		e.size += 1 + arg.size
	}
	return e
}

func (e *Expr) at(pos sql.Pos) *Expr {
	placed := *e
	placed.Pos = pos
	return &placed
}

// Column returns the expression that reads a column of the batch.
func Column(index int, t column.Type) *Expr { return &Expr{Type: t, form: columnForm, index: index} }

// Constant returns the expression that is always value.
func Constant(value column.Value) *Expr {
	if value.Null {
		value = column.NullOf(value.Type)
	}
	return &Expr{Type: value.Type, form: constantForm, value: value}
}

// External returns an expression that its caller computes. fn gets only the rows
// that reach it, null arguments included, and appends a cell for each to out,
// which is empty. An error other than SomeFailed fails all of those rows.
func External(name string, result column.Type, args []*Expr, fn func(args []column.Vector, rows int, out *column.Vector) error) *Expr {
	return newCall(sql.Pos{}, external(name, fn), result, args...)
}

// AsColumn returns the index of a bare column.
func (e *Expr) AsColumn() (int, bool) { return e.index, e.form == columnForm }

// AsConstant returns the value of a constant. Binding folds what it can.
func (e *Expr) AsConstant() (column.Value, bool) { return e.value, e.form == constantForm }

func (e *Expr) walk(visit func(*Expr)) {
	visit(e)
	for _, arg := range e.args {
		arg.walk(visit)
	}
}

// Columns returns the columns that e reads, sorted and distinct.
func (e *Expr) Columns() []int {
	var columns []int
	e.walk(func(e *Expr) {
		if e.form == columnForm {
			columns = append(columns, e.index)
		}
	})
	slices.Sort(columns)
	return slices.Compact(columns)
}

// Remap returns e with each column's index replaced by what move gives for it.
func (e *Expr) Remap(move func(int) int) *Expr {
	moved := *e
	if e.form == columnForm {
		moved.index = move(e.index)
	}
	moved.args = make([]*Expr, len(e.args))
	for i, arg := range e.args {
		moved.args[i] = arg.Remap(move)
	}
	return &moved
}

// Volatile reports whether e depends on more than its columns: on the clock, a
// row's Meta, chance or an External.
func (e *Expr) Volatile() bool { return e.traits&volatile != 0 }

// Draws reports whether e depends on chance, so that computing it twice gives two values.
func (e *Expr) Draws() bool { return e.traits&draws != 0 }

// Equal reports whether a and b are the same computation.
func Equal(a, b *Expr) bool {
	return a == b || a != nil && b != nil && a.form == b.form && a.Type == b.Type && a.index == b.index &&
		a.value == b.value && a.fn.same(b.fn) && (a.traits&draws == 0 || a.Pos == b.Pos) &&
		slices.EqualFunc(a.args, b.args, Equal)
}

// String spells e like SQL, with #0, #1 and so on for columns.
func (e *Expr) String() string { return e.Describe(nil) }

// isOperator tells the name of an operator from that of a function.
func isOperator(name string) bool {
	return name == "and" || name == "or" || strings.Contains(name, " ") || !strings.ContainsFunc(name, unicode.IsLetter)
}

// Describe is String with the names of the schema's columns.
func (e *Expr) Describe(schema column.Schema) string {
	switch e.form {
	case columnForm:
		if e.index < len(schema) {
			return schema[e.index].Name
		}
		return "#" + strconv.Itoa(e.index)
	case paramForm:
		return "$" + strconv.Itoa(e.index+1)
	case variableForm:
		return "it"
	case constantForm:
		return describeValue(e.value)
	}
	args := make([]string, len(e.args))
	for i, arg := range e.args {
		args[i] = arg.Describe(schema)
		if arg.isInfix() && (e.isInfix() || e.fn.name == castName) {
			args[i] = "(" + args[i] + ")"
		}
	}
	switch {
	case e.fn.name == castName:
		return args[0] + "::" + e.Type.String()
	case e.isInfix():
		return strings.Join(args, " "+e.fn.name+" ")
	}
	return e.fn.name + "(" + strings.Join(args, ", ") + ")"
}

func (e *Expr) isInfix() bool { return len(e.args) == 2 && isOperator(e.fn.name) }

func describeValue(v column.Value) string {
	switch {
	case v.Null:
		return "null"
	case v.Type == column.Bool:
		return strconv.FormatBool(v.True())
	case v.Type.IsNumber():
		return string(v.AppendText(nil))
	}
	return quoteLiteral(v.String())
}
