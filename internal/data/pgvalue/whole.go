package pgvalue

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Whole reads a numeric, or an array of them, a second time as longs, given what Text or
// Binary made of it. It succeeds if a double is too coarse for it, and a long holds it exactly.
func (d *Decoder) Whole(data []byte, binary bool, rounded column.Value) (column.Value, bool) {
	if d.wire == nil || d.wire.OID != oidNumeric || d.typ.IsArray() && d.typ.IsRefined() || !hasCoarse(rounded) {
		return rounded, false
	}
	exact := &Decoder{wire: d.wire, typ: column.Long}
	if d.typ.IsArray() {
		exact.typ = column.ArrayOf(column.Long)
	}
	var value column.Value
	var err error
	switch {
	case binary:
		value, err = exact.Binary(data)
	case d.typ.IsArray():
		value, err = exact.Text(data)
	default:
		value, err = parseWhole(string(data))
	}
	return value, err == nil
}

// hasCoarse reports whether a double, or one in an array, lies where not all longs are doubles.
func hasCoarse(v column.Value) bool {
	if v.Type.IsArray() {
		return slices.ContainsFunc(slices.Collect(v.Elements()), hasCoarse)
	}
	size := math.Abs(v.Float())
	return !v.Null && size >= 1<<53 && size <= 1<<63
}

// parseWhole reads a long that may be written with a point or an exponent.
func parseWhole(text string) (column.Value, error) {
	const longestText = 1000 // the time to read one grows with the square of its length
	if len(text) <= longestText {
		n, ok := new(big.Rat).SetString(strings.TrimSpace(text))
		if ok && n.IsInt() && n.Num().IsInt64() {
			return column.LongValue(n.Num().Int64()), nil
		}
	}
	return column.Value{}, column.ErrRange
}
