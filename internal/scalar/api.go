package scalar

import (
	"errors"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/sql"
)

// Dialect chooses between Siddhi's rules and PostgreSQL's.
type Dialect uint8

// The dialects.
const (
	Streaming Dialect = iota
	SQL
)

// Params are the values of $1, $2 and so on. With nil Values, binding infers and fills Types.
type Params struct {
	Types  []column.Type
	Values []column.Value
}

// Binder checks expressions and resolves their names. Any of its hooks may be nil.
type Binder struct {
	Dialect Dialect
	Column  func(*sql.Column) (*Expr, error)
	// Intercept is asked first for every node, and declines with nil, nil.
	Intercept func(sql.Expr) (*Expr, error)
	User      func(name string) *UserFunction
	Params    *Params
}

var errUnsupported = errors.ErrUnsupported

// Bind checks an expression.
func (b *Binder) Bind(e sql.Expr) (*Expr, error) { return nil, errUnsupported }

// BindAs is Bind followed by Assign, so that literals and parameters take the type t.
func (b *Binder) BindAs(e sql.Expr, t column.Type) (*Expr, error) { return nil, errUnsupported }

// Condition binds an expression that must be a Bool.
func (b *Binder) Condition(e sql.Expr) (*Expr, error) { return nil, errUnsupported }

// Assign converts e as for storing it in a column of type t.
func (b *Binder) Assign(e *Expr, t column.Type) (*Expr, error) { return nil, errUnsupported }

// Unify converts expressions to their common type.
func (b *Binder) Unify(all ...*Expr) ([]*Expr, error) { return nil, errUnsupported }

// Apply calls a function, or an operator in its SQL spelling.
func (b *Binder) Apply(pos sql.Pos, name string, args ...*Expr) (*Expr, error) {
	return nil, errUnsupported
}

// ResolveType returns the type that a name stands for.
func ResolveType(name sql.TypeName) (column.Type, error) { return 0, errUnsupported }

// Failure is an expression's error for one row.
type Failure struct {
	Row int32
	Err error // a *sql.Error
}

// Program evaluates one expression. It is not safe for concurrent use.
type Program struct{}

// Compile prepares an expression for evaluation.
func Compile(e *Expr) (*Program, error) { return nil, errUnsupported }

// Eval returns a cell for each row of b, which is null where the row failed. It is valid until the next call, and while b is.
func (p *Program) Eval(b *column.Batch, env *Env) *column.Vector { return nil }

// Failures lists the rows that failed in the last Eval, in order.
func (p *Program) Failures() []Failure { return nil }

// UserFunction is a function or aggregate whose body is written in expr.
type UserFunction struct {
	Name      string
	Aggregate bool
	Params    column.Schema // for an aggregate, the types of one row's arguments
	Results   column.Schema // a single result has no name
}

// DefineFunction checks and compiles a definition.
func DefineFunction(def *sql.DefineFunction) (*UserFunction, error) { return nil, errUnsupported }

// Call returns the expression for one of the function's results. The arguments
// have the types of Params, or for an aggregate are arrays of those.
func (f *UserFunction) Call(pos sql.Pos, result int, args ...*Expr) *Expr { return nil }

// Function describes a function of the library.
type Function struct {
	Name      string
	Aliases   []string
	Group     string
	Signature string
	Help      string
	Example   string // an expression
	Result    string // the example's value, as text
}

// Functions lists the library in order of name.
func Functions() []Function { return nil }

// IsFunction reports whether the library has a function of that name, such as "abs" or "math:abs".
func IsFunction(name string) bool { return false }

// Register adds a function to the library, with the Name, Signature, Help and Example of doc.
// fn is a Go function of bool, int32, int64, float32, float64, string or time.Time
// that returns one of those and perhaps an error. It is not called for null arguments.
func Register(doc Function, fn any) error { return errUnsupported }

type traits uint8

const (
	readsClock traits = 1 << iota
	volatile
)

const castName = "::"

type overload struct {
	name   string
	traits traits
}

func (o *overload) same(p *overload) bool { return o == p }
func isOperator(string) bool              { return false }
func external(name string, _ column.Type, _ func([]column.Vector, int, *column.Vector) error) *overload {
	return &overload{name: name}
}
