package pgwire

import (
	"context"
	"errors"
	"net"
	"runtime/debug"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// conn is the connection of one client.
type conn struct {
	*transport
	server  *Server
	session *session.Session
	key     pgproto3.BackendKeyData
	hangUp  context.CancelCauseFunc

	query    string // the text that the positions in errors refer to
	skipping bool   // an extended query has failed, so messages up to Sync are ignored
}

func newConn(server *Server, socket net.Conn) *conn {
	return &conn{transport: newTransport(socket), server: server}
}

// serve runs the connection until the client leaves or ctx is done.
func (c *conn) serve(ctx context.Context) {
	socket := c.socket
	defer socket.Close()
	ctx, c.hangUp = context.WithCancelCause(ctx)
	defer c.hangUp(nil)
	// A deadline can fail only on a closed socket, where reads and writes fail too.
	_ = socket.SetDeadline(time.Now().Add(c.server.config.LoginTimeout))
	defer context.AfterFunc(ctx, func() {
		_ = socket.SetReadDeadline(time.Now())
		_ = socket.SetWriteDeadline(time.Now().Add(farewellTimeout))
	})()

	err := c.run(ctx)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if errors.Is(err, errHungUp) {
		return
	}
	if ctx.Err() == nil {
		c.server.config.Log.Warn("closed a connection", "client", socket.RemoteAddr(), "reason", err)
	}
	_ = socket.SetWriteDeadline(time.Now().Add(farewellTimeout))
	c.send(response("FATAL", err, c.query))
	if c.flush() == nil {
		c.linger()
	}
}

// run returns why the connection ends.
func (c *conn) run(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.server.config.Log.Error("a connection panicked", "cause", cause, "stack", string(debug.Stack()))
			c.out, err = nil, errorf(sql.InternalError, "internal error: %v", cause)
		}
	}()
	if err := c.logIn(); err != nil {
		return err
	}
	defer c.session.Close()
	if err := c.server.admit(c); err != nil {
		return err
	}
	defer c.server.release(c)
	c.maxMessage = c.server.config.MaxMessageBytes
	c.send(&pgproto3.AuthenticationOk{})
	c.send(&c.key)
	err = c.ready()
	_ = c.socket.SetDeadline(time.Time{})
	for err == nil && ctx.Err() == nil {
		var message pgproto3.FrontendMessage
		if message, err = c.receive(); err == nil {
			err = c.handle(ctx, message)
		}
	}
	return err
}

// handle answers one message. It returns only errors that end the connection.
func (c *conn) handle(ctx context.Context, message pgproto3.FrontendMessage) error {
	switch message.(type) {
	case *pgproto3.Terminate:
		return errHungUp
	case *pgproto3.Sync:
		c.skipping = false
		return c.ready()
	case *pgproto3.Flush:
		return c.flush()
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail:
		return nil // the rest of a copy that failed
	}
	if c.skipping {
		return nil
	}
	var err error
	extended := false
	switch m := message.(type) {
	case *pgproto3.Query:
		err = c.simpleQuery(ctx, m.String)
	case *pgproto3.FunctionCall:
		err = errorf(sql.FeatureNotSupported, "function calls outside a query are not supported")
	default:
		extended, err = true, c.extendedQuery(ctx, message)
	}
	if err != nil {
		if isFatal(err) {
			return err
		}
		c.send(response("ERROR", err, c.query))
		c.skipping = extended
	}
	switch {
	case !extended:
		return c.ready()
	case err != nil:
		return c.flush()
	}
	return c.flushIfFull()
}

// ready ends an exchange.
func (c *conn) ready() error {
	c.session.Sync()
	for _, setting := range c.session.ChangedSettings() {
		c.send(&pgproto3.ParameterStatus{Name: setting.Name, Value: cString(setting.Value)})
	}
	status := byte('I')
	if c.session.InTransaction() {
		status = 'T'
	}
	c.send(&pgproto3.ReadyForQuery{TxStatus: status})
	return c.flush()
}
