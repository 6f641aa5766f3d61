package column

import (
	"errors"
	"iter"
	"strings"
)

// An array is held as a text: its elements one after another, as an Encoder
// writes values. So equal arrays are equal texts, and {} is the empty text.

// PackArray appends to dst the text of the array of all cells of elements.
func PackArray(dst []byte, elements *Vector) []byte {
	for i := range elements.Len() {
		dst = PackElement(dst, elements.Value(i))
	}
	return dst
}

// PackElement appends one more element to the text of an array.
func PackElement(dst []byte, element Value) []byte {
	e := Encoder{buf: dst}
	e.Value(element)
	return e.buf
}

// ArrayValue returns the array of the given elements.
func ArrayValue(elem Type, elements ...Value) Value {
	var packed []byte
	for _, element := range elements {
		packed = PackElement(packed, element)
	}
	return Value{Type: ArrayOf(elem), Text: string(packed)}
}

// Elements yields the elements of an array.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		cells := cellReader(v.Text)
		for cells.More() {
			if !yield(cells.Value(v.Type.Elem())) {
				return
			}
		}
	}
}

// Unpack appends the elements of an array's text to a vector of their type.
func (v *Vector) Unpack(array string) {
	for cells := cellReader(array); cells.More(); {
		v.Append(cells.Value(v.Type))
	}
}

func compareArrays(a, b Value) int {
	left, right := cellReader(a.Text), cellReader(b.Text)
	for left.More() && right.More() {
		if order := Compare(left.Value(a.Type.Elem()), right.Value(b.Type.Elem())); order != 0 {
			return order
		}
	}
	return int(BoolWord(left.More()) - BoolWord(right.More()))
}

func appendArray(dst []byte, array Value) []byte {
	dst = append(dst, '{')
	start := len(dst)
	for element := range array.Elements() {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if element.Null {
			dst = append(dst, "NULL"...)
			continue
		}
		at := len(dst)
		dst = element.AppendText(dst)
		if text := Borrow(dst[at:]); text == "" || strings.EqualFold(text, "null") || strings.ContainsAny(text, "{},\"\\ \t\n\r") {
			dst = append(dst[:at], `"`+arrayEscaper.Replace(text)+`"`...)
		}
	}
	return append(dst, '}')
}

var (
	arrayEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	errArray     = errors.New("write an array as {1,2,3}, with one dimension")
)

// parseArray reads {a,"b c",NULL}, also in square brackets.
func parseArray(elem Type, text string) (string, error) {
	last := len(text) - 1
	if last < 1 || (text[0] != '{' || text[last] != '}') && (text[0] != '[' || text[last] != ']') {
		return "", errArray
	}
	var packed []byte
	rest := strings.TrimSpace(text[1:last])
	for more := rest != ""; more; {
		item, quoted, after, err := cutElement(strings.TrimSpace(rest))
		if err != nil {
			return "", err
		}
		element := NullOf(elem)
		if quoted || !strings.EqualFold(item, "null") {
			element, err = Parse(elem, item)
			if err != nil {
				return "", err
			}
		}
		packed = PackElement(packed, element)
		rest, more = strings.CutPrefix(strings.TrimSpace(after), ",")
		if !more && rest != "" {
			return "", errArray
		}
	}
	return string(packed), nil
}

func cutElement(text string) (item string, quoted bool, rest string, err error) {
	if !strings.HasPrefix(text, `"`) {
		item, _, _ = strings.Cut(text, ",")
		if item == "" || strings.ContainsAny(item, `{}"`) {
			return "", false, "", errArray
		}
		return strings.TrimSpace(item), false, text[len(item):], nil
	}
	var unescaped []byte
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return string(unescaped), true, text[i+1:], nil
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		unescaped = append(unescaped, text[i])
	}
	return "", false, "", errArray
}
