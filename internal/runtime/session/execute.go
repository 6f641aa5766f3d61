package session

import (
	"cmp"
	"context"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// prepare runs the statement prepare. It shares its names with the protocol's prepared statements.
func (s *Session) prepare(statement *sql.Prepare) (*Result, error) {
	name := keyOf(s.prepared, statement.Name)
	if err := s.checkRoomToPrepare(name); err != nil {
		return nil, err
	}
	p := &Prepared{Statement: statement.Statement, Text: statement.Text(), fromSQL: true}
	for _, typeName := range statement.Types {
		t, err := scalar.ResolveType(typeName)
		if err != nil {
			return nil, err
		}
		p.Params = append(p.Params, t)
	}
	if err := s.inferTypes(p); err != nil {
		return nil, err
	}
	s.prepared[name] = p
	return done("prepare"), nil
}

// executed returns the prepared statement that an execute names, if it gives the right number of values.
func (s *Session) executed(statement *sql.Execute) (*Prepared, error) {
	p, err := s.Prepared(keyOf(s.prepared, statement.Name))
	if err != nil {
		return nil, err
	}
	switch p.Statement.(type) {
	case *sql.Select, *sql.Insert, *sql.Update, *sql.Delete, *sql.Merge:
	default: // the protocol can prepare others, such as a fetch or an execute that leads back to itself
		return nil, sql.Errorf(statement.Name.Pos, sql.WrongObjectType, "execute runs only a select, insert, update or delete")
	}
	if len(statement.Args) != len(p.Params) {
		return nil, sql.Errorf(statement.Name.Pos, sql.SyntaxError,
			"wrong number of parameters for prepared statement %q: it takes %d, not %d", statement.Name.Text, len(p.Params), len(statement.Args))
	}
	return p, nil
}

// argumentQuery returns the query whose one row has the values of an execute, in the types of the parameters.
func argumentQuery(statement *sql.Execute, p *Prepared) *sql.Select {
	core := &sql.SelectCore{Pos: statement.Position()}
	for i, arg := range statement.Args {
		t := p.Params[i]
		if literal, ok := arg.(*sql.Literal); ok && t.IsDecimal() { // it is not rounded, since it may only be compared
			exact, _ := column.ExactDecimal(literal.Text)
			t = cmp.Or(exact.Type, t)
		}
		core.Items = append(core.Items, sql.SelectItem{Expr: &sql.Cast{Pos: arg.Position(), X: arg, Type: scalar.NameOf(t)}})
	}
	return &sql.Select{Body: core}
}

func (s *Session) describeExecute(statement *sql.Execute, params *scalar.Params) (column.Schema, error) {
	p, err := s.executed(statement)
	if err != nil {
		return nil, err
	}
	if len(statement.Args) > 0 {
		_, err = s.planSQL(argumentQuery(statement, p), params)
	}
	return p.Schema, err
}

// unwrap returns the statement that an execute stands for, and the values of its parameters.
func (s *Session) unwrap(ctx context.Context, statement *sql.Execute, params []column.Value) (sql.Statement, []column.Value, error) {
	p, err := s.executed(statement)
	if err != nil {
		return nil, nil, err
	}
	if len(statement.Args) == 0 {
		return p.Statement, nil, nil
	}
	result, err := s.runSQL(ctx, argumentQuery(statement, p), params)
	if err != nil {
		return nil, nil, err
	}
	defer result.Close()
	row, err := result.Next(ctx, 1)
	if err != nil {
		return nil, nil, err
	}
	values := make([]column.Value, len(p.Params))
	for i, t := range p.Params {
		values[i] = column.NullOf(t) // if a function that returns rows has returned none
		if row != nil {
			values[i] = row.Cols[i].Value(0)
		}
	}
	return p.Statement, values, nil
}

func (s *Session) execute(ctx context.Context, statement *sql.Execute, params []column.Value) (*Result, error) {
	inner, values, err := s.unwrap(ctx, statement, params)
	if err != nil {
		return nil, err
	}
	return s.Exec(ctx, inner, values...)
}
