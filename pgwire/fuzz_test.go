package pgwire_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgproto3/v2"

	"github.com/freshet-sql/freshet/internal/testkit/bounded"
	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

// What one exchange, and a random run of 40 messages, may allocate. Both are less than a message may announce.
const (
	maxExchangeBytes = 8 << 20
	maxRandomBytes   = 32 << 20
)

// sendLast sends data and closes that direction. Either fails if the server has closed first, as it may.
func (c *rawClient) sendLast(data []byte) {
	_, _ = c.Write(data)
	_ = c.Conn.(*net.TCPConn).CloseWrite()
}

// endure sends data and nothing more, and describes the answers up to the end of the connection.
func (c *rawClient) endure(data []byte, maxBytes uint64) (answers string) {
	defer c.Close()
	bounded.Run(c.t, string(data), maxBytes, func() {
		c.sendLast(data)
		for word := ""; word != "closed"; answers += word + " " {
			word = c.next()
		}
	})
	if strings.Contains(answers, string(sql.InternalError)) {
		c.t.Fatalf("internal error after %q", data)
	}
	return answers
}

// soundMessages are each well formed. They use the stream S of streamOfMessages.
var soundMessages = []pgproto3.FrontendMessage{
	&pgproto3.Parse{Query: "insert into S values ($1, $2)"}, &pgproto3.Parse{Query: "select * from S where x > $1 or y = $2",
		ParameterOIDs: []uint32{21}},
	&pgproto3.Parse{Query: "fetch p"}, &pgproto3.Parse{Query: "close all"},
	&pgproto3.Parse{Name: "e", Query: "fetch p"}, &pgproto3.Parse{Query: "execute e"},
	&pgproto3.Parse{Query: "copy S from stdin"}, &pgproto3.Parse{},
	&pgproto3.Bind{Parameters: [][]byte{[]byte("1"), []byte("{a}")}}, &pgproto3.Bind{}, &pgproto3.Bind{DestinationPortal: "p"},
	&pgproto3.Bind{ParameterFormatCodes: []int16{1}, Parameters: [][]byte{{0, 1}, nil}, ResultFormatCodes: []int16{1}},
	&pgproto3.Describe{ObjectType: 'S'}, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Close{ObjectType: 'P'},
	&pgproto3.Execute{MaxRows: 1}, &pgproto3.Execute{Portal: "p"}, &pgproto3.Sync{}, &pgproto3.Sync{}, &pgproto3.Flush{},
	&pgproto3.Query{String: "begin; declare p cursor for select * from S"}, &pgproto3.Query{String: "copy S from stdin binary"},
	&pgproto3.CopyData{Data: []byte("1\t{a}\n")}, &pgproto3.CopyDone{}, &pgproto3.CopyFail{Message: "no"},
}

const streamOfMessages = "define stream S (x int, y string[])"

// FuzzMessages sends any bytes after the login. The server must answer without an internal
// error and in little memory, and then still serve another client.
func FuzzMessages(f *testing.F) {
	for _, parse := range soundMessages {
		for _, bind := range soundMessages {
			_, isParse := parse.(*pgproto3.Parse)
			if _, isBind := bind.(*pgproto3.Bind); isParse && isBind {
				f.Add(encode(parse, bind, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{}, &pgproto3.Sync{}))
			}
		}
	}
	f.Add(encode(soundMessages...))
	f.Add(encode(&pgproto3.Query{String: "copy S from stdin csv"}, &pgproto3.CopyData{Data: []byte("1,{a}\n")}, &pgproto3.CopyDone{}))
	f.Fuzz(func(t *testing.T, data []byte) {
		server := serve(t, pgwire.Config{})
		other := server.logIn()
		other.exchange(&pgproto3.Query{String: streamOfMessages})
		server.logIn().endure(data, maxRandomBytes)
		wantEqual(t, other.exchange(&pgproto3.Query{String: "select 1"}), "RowDescription 1 CommandComplete")
	})
}

