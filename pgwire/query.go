package pgwire

import (
	"context"
	"math"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/pgvalue"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// maxColumns is what the protocol can count.
const maxColumns = math.MaxInt16

// simpleQuery runs the statements of a text, up to the first that fails.
func (c *conn) simpleQuery(ctx context.Context, text string) error {
	c.query = text
	statements, err := c.session.Parse(text)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		c.send(&pgproto3.EmptyQueryResponse{})
	}
	for _, statement := range statements {
		if err := c.simpleStatement(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) simpleStatement(ctx context.Context, statement sql.Statement) error {
	ctx, done := c.session.Interruptible(ctx)
	defer done()
	stopWatching := c.watchDuring(statement)
	result, err := c.session.Exec(ctx, statement)
	stopWatching()
	if err != nil {
		return err
	}
	defer result.Close()
	format := rowFormat{binary: slices.Repeat([]bool{result.Binary}, len(result.Schema))}
	if result.Schema != nil && result.Copy == nil {
		if result.Live {
			c.sendNotice(errorf("", "psql shows the rows of a query only when it ends, and a subscription does not").
				WithHint("press Ctrl-C, and use: copy (%s) to stdout", statement.Text()))
		}
		if err := c.describeRows(result.Schema, format); err != nil {
			return err
		}
	}
	return c.sendResult(ctx, result, format, session.AllRows)
}

// sendResult sends up to limit rows, and then the command's tag if no more are left.
func (c *conn) sendResult(ctx context.Context, result *session.Result, format rowFormat, limit int) (err error) {
	switch {
	case result.Copy != nil && result.Copy.From:
		err = c.copyIn(ctx, result)
	case result.Copy != nil:
		err = c.copyOut(ctx, result)
	case result.Schema != nil:
		limit, err = c.streamRows(ctx, result, limit, c.rowWriter('D', format))
	}
	switch {
	case err != nil:
		return err
	case limit == 0:
		c.send(&pgproto3.PortalSuspended{})
	default:
		c.send(&pgproto3.CommandComplete{CommandTag: []byte(result.Tag())})
	}
	return c.flushIfFull()
}

// rowWriter adds the message of one row to the output.
type rowWriter func(b *column.Batch, row int)

// rowWriter returns a writer of messages that hold a count of fields, and the fields.
func (c *conn) rowWriter(kind byte, format rowFormat) rowWriter {
	zone := c.session.Zone()
	return func(b *column.Batch, row int) {
		start := c.begin(kind)
		out := order.AppendUint16(c.out, uint16(len(b.Cols)))
		for i := range b.Cols {
			out = pgvalue.AppendField(out, b.Cols[i].Value(row), format.of(i, zone))
		}
		c.out = out
		c.end(start)
	}
}

// rowFormat is how a client takes the columns of a result.
type rowFormat struct {
	binary    []bool // by column; those past its end are text
	oidArrays bool
}

func (f rowFormat) of(col int, zone calendar.Zone) pgvalue.Format {
	return pgvalue.Format{Binary: col < len(f.binary) && f.binary[col], Zone: zone, OIDArrays: f.oidArrays}
}

// streamRows writes up to limit rows, and returns what is left of the limit.
func (c *conn) streamRows(ctx context.Context, result *session.Result, limit int, write rowWriter) (int, error) {
	stopWatching := c.watch(func() { c.hangUp(errHungUp) })
	defer stopWatching()
	for limit > 0 {
		if result.Live {
			if err := c.flush(); err != nil {
				return limit, err
			}
		}
		b, err := result.Next(ctx, limit)
		if b == nil || err != nil {
			return limit, err
		}
		for row := range b.Len() {
			write(b, row)
			if err := c.flushIfFull(); err != nil {
				return limit, err
			}
		}
		limit -= b.Len()
	}
	return 0, nil
}

func (c *conn) describeRows(schema column.Schema, format rowFormat) error {
	if schema == nil {
		c.send(&pgproto3.NoData{})
		return nil
	}
	if len(schema) > maxColumns {
		return errorf(sql.ProgramLimitExceeded, "a result can have %d columns", maxColumns)
	}
	fields := make([]pgproto3.FieldDescription, len(schema))
	for i, f := range schema {
		oid, size := format.of(i, calendar.Zone{}).Describe(f.Type)
		fields[i] = pgproto3.FieldDescription{Name: []byte(cString(f.Name)), DataTypeOID: oid, DataTypeSize: size, TypeModifier: pgvalue.Modifier(f.Type)}
		if format.of(i, calendar.Zone{}).Binary {
			fields[i].Format = pgproto3.BinaryFormat
		}
	}
	c.send(&pgproto3.RowDescription{Fields: fields})
	return nil
}

// watchDuring ends a statement whose client leaves while it waits, as an insert does for a sink.
// Otherwise clients that give up and try again would use up all connections.
func (c *conn) watchDuring(statement sql.Statement) (stop func()) {
	switch statement.(type) {
	case *sql.Insert, *sql.Execute, *sql.CreateTableAs, *sql.StreamQuery:
		return c.watch(func() { c.hangUp(errHungUp) })
	}
	return func() {}
}
