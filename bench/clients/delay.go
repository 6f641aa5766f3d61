//go:build unix

package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/sys/unix"

	"github.com/freshet-sql/freshet/bench/internal/served"
)

const (
	liveRows = 50_000
	liveGap  = time.Second / 10_000
	// patience ends the wait for a row that never comes.
	patience = time.Minute
)

// delays are the times from the sending of an insert to its row at a subscriber.
type delays struct {
	rate     float64 // rows a second, as sent
	p50, p99 time.Duration
}

func measureDelays(s *served.Server) (delays, error) {
	subscriber, err := open(s, &pgproto3.Query{String: "copy (subscribe trades) to stdout csv"})
	if err != nil {
		return delays{}, err
	}
	defer subscriber.Conn.Close()
	writer, err := open(s, &pgproto3.Parse{Query: insert}, &pgproto3.Sync{})
	if err != nil {
		return delays{}, err
	}
	defer writer.Conn.Close()

	sent, arrived := make([]time.Time, liveRows), make([]time.Time, liveRows)
	ended := make(chan error, 3)
	go func() { ended <- receiveRows(subscriber.Frontend, arrived) }()
	go func() { ended <- receiveAnswers(writer.Frontend) }()
	go func() { ended <- sendRows(writer.Frontend, sent) }()
	for range cap(ended) {
		if err := <-ended; err != nil {
			return delays{}, err
		}
	}
	took := make([]time.Duration, liveRows)
	for row := range took {
		took[row] = arrived[row].Sub(sent[row])
	}
	slices.Sort(took)
	sending := sent[liveRows-1].Sub(sent[0])
	return delays{rate: (liveRows - 1) / sending.Seconds(), p50: took[liveRows/2], p99: took[liveRows*99/100]}, nil
}

// open returns a bare connection on which messages have been sent, and the first answer has come.
func open(s *served.Server, messages ...pgproto3.FrontendMessage) (*pgconn.HijackedConn, error) {
	conn, err := s.Connect()
	if err != nil {
		return nil, err
	}
	bare, err := conn.Hijack()
	if err != nil {
		return nil, err
	}
	if err := bare.Conn.SetDeadline(time.Now().Add(patience)); err != nil {
		return nil, err
	}
	if err := send(bare.Frontend, messages...); err != nil {
		return nil, err
	}
	_, err = await[pgproto3.BackendMessage](bare.Frontend)
	return bare, err
}

func send(to *pgproto3.Frontend, messages ...pgproto3.FrontendMessage) error {
	for _, message := range messages {
		to.Send(message)
	}
	return to.Flush()
}

// await returns the next message of a kind.
func await[M pgproto3.BackendMessage](from *pgproto3.Frontend) (M, error) {
	var none M
	for {
		message, err := from.Receive()
		if err != nil {
			return none, err
		}
		if refusal, ok := message.(*pgproto3.ErrorResponse); ok {
			return none, pgconn.ErrorResponseToPgError(refusal)
		}
		if wanted, ok := message.(M); ok {
			return wanted, nil
		}
	}
}

// sendRows keeps its pace without waiting for answers, so that a stall counts against every row that it holds up.
func sendRows(to *pgproto3.Frontend, sent []time.Time) error {
	began := time.Now()
	for row := range sent {
		sleepUntil(began.Add(time.Duration(row) * liveGap))
		sent[row] = time.Now()
		if err := send(to, &pgproto3.Bind{Parameters: numbered(row)}, &pgproto3.Execute{}, &pgproto3.Sync{}); err != nil {
			return err
		}
	}
	return nil
}

// sleepUntil asks the kernel, since time.Sleep may round up to a millisecond.
func sleepUntil(due time.Time) {
	for wait := time.Until(due); wait > 0; wait = time.Until(due) {
		timeout := unix.NsecToTimeval(wait.Nanoseconds())
		_, _ = unix.Select(0, nil, nil, nil, &timeout) // after an interruption, the loop goes on
	}
}

func receiveAnswers(from *pgproto3.Frontend) error {
	for range liveRows {
		if _, err := await[*pgproto3.CommandComplete](from); err != nil {
			return err
		}
	}
	return nil
}

func receiveRows(from *pgproto3.Frontend, arrived []time.Time) error {
	for row := range arrived {
		message, err := await[*pgproto3.CopyData](from)
		if err != nil {
			return err
		}
		arrived[row] = time.Now()
		if want := fmt.Sprint(row, ",one,1.5,1\n"); string(message.Data) != want {
			return fmt.Errorf("the subscriber got %q, not %q", message.Data, want)
		}
	}
	return nil
}
