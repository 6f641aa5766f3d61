package codec

import (
	"bytes"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/cells"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
)

// Decoder reads payloads of whole rows in UTF-8, such as messages.
type Decoder struct {
	schema  column.Schema
	options format.Options
	kept    input.Decoder // that of the first payload, if the options leave nothing to detect
	data    cells.Padded  // a copy of the last payload
	block   format.Block
}

// NewDecoder returns a decoder of payloads in any format but Parquet.
func NewDecoder(schema column.Schema, o format.Options) *Decoder {
	return &Decoder{schema: schema, options: o, block: format.NewBlock(schema)}
}

// Decode returns the rows of a payload, which are valid until the next call.
// It fails only if the payload's header does not fit the schema.
func (d *Decoder) Decode(payload []byte) (*format.Block, error) {
	d.block.Reset()
	if len(payload) == 0 {
		return &d.block, nil
	}
	d.data = append(d.data[:0], bytes.TrimPrefix(payload, []byte(byteOrderMark))...)
	d.data = cells.Pad(input.EndLine(d.data))
	decoder, start, err := d.decoderOfData()
	if err != nil {
		return nil, err
	}
	d.block.End = format.Position{Offset: int64(len(payload)), Line: input.CountLines(d.data[:start])}
	decoder.Decode(d.data[start:], &d.block)
	return &d.block, nil
}

// decoderOfData also returns where the rows start.
func (d *Decoder) decoderOfData() (input.Decoder, int, error) {
	if d.kept != nil {
		return d.kept, 0, nil
	}
	layout, start, err := sniff(input.Head{Text: d.data, Final: true, IsMessage: true}, d.schema, &d.options)
	if err != nil {
		return nil, 0, err
	}
	decoder := layout.NewDecoder()
	if hasOneLayout(&d.options) {
		d.kept = decoder
	}
	return decoder, start, nil
}

// hasOneLayout reports whether all payloads are read alike.
func hasOneLayout(o *format.Options) bool {
	return o.Format.IsJSON() || o.Format != format.Detect && o.Header == format.NoHeader && (o.Exact || o.Separator != 0)
}
