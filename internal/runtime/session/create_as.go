package session

import (
	"context"
	"errors"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

// createTableAs gives the engine an ordinary create table and an insert. If the query fails, it drops the table again.
func (s *Session) createTableAs(ctx context.Context, statement *sql.CreateTableAs, params []column.Value) (*Result, error) {
	existed := s.host.Catalog().Relation(statement.Name.Text) != nil
	defined, err := s.defineFor(statement, params)
	if err != nil || existed {
		return defined, err
	}
	inserted, err := s.runSQL(ctx, &sql.Insert{Table: sql.RelationName{Name: statement.Name}, Query: statement.Query}, params)
	if err != nil {
		if _, dropErr := s.submitText("drop table " + sql.QuoteName(statement.Name.Text)); dropErr != nil {
			return nil, errors.Join(err, dropErr)
		}
		return nil, err
	}
	return &Result{command: selectCommand, count: inserted.count}, nil
}

// defineFor creates the empty table with the columns of the statement's query.
func (s *Session) defineFor(statement *sql.CreateTableAs, params []column.Value) (*Result, error) {
	if s.resumption != nil {
		return nil, sql.Errorf(statement.Position(), sql.FeatureNotSupported, "create table as cannot be in a file whose state is kept").
			WithHint("create the table with its columns, then insert into it")
	}
	plan, err := s.planSQL(statement.Query, scalar.ParamsOf(params))
	if err != nil {
		return nil, err
	}
	columns := make([]string, len(plan.Schema))
	for i, f := range plan.Schema {
		columns[i] = sql.QuoteName(f.Name) + " " + f.Type.String()
	}
	result, err := s.submitText(statement.Head + " (" + strings.Join(columns, ", ") + ")")
	if e, ok := errors.AsType[*sql.Error](err); ok { // its place is in a text that the user has not seen
		return nil, &sql.Error{Pos: statement.Name.Pos, Code: e.Code, Message: e.Message, Hint: e.Hint}
	}
	return result, err
}

func (s *Session) submitText(text string) (*Result, error) {
	statements, err := sql.Parse(&sql.Source{Text: text})
	if err != nil {
		return nil, err
	}
	return s.submit(commandOf(statements[0]), engine.Entry{Statement: statements[0]})
}
