package bind

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/scalar"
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
	b.def.Function, err = scalar.DefineFunction(s)
	if err != nil {
		return err
	}
	return b.checkAnnotations(s.Annotations)
}

// LetFunctions lists the functions that work only in a let column.
func LetFunctions() []scalar.Function { return letLibrary }
