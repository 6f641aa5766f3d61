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
	parcel     kind = iota // records of one node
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
	epoch  int64 // of the lease that it needs or claims; 0 for a parcel that needs none
	// number counts a node's parcels. In a claim or renewal it is the time of sending
	// on the sender's own clock, and in a checkpoint the index of the last record.
	number int64
	// basis is the place of the lease's latest message in a claim, and of the checkpoint before in a checkpoint.
	basis  uint64
	pieces []uint64 // the places of the body, if it is too large for one message
	body   []byte

	place uint64 // its sequence number in the stream
	sum   uint32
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
	for _, place := range m.pieces {
		out.Int(int64(place))
	}
	out.Text(column.Borrow(m.body))
	return binary.LittleEndian.AppendUint32(out.Bytes(), checksum(out.Bytes()))
}

func decodeMessage(place uint64, data []byte) (*message, error) {
	end := len(data) - sumSize
	if end < 0 || checksum(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, damage{fmt.Errorf("message %d does not match its checksum", place)}
	}
	in := column.NewDecoder(data[:end])
	if err := versions.Message.Check(versions.Format(in.Int())); err != nil {
		return nil, damage{fmt.Errorf("message %d: %w", place, err)}
	}
	m := &message{
		kind: kind(in.Int()), node: in.Text(), process: in.Word(), seen: uint64(in.Int()), digest: uint32(in.Int()),
		epoch: in.Int(), number: in.Int(), basis: uint64(in.Int()), place: place, sum: binary.LittleEndian.Uint32(data[end:]),
	}
	for range in.Count() {
		m.pieces = append(m.pieces, uint64(in.Int()))
	}
	if m.body = []byte(in.Text()); in.Err() != nil {
		return nil, damage{fmt.Errorf("message %d: %w", place, in.Err())}
	}
	if m.seen >= place {
		return nil, damage{fmt.Errorf("messages have been lost: number %d comes from a node that had read up to %d", place,
			m.seen)}
	}
	return m, nil
}

// damage is an error that trying again does not cure.
type damage struct{ error }

func (d damage) Unwrap() error { return d.error }

func isDamage(err error) bool {
	_, is := errors.AsType[damage](err)
	return is
}

// A record's index is the place of its parcel, and in the low bits its place in that.
const (
	recordBits = 12
	maxRecords = 1 << recordBits
)

func placeOf(index uint64) uint64 { return index >> recordBits }
