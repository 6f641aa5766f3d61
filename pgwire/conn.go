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

// conn is the connection of one client. Only its own goroutine uses it, except that
// a cancel request reads key and interrupts the session.
type conn struct {
	*transport
	server  *Server
	session *session.Session // nil until the client has logged in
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
	stopWaking := context.AfterFunc(ctx, func() { // wakes a read or write that is blocked
		_ = socket.SetReadDeadline(time.Now())
		_ = socket.SetWriteDeadline(time.Now().Add(closeTimeout))
	})
	defer stopWaking()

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
	_ = socket.SetWriteDeadline(time.Now().Add(closeTimeout))
	c.send(response("FATAL", err, c.query))
	if err := c.flush(); err == nil {
		c.linger()
	}
}

// run returns why the connection ends.
func (c *conn) run(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.server.config.Log.Error("a connection panicked", "cause", cause, "stack", string(debug.Stack()))
			c.out = nil // it may end in half a message
			err = errorf(sql.InternalError, "internal error: %v", cause)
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
	if err := c.ready(); err != nil {
		return err
	}
	_ = c.socket.SetDeadline(time.Time{})
	for ctx.Err() == nil {
		message, err := c.receive()
		if err != nil {
			return err
		}
		if err := c.handle(ctx, message); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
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
	switch m := message.(type) {
	case *pgproto3.Query:
		return c.endSimple(c.simpleQuery(ctx, m.String))
	case *pgproto3.FunctionCall:
		return c.endSimple(errorf(sql.FeatureNotSupported, "function calls outside a query are not supported"))
	}
	return c.endExtended(c.extendedQuery(ctx, message))
}

// endSimple reports the error, if any, of a message that is a whole exchange, and ends that.
func (c *conn) endSimple(err error) error {
	if isFatal(err) {
		return err
	}
	if err != nil {
		c.send(response("ERROR", err, c.query))
	}
	return c.ready()
}

// endExtended reports the error, if any, of a message whose exchange goes on until Sync.
func (c *conn) endExtended(err error) error {
	if err == nil {
		return c.flushIfFull()
	}
	if isFatal(err) {
		return err
	}
	c.send(response("ERROR", err, c.query))
	c.skipping = true
	return c.flush()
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
