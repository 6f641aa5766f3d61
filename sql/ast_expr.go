package sql

// Expr is an expression of either dialect. Parentheses leave no node.
type Expr interface {
	// Position is the operator of an infix or postfix form, and otherwise the first token.
	Position() Pos
	expr()
}

// LiteralKind is the type that a literal's spelling gives it.
type LiteralKind uint8

// The kinds of literal.
const (
	NullLiteral      LiteralKind = iota
	BoolLiteral                  // in Bool
	IntLiteral                   // in Int; it fits 32 bits
	LongLiteral                  // in Int; 7L, or too large for an int
	FloatLiteral                 // in Float; 1.5f
	DoubleLiteral                // in Float; 1.5, 4d, 2e3, or too large for a long
	StringLiteral                // in Text
	DurationLiteral              // in Int, as microseconds; 1 min 30 sec
	ParameterLiteral             // in Text, the parameter of a macro that is the size of its window
)

// Literal is a constant. A minus sign before a number or duration is part of it.
// SQL's interval '1 day' and date '2020-01-01' are a [Cast] of a string.
type Literal struct {
	Pos
	Kind  LiteralKind
	Bool  bool
	Int   int64
	Float float64
	// Text is a string's value. For other kinds it is the spelling, without
	// the suffix of a number.
	Text string
}

// Param is $1, $2 and so on.
type Param struct {
	Pos
	Index int // from 1
}

// Column is name, qualifier.name, schema.qualifier.name or, in a pattern, qualifier[row].name.
type Column struct {
	Pos
	Schema    Name
	Qualifier Name
	Row       *RowIndex
	Name      Name
}

// RowIndex picks one of the rows that a pattern's count has collected.
type RowIndex struct {
	FromLast bool // a[last - N]; otherwise a[N]
	N        int
}

// AsRowIndex reads N, last or last - N. It serves for a[last] is null, which
// parses as a [Subscript].
func AsRowIndex(e Expr) (RowIndex, bool) {
	switch e := e.(type) {
	case *Literal:
		return RowIndex{N: int(e.Int)}, e.Kind == IntLiteral && e.Int >= 0
	case *Column:
		return RowIndex{FromLast: true}, e.Qualifier.Text == "" && e.Name.Is("last")
	case *Binary:
		last, isLast := AsRowIndex(e.Left)
		back, isNumber := AsRowIndex(e.Right)
		return RowIndex{FromLast: true, N: back.N},
			e.Op == Sub && isLast && last == RowIndex{FromLast: true} && isNumber && !back.FromLast
	}
	return RowIndex{}, false
}

// Star is * or qualifier.* in a select list.
type Star struct {
	Pos
	Qualifier Name
}

// Default is the word default among the values of an insert or update.
type Default struct{ Pos }

// Operator is an operator in its SQL spelling: == is [Eq] and != is [Ne]. Those
// without a constant stand as written: ~ ~* !~ !~* & | # << >> @> <@ && ? ->> #> #>>.
type Operator string

// The common operators.
const (
	Add     Operator = "+"
	Sub     Operator = "-" // also unary
	Mul     Operator = "*"
	Div     Operator = "/"
	Mod     Operator = "%"
	Pow     Operator = "^"
	Concat  Operator = "||"
	JSONGet Operator = "->"
	Eq      Operator = "="
	Ne      Operator = "<>"
	Lt      Operator = "<"
	Le      Operator = "<="
	Gt      Operator = ">"
	Ge      Operator = ">="
	And     Operator = "and"
	Or      Operator = "or"
	Not     Operator = "not"
	// x is [not] true and x is [not] false are these two, with a literal on the right.
	IsDistinct    Operator = "is distinct from"
	IsNotDistinct Operator = "is not distinct from"
)

// Mirrored returns what = < <= > or >= becomes when its operands change sides, and "" for any other operator.
func (op Operator) Mirrored() Operator { return mirrored[op] }

var mirrored = map[Operator]Operator{Eq: Eq, Lt: Gt, Le: Ge, Gt: Lt, Ge: Le}

// Unary is not x, -x or ~x. A unary plus leaves no node.
type Unary struct {
	Pos
	Op Operator
	X  Expr
}

// Binary is left op right.
type Binary struct {
	Pos
	Op          Operator
	Left, Right Expr
}

