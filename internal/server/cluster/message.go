package cluster

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/versions"
)

// kind says what a message is. The numbers are stored.
type kind int64

const (
	commit     kind = iota // records of one node
	piece                  // of the body of a later message
	claim                  // of the lease, for a new epoch
	renewal                // of the lease
	release                // of the lease
	checkpoint             // a ledger and the engine's state
)

const sumSize = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// message is what a stream holds: the format, these fields in order, and a CRC-32C of all that.
type message struct {
	kind    kind
	node    string
	process int64 // tells one run of a node from the next
	// Every message says how far its writer had read, and the digest of the log up to there.
	seen   uint64
	digest uint32
	epoch  int64 // of the lease that it needs or claims; 0 for a commit that needs none
	// number counts a node's commits. In a claim or renewal it is the time of sending
	// on the sender's own clock, and in a checkpoint the index of the last record.
	number int64
	// basis is the sequence of the lease's latest message in a claim, and of the checkpoint before in a checkpoint.
	basis  uint64
	pieces []uint64 // the sequences of the body, if it is too large for one message
	body   []byte

	sequence uint64 // its number in the stream
	sum      uint32
}

func (m *message) encode() []byte {
	var out column.Encoder
	out.Int(int64(versions.Message.Latest()))
	out.Int(int64(m.kind))
	out.Text(m.node)
	out.Word(m.process)
	for _, n := range []int64{int64(m.seen), int64(m.digest), m.epoch, m.number, int64(m.basis)} {
		out.Int(n)
	}
	out.Count(len(m.pieces))
	for _, sequence := range m.pieces {
		out.Int(int64(sequence))
	}
	out.Text(column.Borrow(m.body))
	return binary.LittleEndian.AppendUint32(out.Bytes(), checksum(out.Bytes()))
}

func decodeMessage(sequence uint64, data []byte) (*message, error) {
	end := len(data) - sumSize
	if end < 0 || checksum(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, permanentError{fmt.Errorf("message %d does not match its checksum", sequence)}
	}
	in := column.NewDecoder(data[:end])
	if err := versions.Message.Check(versions.Format(in.Int())); err != nil {
		return nil, permanentError{fmt.Errorf("message %d: %w", sequence, err)}
	}
	m := &message{
		kind: kind(in.Int()), node: in.Text(), process: in.Word(), seen: uint64(in.Int()), digest: uint32(in.Int()),
		epoch: in.Int(), number: in.Int(), basis: uint64(in.Int()), sequence: sequence, sum: binary.LittleEndian.Uint32(data[end:]),
	}
	for range in.Count() {
		m.pieces = append(m.pieces, uint64(in.Int()))
	}
	m.body = []byte(in.Text())
	if in.Err() != nil {
		return nil, permanentError{fmt.Errorf("message %d: %w", sequence, in.Err())}
	}
	if m.seen >= sequence {
		return nil, permanentError{fmt.Errorf("messages have been lost: number %d comes from a node that had read up to %d", sequence,
			m.seen)}
	}
	return m, nil
}

// permanentError is an error that trying again does not cure.
type permanentError struct{ error }

func (d permanentError) Unwrap() error { return d.error }

func isPermanent(err error) bool {
	_, is := errors.AsType[permanentError](err)
	return is
}

// A record's index is the sequence of its commit, and in the low bits its place in that.
const (
	recordBits = 12
	maxRecords = 1 << recordBits
)

func sequenceOf(index uint64) uint64 { return index >> recordBits }
