// Package wirecase runs case files against a server, through the Postgres protocol.
package wirecase

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/pgvalue"
	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/sql"
)

// Target is a casefile.Target at the other end of a connection.
type Target struct {
	Context context.Context
	Conn    *pgconn.PgConn
	// Extended sends extended queries with binary results, in place of simple ones with text results.
	Extended bool
}

// Exec implements casefile.Target.
func (t Target) Exec(step casefile.Step) (casefile.Table, error) {
	table, err := t.send(step.Text)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return table, &sql.Error{Code: sql.Code(refusal.Code), Message: refusal.Message, Hint: refusal.Hint}
	}
	return table, err
}

func (t Target) send(text string) (table casefile.Table, err error) {
	if t.Extended {
		return t.read(t.Conn.ExecParams(t.Context, text, nil, nil, nil, []int16{binaryFormat}))
	}
	results := t.Conn.Exec(t.Context, text)
	if results.NextResult() {
		table, err = t.read(results.ResultReader())
	}
	closing := results.Close()
	return table, errors.Join(closing, err)
}

const binaryFormat = 1

func (t Target) read(result *pgconn.ResultReader) (table casefile.Table, err error) {
	var decoders []func([]byte) (column.Value, error)
	for _, field := range result.FieldDescriptions() {
		columnType, _ := pgvalue.TypeOf(field.DataTypeOID)
		table.Schema = append(table.Schema, column.Field{Name: field.Name, Type: columnType})
		decoder := pgvalue.NewDecoder(field.DataTypeOID, nil)
		if t.Extended {
			decoders = append(decoders, decoder.Binary)
		} else {
			decoders = append(decoders, decoder.Text)
		}
	}
	for result.NextRow() {
		row := make([]column.Value, len(decoders))
		for i, data := range result.Values() {
			row[i], err = decoders[i](data)
			if err != nil {
				// No case may expect this, as it could a refusal.
				return table, sql.Errorf(sql.Pos{}, sql.InternalError, "column %s cannot be decoded: %v", table.Schema[i].Name, err)
			}
		}
		table.Rows = append(table.Rows, row)
	}
	_, err = result.Close()
	return table, err
}
