package casefile

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/freshet-sql/freshet/internal/data/column"
)

const nullCell = "NULL"

// How far apart two numbers may be, relatively or absolutely, and still match.
const (
	doubleTolerance = 1e-9
	floatTolerance  = 1e-5
)

// splitCells cuts a line at each bar outside quotes. The cells keep their quotes.
func splitCells(line string) []string {
	var cells []string
	for {
		line = strings.TrimSpace(line)
		quoted := quotedLength(line)
		bar := strings.IndexByte(line[quoted:], '|')
		if bar < 0 {
			return append(cells, line)
		}
		cells = append(cells, strings.TrimSpace(line[:quoted+bar]))
		line = line[quoted+bar+1:]
	}
}

// quotedLength returns the length of the quoted text that line starts with, or 0.
func quotedLength(line string) int {
	if strings.HasPrefix(line, `"`) {
		if quoted, err := strconv.QuotedPrefix(line); err == nil && isEscaped(quoted) {
			return len(quoted)
		}
	}
	if !strings.HasPrefix(line, "'") {
		return 0
	}
	for i := 1; i < len(line); i++ {
		if line[i] != '\'' {
			continue
		}
		if !strings.HasPrefix(line[i+1:], "'") {
			return i + 1
		}
		i++
	}
	return 0
}

// isEscaped reports whether a cell is in double quotes because it has a line break.
// Any other cell in double quotes, such as a JSON string, stands for itself.
func isEscaped(cell string) bool {
	text, err := strconv.Unquote(cell)
	return err == nil && cell[0] == '"' && strings.ContainsAny(text, "\r\n")
}

func unquote(cell string) string {
	if cell == "" || quotedLength(cell) != len(cell) {
		return cell
	}
	if cell[0] == '"' {
		text, _ := strconv.Unquote(cell)
		return text
	}
	return strings.ReplaceAll(cell[1:len(cell)-1], "''", "'")
}

func quote(text string) string {
	if strings.ContainsAny(text, "\r\n") {
		return strconv.Quote(text)
	}
	bare := strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\'' })
	if text == "" || text == nullCell || bare != text || strings.Contains(text, "|") || quotedLength(text) > 0 {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}

func formatCell(v column.Value) string {
	switch {
	case v.Null:
		return nullCell
	case v.Type == column.Bool:
		return strconv.FormatBool(v.True())
	case v.Type.InMicros() == column.Timestamp:
		return strings.TrimSuffix(string(v.AppendText(nil)), "+00")
	}
	return quote(string(v.AppendText(nil)))
}

// parseCell reads a cell as a value of type t.
func parseCell(cell string, t column.Type) (column.Value, bool) {
	if cell == nullCell {
		return column.NullOf(t), true
	}
	text := unquote(cell)
	if t.IsInteger() {
		if whole, fraction, ok := strings.Cut(text, "."); ok && strings.Trim(fraction, "0") == "" {
			text = whole
		}
	}
	v, err := column.Parse(t, text)
	if err != nil && t == column.Object { // a bare word stands for a JSON string
		return column.Value{Type: t, Text: string(column.AppendJSONString(nil, text))}, true
	}
	return v, err == nil
}

func sameValue(a, b column.Value) bool {
	switch {
	case a.Null || b.Null:
		return a.Null == b.Null
	case a.Type.IsArray():
		return slices.EqualFunc(slices.Collect(a.Elements()), slices.Collect(b.Elements()), sameValue)
	case a.Type == column.Double:
		return near(a.Float(), b.Float(), doubleTolerance)
	case a.Type == column.Float:
		return near(a.Float(), b.Float(), floatTolerance)
	case a.Type == column.Object:
		return a.Text == b.Text || reflect.DeepEqual(decodeJSON(a.Text), decodeJSON(b.Text))
	}
	return column.Compare(a, b) == 0
}

func near(a, b, tolerance float64) bool {
	if math.IsInf(a, 0) || math.IsInf(b, 0) {
		return a == b
	}
	return column.CompareFloats(a, b) == 0 || math.Abs(a-b) <= tolerance*max(1, math.Abs(a), math.Abs(b))
}

// decodeJSON returns a value in which spacing, the order of keys and the spelling of numbers do not show.
func decodeJSON(text string) any {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return text
	}
	return normalizeNumbers(value)
}

func normalizeNumbers(value any) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = normalizeNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = normalizeNumbers(v[key])
		}
	case json.Number:
		if n, err := v.Int64(); err == nil && int64(float64(n)) != n {
			return n // too long for a float64
		}
		f, _ := v.Float64()
		return f
	}
	return value
}
