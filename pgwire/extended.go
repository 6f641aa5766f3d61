package pgwire

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/pgvalue"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// What a Describe or Close is about.
const (
	aboutStatement = 'S'
	aboutPortal    = 'P'
)

// extendedQuery answers one message of the extended protocol.
func (c *conn) extendedQuery(ctx context.Context, message pgproto3.FrontendMessage) error {
	switch m := message.(type) {
	case *pgproto3.Parse:
		return c.parse(m)
	case *pgproto3.Bind:
		return c.bind(m)
	case *pgproto3.Describe:
		return c.describe(m)
	case *pgproto3.Execute:
		return c.execute(ctx, m)
	case *pgproto3.Close:
		if m.ObjectType == aboutStatement {
			c.session.Deallocate(m.Name)
		} else {
			c.session.CloseCursor(m.Name)
		}
		c.send(&pgproto3.CloseComplete{})
		return nil
	}
	return fatal{errorf(sql.ProtocolViolation, "a password message is out of place here")}
}

func (c *conn) parse(m *pgproto3.Parse) error {
	c.query = m.Query
	declared := make([]column.Type, len(m.ParameterOIDs))
	for i, oid := range m.ParameterOIDs {
		t, ok := pgvalue.TypeOf(oid)
		if !ok {
			return errorf(sql.FeatureNotSupported, "parameter $%d has a type that is not supported (OID %d)", i+1, oid)
		}
		declared[i] = t
		if numeric, _ := pgvalue.Describe(pgvalue.AnyDecimal); oid == numeric {
			declared[i] = pgvalue.AnyDecimal
		}
	}
	p, err := c.session.Prepare(m.Name, m.Query, declared)
	if err != nil {
		return err
	}
	for i, t := range declared {
		if t != column.Unknown {
			p.ParamOIDs[i] = m.ParameterOIDs[i]
		}
	}
	c.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) bind(m *pgproto3.Bind) error {
	p, err := c.session.Prepared(m.PreparedStatement)
	if err != nil {
		return err
	}
	params, exact, err := decodeParams(p, m)
	if err != nil {
		return err
	}
	if exact != nil && c.session.Takes(p, exact) {
		params = exact
	}
	var binary []bool
	if p.Schema != nil {
		binary, err = readFormats(m.ResultFormatCodes, len(p.Schema))
		if err != nil {
			return err
		}
	}
	cursor, err := c.session.Bind(m.DestinationPortal, p, params)
	if err != nil {
		return err
	}
	cursor.Binary = binary
	c.send(&pgproto3.BindComplete{})
	return nil
}

// decodeParams reads the values of a bind. A numeric is a double unless it meets a decimal. If that would
// round a whole number, as it does most ids of 19 digits, exact is the same values with longs for those.
func decodeParams(p *session.Prepared, m *pgproto3.Bind) (values, exact []column.Value, _ error) {
	oids := p.ParamOIDs
	if len(m.Parameters) != len(oids) {
		return nil, nil, errorf(sql.ProtocolViolation, "bind message supplies %d parameters, but the statement requires %d",
			len(m.Parameters), len(oids))
	}
	binary, err := readFormats(m.ParameterFormatCodes, len(oids))
	if err != nil {
		return nil, nil, err
	}
	values = make([]column.Value, len(oids))
	wholes := map[int]column.Value{}
	for i, data := range m.Parameters {
		decoder := pgvalue.NewParameterDecoder(oids[i], p.Params[i])
		if binary[i] {
			values[i], err = decoder.Binary(data)
		} else {
			values[i], err = decoder.Text(data)
		}
		if err != nil {
			return nil, nil, within(fmt.Sprintf("parameter $%d", i+1), err)
		}
		if whole, ok := decoder.Whole(data, binary[i], values[i]); ok {
			wholes[i] = whole
		}
	}
	if len(wholes) > 0 {
		exact = slices.Clone(values)
		for i, whole := range wholes {
			exact[i] = whole
		}
	}
	return values, exact, nil
}

// within says where in the client's data an error is.
func within(place string, err error) error {
	if e, ok := errors.AsType[*sql.Error](err); ok {
		return &sql.Error{Code: e.Code, Message: place + ": " + e.Message, Hint: e.Hint}
	}
	return err
}

// readFormats says which of n values are binary. No code means text, and a single one holds for all.
func readFormats(codes []int16, n int) ([]bool, error) {
	if len(codes) > 1 && len(codes) != n {
		return nil, errorf(sql.ProtocolViolation, "bind message has %d formats for %d values", len(codes), n)
	}
	binary := make([]bool, n)
	for i := 0; i < n && len(codes) > 0; i++ {
		code := codes[min(i, len(codes)-1)]
		if code != pgproto3.TextFormat && code != pgproto3.BinaryFormat {
			return nil, errorf(sql.ProtocolViolation, "format code %d is neither text nor binary", code)
		}
		binary[i] = code == pgproto3.BinaryFormat
	}
	return binary, nil
}

func (c *conn) describe(m *pgproto3.Describe) error {
	switch m.ObjectType {
	case aboutStatement:
		p, err := c.session.Prepared(m.Name)
		if err != nil {
			return err
		}
		c.send(&pgproto3.ParameterDescription{ParameterOIDs: p.ParamOIDs})
		return c.describeRows(p.Schema, rowFormat{oidArrays: p.OIDArrays})
	case aboutPortal:
		cursor, err := c.session.Cursor(m.Name)
		if err != nil {
			return err
		}
		return c.describeRows(cursor.Schema, rowFormat{cursor.Binary, cursor.OIDArrays})
	}
	return errorf(sql.ProtocolViolation, "cannot describe an object of kind %q", m.ObjectType)
}

func (c *conn) execute(ctx context.Context, m *pgproto3.Execute) error {
	name, limit := m.Portal, session.AllRows // a copy reads further messages, which overwrite m
	if int32(m.MaxRows) > 0 {
		limit = int(m.MaxRows)
	}
	cursor, err := c.session.Cursor(name)
	if err != nil {
		return err
	}
	if cursor.Statement == nil {
		c.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	c.query = cursor.Text
	ctx, done := c.session.Interruptible(ctx)
	defer done()
	stopWatching := c.watchDuring(cursor.Statement)
	result, err := c.session.Start(ctx, cursor)
	stopWatching()
	if err == nil {
		err = c.sendResult(ctx, result, rowFormat{cursor.Binary, cursor.OIDArrays}, limit)
	}
	if err != nil || result.Copy != nil {
		c.session.CloseCursor(name)
	}
	return err
}
