package connector

import (
	"regexp"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

var placeholder = regexp.MustCompile(`\{\{\{?\s*([^{}]+?)\s*\}\}`)

// Escape appends a value so that it stays one value where it stands.
type Escape func(dst []byte, value column.Value) []byte

// Template is a text with {{column}} in it.
type Template struct {
	holes []hole
	tail  string
}

type hole struct {
	before string
	col    int // -1 for the row's id
	escape Escape
}

// Template returns an option in which {{column}} stands for a value of each row, or nil.
func (s *Settings) Template(key string, escape Escape) *Template {
	if _, value := s.find(key); value != nil {
		return s.template(value, "", escape)
	}
	return nil
}

// template reads a text, which without an escape is JSON.
func (c *Spec) template(value *sql.Literal, idName string, escape Escape) *Template {
	t, text, from, quoted := &Template{}, c.expand(value, false), 0, false
	for _, match := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		name := text[match[2]:match[3]]
		h := hole{before: text[from:match[0]], col: c.Relation.Schema.Index(name), escape: escape}
		if h.col < 0 && !strings.EqualFold(name, idName) {
			c.fail(value.Pos, sql.UndefinedColumn, "%s has no column %q", c.Relation.Name, name).Suggest(name, c.Relation.Schema.Names())
		}
		if quoted = endsInString(h.before, quoted); escape == nil && quoted {
			h.escape = inJSONString
		} else if escape == nil {
			h.escape = asJSON
		}
		if from = match[1]; text[match[0]+2] == '{' && strings.HasPrefix(text[from:], "}") {
			from++ // {{{column}}} is the same
		}
		t.holes = append(t.holes, h)
	}
	t.tail = text[from:]
	return t
}

func endsInString(json string, quoted bool) bool {
	for i := 0; i < len(json); i++ {
		switch json[i] {
		case '\\':
			i++
		case '"':
			quoted = !quoted
		}
	}
	return quoted
}

// AsText is the Escape that changes nothing. Null is empty.
func AsText(dst []byte, value column.Value) []byte {
	if value.Null {
		return dst
	}
	return value.AppendText(dst)
}

func asJSON(dst []byte, value column.Value) []byte { return value.AppendJSON(dst) }

func inJSONString(dst []byte, value column.Value) []byte {
	quoted := column.AppendJSONString(nil, string(AsText(nil, value)))
	return append(dst, quoted[1:len(quoted)-1]...)
}

// Append appends the text for a row.
func (t *Template) Append(dst []byte, rows *Rows, row int) []byte {
	for _, h := range t.holes {
		if dst = append(dst, h.before...); h.col < 0 {
			dst = h.escape(dst, column.StringValue(rows.ID(row)))
		} else {
			dst = h.escape(dst, rows.batch.Cols[h.col].Value(row))
		}
	}
	return append(dst, t.tail...)
}