// Call is a call of a function, an aggregate or a window function.
//
// SQL's special forms arrive as the calls that PostgreSQL makes of them:
//
//	extract(f from x)                    date_part('f', x)
//	position(a in b)                     strpos(b, a)
//	substring(s from a for b)            substring(s, a, b)
//	overlay(s placing t from a for b)    overlay(s, t, a, b)
//	trim([both|leading|trailing] c from s)  btrim(s, c), ltrim(s, c), rtrim(s, c)
//	x at time zone z                     timezone(z, x)
//	(a, b) overlaps (c, d)               overlaps(a, b, c, d)
//	make_interval(days => n)             make_interval(0, 0, 0, n)
//	current_timestamp, current_user, ... a call of that name without arguments
type Call struct {
	Pos
	Namespace   Name // math in math:abs(x), or a schema; pg_catalog is dropped
	Name        Name
	Args        []Expr
	Star        bool // count(*); Args is empty
	Distinct    bool
	OrderBy     []OrderItem // f(x order by ...), or those of WithinGroup
	WithinGroup bool        // f(x) within group (order by ...)
	Filter      Expr
	Over        *WindowSpec // only in SQL
}

// Cast is x::type, cast(x as type) or type 'text'. Siddhi's cast(x, 'type') is a [Call].
type Cast struct {
	Pos
	X    Expr
	Type TypeName
}

// Case is case [operand] when ... then ... [else ...] end.
type Case struct {
	Pos
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one branch of a [Case].
type When struct{ Cond, Result Expr }

// IsNull is x is [not] null. In a pattern, X may be a bare [Column] that names a stage.
type IsNull struct {
	Pos
	X   Expr
	Not bool
}

// InList is x [not] in (a, b, ...).
type InList struct {
	Pos
	X    Expr
	List []Expr
	Not  bool
}

// InTable is Siddhi's (cond) in Table.
type InTable struct {
	Pos
	Cond  Expr
	Table Name
}

// Between is x [not] between [symmetric] low and high.
type Between struct {
	Pos
	X, Low, High Expr
	Not          bool
	Symmetric    bool // the bounds may come in either order
}

// Like is x [not] like|ilike pattern [escape e].
type Like struct {
	Pos
	X, Pattern Expr
	Escape     Expr // nil means a backslash
	Not        bool
	IgnoreCase bool
}

// Array is [a, b] or array[a, b].
type Array struct {
	Pos
	Elements []Expr
}

// Subscript is x[index], or the slice x[index:upper], where either bound may be nil.
type Subscript struct {
	Pos
	X, Index, Upper Expr
	Slice           bool
}

// Row is (a, b) or row(a, b).
type Row struct {
	Pos
	Fields []Expr
}

// Field is (x).name, a field of a record.
type Field struct {
	Pos
	X    Expr
	Name Name
}

// SubqueryKind says what a subquery's rows become.
type SubqueryKind uint8

// The kinds of subquery.
const (
	ScalarSubquery SubqueryKind = iota // (select ...)
	ExistsSubquery                     // exists (select ...)
	ArraySubquery                      // array(select ...)
)

// Subquery is a query used as a value.
type Subquery struct {
	Pos
	Kind  SubqueryKind
	Query *Select
}

// Quantified is x op any|all (array or query); one of Array and Query is set.
// x in (select ...) is = any, and x not in (select ...) is <> all.
// For like, not like, ilike and not ilike, Op is ~~, !~~, ~~* and !~~*.
type Quantified struct {
	Pos
	X     Expr
	Op    Operator
	All   bool
	Array Expr
	Query *Select
}

func (*Literal) expr()    {}
func (*Param) expr()      {}
func (*Column) expr()     {}
func (*Star) expr()       {}
func (*Default) expr()    {}
func (*Unary) expr()      {}
func (*Binary) expr()     {}
func (*Call) expr()       {}
func (*Cast) expr()       {}
func (*Case) expr()       {}
func (*IsNull) expr()     {}
func (*InList) expr()     {}
func (*InTable) expr()    {}
func (*Between) expr()    {}
func (*Like) expr()       {}
func (*Array) expr()      {}
func (*Subscript) expr()  {}
func (*Row) expr()        {}
func (*Field) expr()      {}
func (*Subquery) expr()   {}
func (*Quantified) expr() {}
