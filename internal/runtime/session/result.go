package session

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// AllRows is the limit of a caller that takes as many rows as there are.
const AllRows = math.MaxInt

// Result is what a statement gave.
type Result struct {
	Schema column.Schema // nil if the statement returns no rows
	// Live says that the rows are a subscription's: Next waits for them, and they have no end.
	Live bool
	// Binary says that the rows are those of a binary cursor.
	Binary bool
	// Copy is set for a copy, whose rows travel in a format of their own.
	Copy *Copy

	command command
	count   int64
	rows    rowSource
}

// rowSource gives between one and limit rows, which last until the next call, or nil at the end.
type rowSource interface {
	next(ctx context.Context, limit int) (*column.Batch, error)
	close()
}

// Next returns up to limit rows, which are valid until the next call, or nil at the end.
func (r *Result) Next(ctx context.Context, limit int) (*column.Batch, error) {
	if r.rows == nil {
		return nil, nil
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	b, err := r.rows.next(ctx, limit)
	if b != nil {
		r.count += int64(b.Len())
	}
	return b, err
}

// Each calls visit with the remaining rows, a batch at a time, which it borrows.
func (r *Result) Each(ctx context.Context, visit func(*column.Batch) error) error {
	for {
		b, err := r.Next(ctx, AllRows)
		if b == nil || err != nil {
			return err
		}
		if err := visit(b); err != nil {
			return err
		}
	}
}

func (r *Result) drain(ctx context.Context) error {
	return r.Each(ctx, func(*column.Batch) error { return nil })
}

// Close frees what the rows hold. It may be called more than once.
func (r *Result) Close() {
	if r.rows != nil {
		r.rows.close()
		r.rows = nil
	}
}

// Tag returns what was done, as PostgreSQL puts it: "INSERT 0 3". It counts the rows read so far.
func (r *Result) Tag() string {
	if r.command.counted {
		return r.command.name + " " + strconv.FormatInt(r.count, 10)
	}
	return r.command.name
}

// command is a tag without its count.
type command struct {
	name    string
	counted bool
}

var (
	selectCommand = command{"SELECT", true}
	insertCommand = command{"INSERT 0", true}
	copyCommand   = command{"COPY", true}
)

func named(words ...string) command { return command{name: strings.ToUpper(strings.Join(words, " "))} }

// done returns the result of a statement that has nothing to say but its name.
func done(words ...string) *Result { return &Result{command: named(words...)} }

// commandOf names a statement that the engine runs.
func commandOf(statement sql.Statement) command {
	switch statement := statement.(type) {
	case *sql.Insert:
		return insertCommand
	case *sql.Update:
		return command{"UPDATE", true}
	case *sql.Merge:
		return command{"MERGE", true}
	case *sql.Delete:
		return command{"DELETE", true}
	case *sql.StreamQuery:
		if statement.Input == nil {
			return command{"UPDATE", true}
		}
		return named("create query")
	case *sql.Partition:
		return named("create partition")
	case *sql.DefineStream:
		return named("create stream")
	case *sql.DefineTable:
		return named("create table")
	case *sql.CreateView:
		if statement.Materialized {
			return named("create materialized view")
		}
		return named("create view")
	case *sql.DefineWindow:
		return named("create window")
	case *sql.DefineTrigger:
		return named("create trigger")
	case *sql.DefineFunction:
		return named("create function")
	case *sql.DefineAggregation:
		return named("create aggregation")
	case *sql.Drop:
		return named("drop", statement.Kind)
	case *sql.AlterQuery:
		return named("alter query")
	case *sql.AlterRelation:
		return named("alter", statement.Kind)
	case *sql.Truncate:
		return named("truncate table")
	case *sql.Suspend:
		return named("alter query")
	case *sql.Flush:
		return named("flush")
	case *sql.AdvanceClock:
		return named("advance clock")
	}
	return named("set") // an @app annotation
}

// batchRows cuts the batches of a producer to the size that is asked for.
type batchRows struct {
	produce func(context.Context) (*column.Batch, error)
	release func()

	current *column.Batch
	taken   int // rows of current that have been handed out
	view    column.Batch
}

func (r *batchRows) next(ctx context.Context, limit int) (*column.Batch, error) {
	for r.current == nil || r.taken == r.current.Len() {
		r.current = nil
		b, err := r.produce(ctx)
		if b == nil || err != nil {
			return nil, err
		}
		r.current = b
		r.taken = 0
	}
	from := r.taken
	r.taken += min(limit, column.BatchRows, r.current.Len()-from)
	return r.view.View(r.current, from, r.taken), nil
}

func (r *batchRows) close() {
	if r.release != nil {
		r.release()
	}
}

// listResult returns a result whose rows are all known.
func listResult(command command, schema column.Schema, batches ...*column.Batch) *Result {
	produce := func(context.Context) (b *column.Batch, _ error) {
		if len(batches) > 0 {
			b = batches[0]
			batches = batches[1:]
		}
		return b, nil
	}
	return &Result{Schema: schema, command: command, rows: &batchRows{produce: produce}}
}

// textResult returns a result whose columns are all strings.
func textResult(command command, names []string, rows [][]string) *Result {
	schema := textSchema(names...)
	b := column.NewBatch(schema)
	for _, row := range rows {
		for i, cell := range row {
			b.Cols[i].AppendText(cell)
		}
	}
	return listResult(command, schema, b)
}

func textSchema(names ...string) column.Schema {
	schema := make(column.Schema, len(names))
	for i, name := range names {
		schema[i] = column.Field{Name: name, Type: column.String}
	}
	return schema
}