// FuzzLogin sends any bytes to a server that wants a password, which must not let them in.
func FuzzLogin(f *testing.F) {
	startup := &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber, Parameters: map[string]string{"user": "u", "options": "-c a=b"}}
	f.Add(encode(&pgproto3.SSLRequest{}, &pgproto3.GSSEncRequest{}, startup))
	f.Add(encode(&pgproto3.CancelRequest{ProcessID: 1}))
	f.Add(encode(startup, &pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("n,,n=,r=abc")},
		&pgproto3.SASLResponse{Data: []byte("c=biws,r=abc,p=AAAA")}))
	admitted, _ := (&pgproto3.AuthenticationOk{}).Encode(nil)
	users := pgwire.NewUsers()
	must(f, users.AllowOthers("secret"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c := serve(t, pgwire.Config{Users: users}).dial()
		// The answers are read as bytes, since that to a request for encryption is no message.
		var answers []byte
		bounded.Run(t, string(data), maxExchangeBytes, func() {
			c.sendLast(data)
			answers, _ = io.ReadAll(c) // the server may reset the connection
		})
		if bytes.Contains(answers, admitted) || bytes.Contains(answers, []byte("C"+sql.InternalError+"\x00")) {
			t.Fatalf("%q was answered with %q", data, answers)
		}
	})
}

func encode(messages ...pgproto3.FrontendMessage) (data []byte) {
	for _, message := range messages {
		data, _ = message.Encode(data)
	}
	return data
}

// TestRandomMessages sends sound messages in any order, with a few bytes changed.
func TestRandomMessages(t *testing.T) {
	server := serve(t, pgwire.Config{})
	c := server.connect()
	c.exec(streamOfMessages)
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		var data []byte
		for range 40 {
			data, _ = soundMessages[random.IntN(len(soundMessages))].Encode(data)
		}
		for range random.IntN(3) {
			data[random.IntN(len(data))] = byte(random.Uint32())
		}
		server.logIn().endure(data, maxRandomBytes)
	}
	c.wantRows("select 1", "1")
}

// words returns numbers as the protocol writes lengths.
func words(numbers ...uint32) (data []byte) {
	for _, n := range numbers {
		data = binary.BigEndian.AppendUint32(data, n)
	}
	return data
}

// TestHugeLengths writes huge and negative numbers over every place in sound exchanges, and so over each length and count.
func TestHugeLengths(t *testing.T) {
	const int4 = 23
	server := serve(t, pgwire.Config{Log: slog.New(slog.DiscardHandler)})
	c := server.connect()
	c.exec("define stream S (x int[])")
	array := words(1, 0, int4, 1, 1, 4, 7)
	copied := bytes.Join([][]byte{[]byte("PGCOPY\n\xff\r\n\x00"), words(0, 0), {0, 1}, words(uint32(len(array))), array}, nil)
	for _, exchange := range []struct {
		open     func() *rawClient
		messages []pgproto3.FrontendMessage
		answer   string
	}{
		{server.dial, []pgproto3.FrontendMessage{
			&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber, Parameters: map[string]string{"user": "u"}},
		}, "ReadyForQuery"},
		{server.logIn, []pgproto3.FrontendMessage{
			&pgproto3.Parse{Query: "insert into S values ($1)", ParameterOIDs: []uint32{0}},
			&pgproto3.Bind{ParameterFormatCodes: []int16{1}, Parameters: [][]byte{array}, ResultFormatCodes: []int16{1}},
			&pgproto3.Execute{}, &pgproto3.Sync{},
		}, "CommandComplete"},
		{server.logIn, []pgproto3.FrontendMessage{
			&pgproto3.Query{String: "copy S from stdin binary"}, &pgproto3.CopyData{Data: copied}, &pgproto3.CopyDone{},
		}, "CommandComplete"},
		{server.logIn, []pgproto3.FrontendMessage{
			&pgproto3.FunctionCall{ArgFormatCodes: []uint16{1}, Arguments: [][]byte{array}},
		}, "ERROR:0A000"},
	} {
		sound := encode(exchange.messages...)
		wantContains(t, exchange.open().endure(sound, maxExchangeBytes), exchange.answer)
		for at := range sound {
			for _, huge := range [][]byte{words(60 << 20), words(1<<31 - 1), words(1 << 31), words(1<<32 - 2), {0x7f, 0xff}, {0xff, 0xff}} {
				data := bytes.Clone(sound)
				copy(data[at:], huge)
				exchange.open().endure(data, maxExchangeBytes)
			}
		}
	}
	c.wantRows("select 1", "1")

	for _, length := range []uint32{1<<31 - 1, 1 << 31} {
		got := server.logIn().exchange(&pgproto3.Parse{Query: "insert into S values ($1)"},
			&pgproto3.Bind{ParameterFormatCodes: []int16{1}, Parameters: [][]byte{words(1, 0, int4, length, 1)}}, &pgproto3.Sync{})
		wantEqual(t, got, "ParseComplete ERROR:22P03")
	}
}
