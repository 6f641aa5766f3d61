package format

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// jsonLayout is what the options and the head of a JSON input say of its rows.
type jsonLayout struct {
	spelling
	schema  column.Schema
	options *Options
	lines   bool // each row is on one line, so a fault ends with its line
}

// looksLikeJSON reports whether an input starts with an object, or an array of them.
func looksLikeJSON(head []byte) bool {
	rest, inArray := bytes.CutPrefix(bytes.TrimSpace(head), []byte("["))
	rest = bytes.TrimSpace(rest)
	return bytes.HasPrefix(rest, []byte("{")) || inArray && (len(rest) == 0 || rest[0] == ']')
}

func sniffJSON(head []byte, final bool, schema column.Schema, o *Options) (*jsonLayout, error) {
	l := &jsonLayout{spelling: newSpelling(o), schema: schema, options: o, lines: o.Format == JSONLines}
	if text := bytes.TrimSpace(head); o.Format == Detect && text[0] == '{' {
		first, rest, _ := bytes.Cut(text, []byte("\n"))
		l.lines = bytes.HasPrefix(rest, []byte("{")) || json.Valid(first)
		if !l.lines && len(rest) == 0 && !final {
			return nil, errShortHead
		}
	}
	if !o.isSettled() {
		d, block := l.newJSONDecoder(), newBlock(schema)
		d.seen = &evidence{}
		d.decode(pad(bytes.Clone(head[:min(len(head), sampleBytes)])), &block)
		l.settle(*d.seen)
	}
	return l, nil
}

func (l *jsonLayout) newCutter() cutter {
	if l.lines {
		return &lineCutter{}
	}
	return &braceCutter{}
}

func (l *jsonLayout) newDecoder() chunkDecoder { return l.newJSONDecoder() }

func (l *jsonLayout) newJSONDecoder() *jsonDecoder {
	d := &jsonDecoder{jsonLayout: l, root: &jsonNode{}, found: make([]jsonSpan, len(l.schema)), arenas: make([]column.Arena, len(l.schema))}
	for col, f := range l.schema {
		name := l.options.source(f)
		d.root.add([]string{name}, col)
		if steps := jsonPath(name); len(steps) != 1 || steps[0] != name {
			d.root.add(steps, col)
		}
		if envelope := l.options.Envelope; envelope != "" && name == f.Name && l.schema.Index(envelope) < 0 {
			d.root.add([]string{envelope, name}, col)
		}
	}
	return d
}

// jsonPath splits $.a.b[0] into a, b and 0.
func jsonPath(path string) []string {
	if path == "$" || strings.HasPrefix(path, "$.") || strings.HasPrefix(path, "$[") {
		path = path[1:]
	}
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
}

// jsonNode is a place in a row that holds columns, or has some below it.
type jsonNode struct {
	columns  []int
	children [len(nameKeys)]map[string]*jsonNode
	// last has the keys of the last object here. The next mostly has the same.
	last  []jsonKey
	known map[string]jsonKey
}

// jsonKey is a key as it was written, up to its colon, and what it leads to.
type jsonKey struct {
	text string
	node *jsonNode
	rank int // higher for a closer spelling
}

// maxKnownKeys bounds what is remembered of objects whose keys never repeat.
const maxKnownKeys = 1024

func (n *jsonNode) add(path []string, col int) {
	if len(path) == 0 {
		n.columns = append(n.columns, col)
		return
	}
	child := n.children[0][nameKeys[0](path[0])]
	if child == nil {
		child = &jsonNode{}
		for i, key := range nameKeys {
			if n.children[i] == nil {
				n.children[i] = map[string]*jsonNode{}
			}
			n.children[i][key(path[0])] = child
		}
	}
	child.add(path[1:], col)
}

func (n *jsonNode) find(text, name []byte) jsonKey {
	key, ok := n.known[string(text)]
	if ok {
		return key
	}
	key.text = string(text)
	for i := 0; i < len(nameKeys) && key.node == nil; i++ {
		key.node, key.rank = n.children[i][nameKeys[i](string(name))], len(nameKeys)-i
	}
	if n.known == nil || len(n.known) >= maxKnownKeys {
		n.known = map[string]jsonKey{}
	}
	n.known[key.text] = key
	return key
}

// jsonSpan is where a column's value is in the current row. Its rank is 0 if nowhere.
type jsonSpan struct{ start, end, rank int }

type jsonDecoder struct {
	*jsonLayout
	jsonScanner
	uniform uniform
	root    *jsonNode
	found   []jsonSpan // by column
	arenas  []column.Arena
	scratch []byte
	packed  []byte
	seen    *evidence // only while sniffing

	chunk   padded
	block   *Block
	valid   bool // the whole chunk is UTF-8
	counted int  // the block's End.Line has the lines before this place
}

func (d *jsonDecoder) decode(data padded, into *Block) {
	d.chunk, d.block, d.valid, d.counted = data, into, utf8.Valid(data), 0
	for at := 0; at < len(data); {
		end := len(data)
		if d.lines {
			end = pieceEnd(data, at)
		}
		if !d.lines || end == at || d.options.Records != "" || !d.readUniform(at, end) {
			end = d.readAny(at, max(end, at+1))
		}
		at = end
	}
	into.End.Line += countLines(data[d.counted:])
}

// readAny reads records one by one from a place until it has passed another, and returns where it stopped.
func (d *jsonDecoder) readAny(at, to int) int {
	for at < to {
		end := len(d.chunk)
		if d.lines {
			end = cmp.Or(lineEnd(d.chunk, at), end)
		}
		for d.data = d.chunk[:end]; at < end; {
			if c := d.data[at]; isSpace(c) || c == ',' || c == '[' || c == ']' {
				at++
			} else {
				at = d.record(at)
			}
		}
	}
	return at
}

