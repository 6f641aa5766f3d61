package bind

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/planner/macro"
	"github.com/freshet-sql/freshet/sql"
)

func defineFunction(b *queryBinder, s *sql.DefineFunction) (err error) {
	if other := b.catalog.FunctionDefinition(s.Name.Text); other != nil {
		b.repeated = sql.Canonical(other.Statement) == sql.Canonical(s)
		if b.repeated {
			return nil
		}
		return sql.Errorf(s.Name.Pos, sql.DuplicateFunction, "function %q already exists", s.Name.Text).
			WithHint("choose another name, or drop it first")
	}
	b.def.Kind = catalog.Function
	b.def.Name = s.Name.Text
	if s.Macro != nil {
		return defineMacro(b, s)
	}
	b.def.Function, err = scalar.DefineFunction(s)
	if err != nil {
		return err
	}
	return b.checkAnnotations(s.Annotations)
}

// LetFunctions lists the functions that work only in a let column.
func LetFunctions() []scalar.Function { return letLibrary }

func defineMacro(b *queryBinder, s *sql.DefineFunction) error {
	b.def.Macro = s.Macro
	isFunction := func(call *sql.Call) bool {
		if call.Name.Is(s.Name.Text) {
			return false // a call would stand for itself
		}
		if d := b.catalog.FunctionDefinition(call.Name.Text); d != nil {
			b.use(d)
			return true
		}
		return isLibraryFunction(b, call)
	}
	if isLibraryFunction(b, &sql.Call{Pos: s.Name.Pos, Name: s.Name}) {
		return sql.Errorf(s.Name.Pos, sql.DuplicateFunction, "there is a built-in function %s", s.Name.Text).WithHint("choose another name")
	}
	err := macro.Check(s.Macro, isFunction)
	if err != nil {
		return err
	}
	return b.checkAnnotations(s.Annotations)
}

func isLibraryFunction(b *queryBinder, call *sql.Call) bool {
	aggregates := aggregate.Binder{Rows: b.binder(rows{})}
	return scalar.IsFunction(call.Name.Text) || aggregates.Is(call) || letFunctionNamed(call) != nil
}

// expandMacros returns the statement without calls of macros, and notes that it uses them.
func (b *statementBinder) expandMacros(statement sql.Statement) (sql.Statement, error) {
	if _, isFunction := statement.(*sql.DefineFunction); isFunction {
		return statement, nil
	}
	expanded, used, err := macro.Expand(b.catalog, statement)
	for _, d := range used {
		b.use(d)
	}
	return expanded, err
}
