package codec

import (
	"errors"
	"io"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/csv"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
	"github.com/freshet-sql/freshet/internal/data/format/json"
	"github.com/freshet-sql/freshet/internal/data/format/lines"
)

// inferBytes is how much of a text Infer looks at.
const inferBytes = 2 << 20

// Infer returns the columns that the path and the start of an input have, and notes on what it could not tell.
func Infer(in io.Reader, o format.Options) (schema column.Schema, notes []string, err error) {
	fields, err := fieldsOfPath(&o)
	if err != nil {
		return nil, nil, err
	}
	var ofPath input.Samples
	for _, field := range fields {
		ofPath.Add(field.name).Values = []string{field.text}
	}
	schema = ofPath.Schema(&o)
	ofContent, notes, err := inferContent(in, &o)
	if err != nil {
		return nil, nil, err
	}
	ofContent = slices.DeleteFunc(ofContent, func(f column.Field) bool { return schema.Index(f.Name) >= 0 })
	return append(schema, ofContent...), append(ofPath.Notes, notes...), nil
}

func inferContent(in io.Reader, o *format.Options) (column.Schema, []string, error) {
	c, err := unpack(in)
	if err != nil {
		return nil, nil, err
	}
	if !isParquet(c.firstBytes(), o) {
		return inferText(c, o)
	}
	file, err := openParquet(c, o)
	if err != nil {
		return nil, nil, err
	}
	defer file.close()
	return file.Infer()
}

func inferText(c *chunker, o *format.Options) (column.Schema, []string, error) {
	c.startText(o)
	for len(c.rest) < inferBytes && c.err == nil {
		c.readMore()
	}
	if c.failed() {
		return nil, nil, c.err
	}
	text := c.rest
	if c.err != nil {
		text = input.EndLine(text)
	}
	var samples input.Samples
	switch kind := textFormat(text, false, o); {
	case kind.IsJSON():
		json.Sample(text, o, &samples)
	case kind == format.Lines:
		lines.Sample(input.WholeLines(text), o, &samples)
	default:
		if err := csv.Sample(input.WholeLines(text), o, &samples); err != nil {
			return nil, nil, err
		}
	}
	if len(samples.Columns) == 0 {
		return nil, nil, errors.New("there are no rows to learn from")
	}
	schema := samples.Schema(o)
	return schema, samples.Notes, nil
}
