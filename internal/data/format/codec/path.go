package codec

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
)

// pathField is the text of a named group of the option path.
type pathField struct{ name, text string }

func fieldsOfPath(o *format.Options) ([]pathField, error) {
	if o.FilePattern == nil {
		return nil, nil
	}
	groups := o.FilePattern.FindStringSubmatch(filepath.ToSlash(o.FilePath))
	if groups == nil {
		return nil, fmt.Errorf("its path does not match the option path=%s", o.FilePattern)
	}
	var fields []pathField
	for i, name := range o.FilePattern.SubexpNames() {
		text := groups[i]
		if unescaped, err := url.PathUnescape(text); err == nil { // as the names of partitions are written
			text = unescaped
		}
		if name != "" {
			fields = append(fields, pathField{name, text})
		}
	}
	return fields, nil
}

// pathColumns adds the columns that a file's path fills to the rows that its content gives.
type pathColumns struct {
	values map[int]column.Value // by column of the whole schema
	block  format.Block         // it owns those columns, and borrows the others
}

// newPathColumns also returns the columns that are left for the content to fill.
func newPathColumns(schema column.Schema, o *format.Options) (_ *pathColumns, rest column.Schema, err error) {
	fields, err := fieldsOfPath(o)
	if err != nil {
		return nil, nil, err
	}
	p := &pathColumns{values: map[int]column.Value{}, block: format.NewBlock(schema)}
	for _, field := range fields {
		col := schema.Index(field.name)
		if col < 0 {
			return nil, nil, fmt.Errorf("the option path has a group %s, but there is no such column", field.name)
		}
		spelling := input.NewSpelling(field.name, o)
		p.values[col], err = spelling.Parse(schema[col].Type, field.text)
		if err != nil {
			return nil, nil, fmt.Errorf("column %s, from the path: %w", schema[col].Name, err)
		}
	}
	for col, f := range schema {
		if _, isOfPath := p.values[col]; !isOfPath {
			rest = append(rest, f)
		}
	}
	if len(rest) == 0 {
		return nil, nil, errors.New("the option path fills all columns, which leaves none to read")
	}
	return p, rest, nil
}

// addTo returns a block with all columns, which is valid until the next call.
func (p *pathColumns) addTo(content *format.Block) *format.Block {
	rows, borrowed := p.block.Rows, content.Rows.Cols
	for col := range rows.Cols {
		if value, isOfPath := p.values[col]; isOfPath {
			rows.Cols[col].Reset()
			rows.Cols[col].Repeat(value, content.Rows.Len())
		} else {
			rows.Cols[col] = borrowed[0]
			borrowed = borrowed[1:]
		}
	}
	p.block = *content
	p.block.Rows = rows
	return &p.block
}
