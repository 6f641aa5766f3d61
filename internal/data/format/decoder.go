package format

import (
	"bytes"
	"errors"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// layout is what the options and the head of a text input say of its rows.
type layout interface {
	newCutter() cutter
	newDecoder() chunkDecoder
}

// chunkDecoder reads the whole records that its layout's cutter found. It appends them to a
// block, and counts their lines on from the block's End.Line.
type chunkDecoder interface {
	decode(data padded, into *Block)
}

var errShortHead = errors.New("the head of the input is too short to tell its layout")

// sniff returns the layout of a text input and where its rows start.
func sniff(head []byte, final bool, schema column.Schema, o *Options) (layout, int, error) {
	if len(bytes.TrimSpace(head)) == 0 && !final && !o.Exact {
		return nil, 0, errShortHead
	}
	if o.isJSON(head) {
		l, err := sniffJSON(head, final, schema, o)
		return l, 0, err
	}
	if !final {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	if len(head) == 0 && !final {
		return nil, 0, errShortHead
	}
	return sniffCSV(head, final, schema, o)
}

func (o *Options) isJSON(head []byte) bool {
	return o.Format == JSON || o.Format == JSONLines || o.Format == Detect && !o.Exact && looksLikeJSON(head)
}

var byteOrderMark = []byte("\uFEFF")

// Decoder reads payloads of whole rows in UTF-8, such as messages.
type Decoder struct {
	schema  column.Schema
	options Options
	decoder chunkDecoder // kept if the options leave nothing to detect
	data    []byte
	block   Block
}

// NewDecoder returns a decoder of payloads in any format but Parquet.
func NewDecoder(schema column.Schema, o Options) *Decoder {
	return &Decoder{schema: schema, options: o, block: newBlock(schema)}
}

// Decode returns the rows of a payload, which are valid until the next call.
// It fails only if the payload's header does not fit the schema.
func (d *Decoder) Decode(payload []byte) (*Block, error) {
	d.block.reset()
	if len(payload) == 0 {
		return &d.block, nil
	}
	d.data = endLine(append(d.data[:0], bytes.TrimPrefix(payload, byteOrderMark)...))
	d.data = pad(d.data)
	decoder, start := d.decoder, 0
	if decoder == nil {
		l, rows, err := sniff(d.data, true, d.schema, &d.options)
		if err != nil {
			return nil, err
		}
		if decoder, start = l.newDecoder(), rows; d.options.isSettled() {
			d.decoder = decoder
		}
	}
	d.block.End = Position{Offset: int64(len(payload)), Line: countLines(d.data[:start])}
	decoder.decode(d.data[start:], &d.block)
	return &d.block, nil
}

// isSettled reports whether all payloads have one layout.
func (o *Options) isSettled() bool {
	return o.Format == JSON || o.Format == JSONLines ||
		o.Format != Detect && o.Header == NoHeader && (o.Exact || o.Separator != 0)
}

func endLine(data []byte) []byte {
	if len(data) > 0 && data[len(data)-1] != '\n' {
		return append(data, '\n')
	}
	return data
}

func countLines(data []byte) int64 { return int64(bytes.Count(data, []byte{'\n'})) }