// record reads a row, or with the option records an object that holds rows.
func (d *jsonDecoder) record(start int) (end int) {
	d.err = nil
	if d.options.Records == "" {
		end = d.row(start)
	} else if end = d.value(start, 0); d.err == nil && !d.arrayAt(start, jsonPath(d.options.Records), d.row) {
		d.reject(start, end, "", fmt.Errorf("there is no array at %q", d.options.Records))
	}
	if d.err != nil {
		if !d.lines {
			if n := (&braceCutter{}).next(d.data[start:]); n > 0 {
				end = start + n
			}
		}
		d.reject(start, end, "", d.err)
	}
	return end
}

func (d *jsonDecoder) row(start int) (end int) {
	clear(d.found)
	switch end = d.visit(d.root, start, 0, 1); {
	case d.err != nil:
	case d.data[start] != '{':
		d.reject(start, end, "", errors.New("a row must be a JSON object"))
	case !d.valid && !utf8.Valid(d.data[start:end]):
		d.reject(start, end, "", errNotUTF8)
	default:
		d.store(start, end)
	}
	return end
}

// visit passes over a value and notes the columns that are in it.
func (d *jsonDecoder) visit(n *jsonNode, at, depth, rank int) (end int) {
	switch {
	case n == nil:
		return d.value(at, depth)
	case n.children[0] != nil && d.peek(at) == '{':
		end = d.visitObject(n, at, depth)
	case n.children[0] != nil && d.peek(at) == '[':
		i := -1
		end = d.elements(at, depth, func(at int) int {
			i++
			return d.visit(n.children[0][strconv.Itoa(i)], at, depth+1, rank)
		})
	default:
		end = d.value(at, depth)
	}
	for _, col := range n.columns {
		if rank >= d.found[col].rank {
			d.found[col] = jsonSpan{at, end, rank}
		}
	}
	return end
}

func (d *jsonDecoder) visitObject(n *jsonNode, at, depth int) int {
	at, more := d.open(at, depth, '}')
	for i := 0; more; i = min(i+1, maxKnownKeys) {
		key := column.At(&n.last, i)
		if key.text == "" || !d.has(key.text, at) {
			end, next := d.key(at)
			if d.err != nil {
				return next
			}
			*key = n.find(d.data[at:next], unquote(d.data[at:end], &d.scratch))
		}
		at, more = d.after(d.visit(key.node, d.space(at+len(key.text)), depth+1, key.rank), '}')
	}
	return at
}

func (d *jsonDecoder) store(start, end int) {
	rows := &d.block.Rows
	before, named := rows.Len(), false
	for col, span := range d.found {
		v := &rows.Cols[col]
		if span.rank == 0 {
			v.AppendNull()
			continue
		}
		named = true
		if d.appendCommon(col, d.data[span.start:span.end]) {
			continue
		}
		value, err := d.convert(v.Type, span.start, span.end, &d.arenas[col])
		if err != nil {
			rows.Truncate(before)
			d.reject(start, end, d.schema[col].Name, err)
			return
		}
		v.Append(value)
	}
	if !named {
		rows.Truncate(before)
		d.reject(start, end, "", errNoColumns)
	}
}

var errNoColumns = errors.New("the object has none of the columns; the option column.NAME=a.b reads a nested field, and records=FIELD an array of rows")

// appendCommon appends a value that is spelled as most of its type are.
func (d *jsonDecoder) appendCommon(col int, text []byte) (ok bool) {
	switch v := &d.block.Rows.Cols[col]; v.Type {
	case column.Long:
		var n int64
		if n, ok = quickInteger(text); ok {
			v.AppendWord(n)
		}
	case column.Double:
		var f float64
		if f, ok = quickDecimal(text, '.'); ok {
			v.AppendFloat(f)
		}
	case column.String:
		if ok = text[0] == '"'; ok {
			v.AppendText(d.arenas[col].String(unquote(text, &d.scratch)))
		}
	}
	return ok
}

func (d *jsonDecoder) convert(t column.Type, start, end int, arena *column.Arena) (column.Value, error) {
	text, spelling := []byte(d.data[start:end]), d.spelling
	switch {
	case string(text) == "null":
		return column.NullOf(t), nil
	case t == column.Object:
		spelling.exact = true
	case t.IsArray() && text[0] == '[':
		return d.convertArray(t, start, arena)
	case text[0] != '"':
		spelling.decimal = '.'
	default:
		if text = unquote(text, &d.scratch); d.seen != nil {
			d.seen.add(t, string(text))
		}
	}
	return spelling.parseBytes(t, text, arena)
}

func (d *jsonDecoder) convertArray(t column.Type, start int, arena *column.Arena) (_ column.Value, err error) {
	d.packed = d.packed[:0]
	d.elements(start, 0, func(at int) int {
		end := d.value(at, 0)
		if err == nil {
			var element column.Value
			element, err = d.convert(t.Elem(), at, end, arena)
			d.packed = column.PackElement(d.packed, element)
		}
		return end
	})
	return column.Value{Type: t, Text: arena.String(d.packed)}, err
}

func (d *jsonDecoder) reject(start, end int, name string, cause error) {
	b := d.block
	b.End.Line += countLines(d.chunk[d.counted:start])
	b.Rejects = append(b.Rejects,
		Reject{Line: b.End.Line + 1, Row: b.Rows.Len(), Column: name, Cause: cause, Text: excerpt(d.chunk[start:end])})
	d.counted = start
}
