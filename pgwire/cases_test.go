package pgwire_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/pgvalue"
	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

// wireTarget runs a case by simple queries with text results, or by extended ones with binary results.
type wireTarget struct {
	*client
	extended bool
}

func (w wireTarget) Exec(step casefile.Step) (table casefile.Table, err error) {
	if w.extended {
		table, err = w.read(w.PgConn().ExecParams(w.ctx, step.Text, nil, nil, nil, []int16{1}))
	} else {
		results := w.PgConn().Exec(w.ctx, step.Text)
		if results.NextResult() {
			table, err = w.read(results.ResultReader())
		}
		err = errors.Join(results.Close(), err)
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = &sql.Error{Code: sql.Code(e.Code), Message: e.Message, Hint: e.Hint}
	}
	return table, err
}

func (w wireTarget) read(result *pgconn.ResultReader) (table casefile.Table, err error) {
	var decoders []func([]byte) (column.Value, error)
	for _, field := range result.FieldDescriptions() {
		t, _ := pgvalue.TypeOf(field.DataTypeOID)
		table.Schema = append(table.Schema, column.Field{Name: field.Name, Type: t})
		if decoder := pgvalue.NewDecoder(field.DataTypeOID, nil); w.extended {
			decoders = append(decoders, decoder.Binary)
		} else {
			decoders = append(decoders, decoder.Text)
		}
	}
	for result.NextRow() {
		row := make([]column.Value, len(decoders))
		for i, data := range result.Values() {
			row[i], err = decoders[i](data)
			must(w.t, err)
		}
		table.Rows = append(table.Rows, row)
	}
	_, err = result.Close()
	return table, err
}

func runOverTheWire(t *testing.T, directory string) {
	paths, err := casefile.Find(directory)
	must(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := casefile.Read(path)
			must(t, err)
			for _, extended := range []bool{false, true} {
				must(t, file.Run(wireTarget{serve(t, pgwire.Config{}).connect(), extended}))
			}
		})
	}
}

func TestQueryFilesOverTheWire(t *testing.T) { runOverTheWire(t, "../queries") }

func TestReferenceCasesOverTheWire(t *testing.T) {
	const directory = "../../shared/cases/sql"
	if _, err := os.Stat(directory); err != nil {
		t.Skip("the reference cases are not beside this checkout")
	}
	runOverTheWire(t, directory)
}
