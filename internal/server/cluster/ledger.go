package cluster

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// ledger decides which messages count. It depends only on the messages
// before, so all readers decide alike, however late they read.
type ledger struct {
	place  uint64 // of the latest message
	digest uint32 // of all messages up to there

	epoch   int64
	holder  int64  // the process that has the lease, or 0
	renewed uint64 // the place of the lease's latest message

	checkpoint   uint64 // the place of the latest
	checkpointed uint64 // the index of its last record
	floor        uint64 // pieces before this place may be gone

	numbers map[string]int64 // of each node's latest parcel
}

func (l ledger) clone() ledger {
	numbers := map[string]int64{}
	maps.Copy(numbers, l.numbers)
	l.numbers = numbers
	return l
}

// admit takes the next message, and reports whether it counts.
func (l *ledger) admit(m *message) bool {
	l.place, l.digest = m.place, crc32.Update(l.digest, castagnoli, binary.LittleEndian.AppendUint32(nil, m.sum))
	holds := m.epoch == l.epoch && m.process == l.holder
	switch {
	case m.kind == parcel && m.number > l.numbers[m.node] && (m.epoch == 0 || holds) &&
		(m.pieces == nil || m.pieces[0] >= l.floor):
		l.numbers[m.node] = m.number
	case m.kind == claim && m.epoch == l.epoch+1 && m.basis == l.renewed:
		l.epoch, l.holder, l.renewed = m.epoch, m.process, m.place
	case m.kind == renewal && holds:
		l.renewed = m.place
	case m.kind == release && holds:
		l.holder, l.renewed = 0, m.place
	case m.kind == checkpoint && m.basis == l.checkpoint:
		l.checkpoint, l.checkpointed, l.floor = m.place, uint64(m.number), placeOf(l.checkpointed)
	default:
		return false
	}
	return true
}

func (l *ledger) save(out *column.Encoder) {
	for _, n := range []uint64{l.place, uint64(l.digest), uint64(l.epoch), uint64(l.holder), l.renewed, l.checkpoint,
		l.checkpointed, l.floor} {
		out.Word(int64(n))
	}
	out.Count(len(l.numbers))
	for _, node := range slices.Sorted(maps.Keys(l.numbers)) {
		out.Text(node)
		out.Int(l.numbers[node])
	}
}

func loadLedger(in *column.Decoder) ledger {
	l := ledger{
		place: uint64(in.Word()), digest: uint32(in.Word()), epoch: in.Word(), holder: in.Word(), renewed: uint64(in.Word()),
		checkpoint: uint64(in.Word()), checkpointed: uint64(in.Word()), floor: uint64(in.Word()), numbers: map[string]int64{},
	}
	for range in.Count() {
		node := in.Text()
		l.numbers[node] = in.Int()
	}
	return l
}

// history is a ledger that can be wound back as far as the latest checkpoint.
type history struct {
	ledger
	base     ledger
	since    []past // the messages after base
	keepFrom uint64 // the first place that the last two checkpoints need
}

type past struct {
	message     // without its body
	digestAfter uint32
}

func newHistory(base ledger) history { return history{ledger: base.clone(), base: base.clone()} }

// admit also refuses a message whose writer has read another log than this reader.
func (h *history) admit(m *message) (counts bool, err error) {
	if m.seen > h.base.place && h.since[m.seen-h.base.place-1].digestAfter != m.digest {
		return false, damage{fmt.Errorf("node %s has read other messages up to number %d than this one", m.node, m.seen)}
	}
	counts = h.ledger.admit(m)
	p := past{*m, h.digest}
	p.body = nil
	if h.since = append(h.since, p); counts && m.kind == checkpoint {
		h.rebase()
	}
	return counts, nil
}

// before returns the ledger as it stood before a place that is after base.
func (h *history) before(place uint64) ledger {
	l := h.base.clone()
	for i := 0; i < len(h.since) && h.since[i].place < place; i++ {
		l.admit(&h.since[i].message)
	}
	return l
}

func (h *history) rebase() {
	h.keepFrom = h.floor
	for _, p := range h.since {
		if p.kind == parcel && p.pieces != nil {
			h.keepFrom = min(h.keepFrom, p.pieces[0])
		}
	}
	base := h.before(placeOf(h.checkpointed))
	h.base, h.since = base, slices.Clone(h.since[base.place-h.base.place:])
}
