package connector

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/codec"
)

// messageDecoder makes rows of messages. Each column comes either from the payload or from a property.
type messageDecoder struct {
	schema     column.Schema
	primaryKey []int
	properties map[int]Property // by column

	payloadColumns []int
	payload        *codec.Decoder // of those; nil if there are none
	keyColumns     []int          // of the primary key, those that no property fills
	jsonKey        *codec.Decoder // of those

	row []column.Value // scratch
}

func newMessageDecoder(relation *catalog.Relation, m *mapping) *messageDecoder {
	d := &messageDecoder{
		schema: relation.Schema, primaryKey: relation.PrimaryKey, properties: m.properties,
		row: make([]column.Value, len(relation.Schema)),
	}
	d.payloadColumns = slices.DeleteFunc(column.Sequence(len(d.schema)), m.isProperty)
	if len(d.payloadColumns) > 0 {
		d.payload = codec.NewDecoder(d.schema.Pick(d.payloadColumns), m.options)
	}
	d.keyColumns = slices.DeleteFunc(slices.Clone(d.primaryKey), m.isProperty)
	if len(d.keyColumns) > 0 {
		d.jsonKey = codec.NewDecoder(d.schema.Pick(d.keyColumns), format.Options{Format: format.JSON})
	}
	return d
}

// decode appends the rows of a message to a batch, and returns the parts of it that are no rows.
// With an error it has appended nothing.
func (d *messageDecoder) decode(payload []byte, origin Origin, into *column.Batch) ([]format.Reject, error) {
	if err := d.readProperties(origin); err != nil {
		return nil, err
	}
	switch {
	case d.payload == nil:
		into.AppendRow(d.row...)
		return nil, nil
	case len(payload) == 0:
		return nil, errors.New("the message is empty")
	case len(payload) > MaxMessageBytes:
		return nil, fmt.Errorf("the message is over the limit of %d MiB", MaxMessageBytes>>20)
	}
	block, err := d.payload.Decode(payload)
	if err != nil {
		return nil, err
	}
	rows := block.Rows.Clone() // its texts are the decoder's
	for i, col := range d.payloadColumns {
		into.Cols[col].AppendAll(&rows.Cols[i])
	}
	for col := range d.properties {
		into.Cols[col].Repeat(d.row[col], rows.Len())
	}
	return block.Rejects, nil
}

// readProperties fills their columns of d.row.
func (d *messageDecoder) readProperties(origin Origin) error {
	if len(d.properties) == 0 {
		return nil
	}
	for col, field := range d.schema { // in order, so that a message always has the same error
		property, ok := d.properties[col]
		if !ok {
			continue
		}
		value, err := convertProperty(origin.Property(property), field)
		if err != nil {
			return err
		}
		d.row[col] = value
	}
	return nil
}

// decodeTombstone appends a row that has the primary key which a message's key names.
func (d *messageDecoder) decodeTombstone(key []byte, origin Origin, into *column.Batch) error {
	for col, field := range d.schema {
		d.row[col] = column.NullOf(field.Type)
	}
	if err := d.readProperties(origin); err != nil {
		return err
	}
	if err := d.readKey(key); err != nil {
		return err
	}
	for _, col := range d.primaryKey {
		if d.row[col].Null {
			return fmt.Errorf("the key of a tombstone has no value for column %s", d.schema[col].Name)
		}
	}
	into.AppendRow(d.row...)
	return nil
}

// readKey fills the key's columns of d.row: from a JSON object that has them, or else the only one from the whole text.
func (d *messageDecoder) readKey(key []byte) error {
	if len(d.keyColumns) == 0 {
		return nil
	}
	if row := d.asJSONKey(key); row != nil {
		for i, col := range d.keyColumns {
			d.row[col] = row.Cols[i].Value(0)
		}
		return nil
	}
	if len(d.keyColumns) > 1 {
		return errors.New("the key of a tombstone must be a JSON object with the columns of the primary key")
	}
	col := d.keyColumns[0]
	value, err := convertProperty(column.StringValue(string(key)), d.schema[col])
	d.row[col] = value
	return err
}

// asJSONKey returns the row of a key that is a JSON object with the first of the key's columns, or nil.
func (d *messageDecoder) asJSONKey(key []byte) *column.Batch {
	if !bytes.HasPrefix(key, []byte("{")) {
		return nil
	}
	block, err := d.jsonKey.Decode(key)
	if err != nil || block.Rows.Len() != 1 || block.Rows.Cols[0].IsNull(0) {
		return nil
	}
	return block.Rows.Clone()
}
