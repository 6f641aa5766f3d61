package pgwire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/freshet-sql/freshet/sql"
)

const (
	// bufferBytes is how much is read at once, and how much output gathers before it is sent.
	bufferBytes = 64 << 10
	// maxLoginMessageBytes bounds a message from a client that has not logged in.
	maxLoginMessageBytes = 10000
	// hangUpDelay is how long a statement runs before anything looks whether its client is still there.
	hangUpDelay = 200 * time.Millisecond
)

var order = binary.BigEndian

// errHungUp ends a connection whose client is no longer there to be told.
var errHungUp = errors.New("the client closed the connection")

// transport carries the messages of one connection.
type transport struct {
	socket     net.Conn
	in         *bufio.Reader
	backend    *pgproto3.Backend
	maxMessage int

	out      []byte // messages that have not been sent
	writeErr error  // once it is set, nothing more is sent
}

func newTransport(socket net.Conn) *transport {
	t := &transport{socket: socket, in: bufio.NewReaderSize(socket, bufferBytes), maxMessage: maxLoginMessageBytes}
	t.backend = pgproto3.NewBackend(t, nil)
	return t
}

// Next returns the next n bytes until the next read. It is pgproto3's ChunkReader, and
// takes memory as bytes arrive, not as they are announced.
func (t *transport) Next(n int) ([]byte, error) {
	if n > t.maxMessage {
		return nil, errorf(sql.ProgramLimitExceeded, "a message of %d bytes is over the limit of %d", n, t.maxMessage).
			WithHint("send many rows with copy, or in several statements")
	}
	if n > bufferBytes {
		var large bytes.Buffer
		_, err := io.CopyN(&large, t.in, int64(n))
		return large.Bytes(), readError(err)
	}
	data, err := t.in.Peek(n)
	if err == nil {
		_, err = t.in.Discard(n)
	}
	return data[:len(data):len(data)], readError(err)
}

func readError(err error) error {
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	return errHungUp
}

// receive returns the next message, which is valid until the next read. After an error
// the connection cannot go on.
func (t *transport) receive() (message pgproto3.FrontendMessage, err error) {
	defer func() {
		if recover() != nil { // pgproto3 trusts the lengths inside a message
			err = fatal{errorf(sql.ProtocolViolation, "malformed message")}
		}
	}()
	message, err = t.backend.Receive()
	if err == nil {
		return message, nil
	}
	if _, isOurs := errors.AsType[*sql.Error](err); !isOurs && !errors.Is(err, errHungUp) && !errors.Is(err, os.ErrDeadlineExceeded) {
		err = errorf(sql.ProtocolViolation, "%v", err)
	}
	return nil, fatal{err}
}

// send queues a message. A failure shows at the next flush.
func (t *transport) send(message pgproto3.BackendMessage) {
	out, err := message.Encode(t.out)
	if err != nil {
		t.writeErr = fatal{err}
		return
	}
	t.out = out
}

// begin starts a message whose body the caller appends to out, and returns what end needs.
func (t *transport) begin(kind byte) int {
	t.out = append(t.out, kind, 0, 0, 0, 0)
	return len(t.out) - 4
}

func (t *transport) end(start int) { order.PutUint32(t.out[start:], uint32(len(t.out)-start)) }

func (t *transport) flush() error {
	if t.writeErr == nil && len(t.out) > 0 {
		if _, err := t.socket.Write(t.out); err != nil {
			t.writeErr = fatal{errHungUp}
		}
	}
	t.out = t.out[:0]
	if cap(t.out) > 4*bufferBytes { // one large row must not cost memory for good
		t.out = nil
	}
	return t.writeErr
}

func (t *transport) flushIfFull() error {
	if len(t.out) < bufferBytes {
		return nil
	}
	return t.flush()
}

// watch calls hungUp if the client leaves before stop is called. Nothing may read in between.
func (t *transport) watch(hungUp func()) (stop func()) {
	done := make(chan struct{})
	timer := time.AfterFunc(hangUpDelay, func() {
		defer close(done)
		var err error
		for err == nil {
			_, err = t.in.Peek(t.in.Buffered() + 1)
		}
		if !errors.Is(err, bufio.ErrBufferFull) && !errors.Is(err, os.ErrDeadlineExceeded) {
			hungUp()
		}
	})
	return func() {
		if stoppedInTime := timer.Stop(); !stoppedInTime {
			_ = t.socket.SetReadDeadline(time.Now()) // it fails only on a closed socket, where the read ends too
			<-done
			_ = t.socket.SetReadDeadline(time.Time{})
		}
	}
}

// linger reads on for a moment after the last message. Closing with unread input
// would reset the connection, and the client might never see that message.
func (t *transport) linger() {
	half, ok := t.socket.(interface{ CloseWrite() error })
	if !ok {
		return
	}
	if err := half.CloseWrite(); err == nil {
		_ = t.socket.SetReadDeadline(time.Now().Add(hangUpDelay))
		_, _ = io.Copy(io.Discard, t.in)
	}
}
