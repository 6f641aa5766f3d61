package pgwire

import (
	"cmp"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgproto3/v2"

	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// What a first packet may have in place of a protocol version.
const (
	cancelRequestCode = 80877102
	tlsRequestCode    = 80877103
	gssRequestCode    = 80877104
)

// extensionPrefix marks a startup parameter that asks for an extension of the protocol.
const extensionPrefix = "_pq_."

// logIn takes a new connection as far as its session.
func (c *conn) logIn() (err error) {
	config := &c.server.config
	defer func() {
		<-c.server.pending
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = errorf(sql.QueryCanceled, "the login took longer than %v", config.LoginTimeout)
		}
	}()
	parameters, err := c.startUp()
	if err != nil {
		return err
	}
	options := config.Session
	options.User = parameters["user"]
	options.Database = cmp.Or(parameters["database"], options.User)
	options.Settings = startupSettings(parameters)
	options.Notify = c.sendNotice
	options.Disconnect = c.hangUp
	options.Address = c.socket.RemoteAddr().(*net.TCPAddr).AddrPort()
	if options.User == "" {
		return errorf(sql.InvalidAuthorization, "the startup message names no user")
	}
	if config.Certificate != nil && !c.isEncrypted() && !options.Address.Addr().Unmap().IsLoopback() {
		return errorf(sql.InvalidAuthorization, "the server requires TLS").WithHint("connect with sslmode=require")
	}
	if config.Users != nil {
		account := config.Users.find(options.User)
		if err := c.authenticate(options.User, account); err != nil {
			return err
		}
		options.ReadOnly = options.ReadOnly || account.readOnly
	}
	c.session = session.New(c.server.host, options)
	return nil
}

func (c *conn) isEncrypted() bool {
	_, ok := c.socket.(*tls.Conn)
	return ok
}

// startUp answers requests for encryption, and returns the parameters of the startup message.
// It reads the packets itself, since pgproto3 refuses newer minor versions instead of offering 3.0.
func (c *conn) startUp() (map[string]string, error) {
	for {
		packet, err := c.readPacket()
		if err != nil {
			return nil, err
		}
		switch code := order.Uint32(packet); {
		case code == cancelRequestCode:
			var request pgproto3.CancelRequest
			if err := request.Decode(packet); err == nil {
				c.server.cancel(&request)
			}
			return nil, errHungUp
		case code == tlsRequestCode && c.server.config.Certificate != nil && !c.isEncrypted():
			err = c.startTLS()
		case code == tlsRequestCode || code == gssRequestCode:
			c.out = append(c.out, 'N')
			err = c.flush()
		case code>>16 == pgproto3.ProtocolVersionNumber>>16:
			return c.negotiate(packet)
		default:
			err = errorf(sql.FeatureNotSupported, "protocol %d.%d is not supported: the server speaks 3.0", code>>16, code&0xffff)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (c *conn) readPacket() ([]byte, error) {
	header, err := c.Next(4)
	if err != nil {
		return nil, err
	}
	length := order.Uint32(header)
	if length < 8 || length > maxLoginMessageBytes {
		return nil, errorf(sql.ProtocolViolation, "this port speaks the Postgres protocol, and that was no startup message")
	}
	return c.Next(int(length) - 4)
}

func (c *conn) startTLS() error {
	if c.in.Buffered() > 0 { // it would pass for data that came encrypted
		return errorf(sql.ProtocolViolation, "unencrypted data follows the request for TLS")
	}
	c.out = append(c.out, 'S')
	if err := c.flush(); err != nil {
		return err
	}
	socket := tls.Server(c.socket, &tls.Config{
		Certificates: []tls.Certificate{*c.server.config.Certificate},
		NextProtos:   []string{"postgresql"},
	})
	c.transport = newTransport(socket)
	return socket.Handshake()
}

// negotiate reads a startup message, and tells a client that asks for more than 3.0 what it gets.
func (c *conn) negotiate(packet []byte) (map[string]string, error) {
	isNewer := order.Uint32(packet) != pgproto3.ProtocolVersionNumber
	order.PutUint32(packet, pgproto3.ProtocolVersionNumber)
	var startup pgproto3.StartupMessage
	if err := startup.Decode(packet); err != nil {
		return nil, errorf(sql.ProtocolViolation, "malformed startup message")
	}
	extensions := slices.DeleteFunc(slices.Sorted(maps.Keys(startup.Parameters)), func(name string) bool {
		return !strings.HasPrefix(name, extensionPrefix)
	})
	if isNewer || len(extensions) > 0 {
		start := c.begin('v') // NegotiateProtocolVersion, which pgproto3 lacks
		c.out = order.AppendUint32(c.out, pgproto3.ProtocolVersionNumber)
		c.out = order.AppendUint32(c.out, uint32(len(extensions)))
		for _, name := range extensions {
			c.out = append(append(c.out, name...), 0)
		}
		c.end(start)
	}
	return startup.Parameters, nil
}

// startupSettings returns the parameters, with those that "options" holds as -c name=value or --name=value.
func startupSettings(parameters map[string]string) map[string]string {
	const escapedSpace = "\x00"
	settings := maps.Clone(parameters)
	for word := range strings.FieldsSeq(strings.ReplaceAll(parameters["options"], `\ `, escapedSpace)) {
		word = strings.TrimPrefix(strings.TrimPrefix(word, "-c"), "--")
		if name, value, ok := strings.Cut(word, "="); ok {
			settings[strings.ReplaceAll(name, "-", "_")] = strings.ReplaceAll(value, escapedSpace, " ")
		}
	}
	return settings
}
