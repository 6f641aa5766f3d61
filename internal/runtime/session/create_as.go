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
	result, err := s.submitText(statement.Head + " " + columnList(plan.Schema))
	return result, placedAt(statement.Name, err)
}

func columnList(schema column.Schema) string {
	columns := make([]string, len(schema))
	for i, f := range schema {
		columns[i] = sql.QuoteName(f.Name) + " " + f.Type.String()
	}
	return "(" + strings.Join(columns, ", ") + ")"
}

func (s *Session) submitText(text string) (*Result, error) {
	statements, err := sql.Parse(&sql.Source{Text: text})
	if err != nil {
		return nil, err
	}
	if table, ok := statements[0].(*sql.DefineTable); ok && table.Temporary {
		return s.createTable(table)
	}
	return s.submit(commandOf(statements[0]), engine.Entry{Statement: statements[0]})
}
