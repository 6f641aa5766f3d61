package aggregate

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// newTop is the accumulator for the k greatest or least values.
func newTop(c *Call, removal Removal, greatest bool) accumulator {
	h := newSorted(c, removal, 0, greatest)
	k := int(c.setting.Word)
	if removal == Never {
		h.limit = max(k, 1)
	}
	h.finish = func(t *tree) (column.Value, error) {
		var packed []byte
		for i := range min(k, t.Len()) {
			packed = column.PackElement(packed, h.valueAt(t, i))
		}
		return column.Value{Type: c.Type, Text: string(packed)}, nil
	}
	return h
}

// newQuantile is the accumulator for the value at a share, or at each of an array of shares, of
// the way through the sorted values. A share is a part of whole.
func newQuantile(c *Call, removal Removal, shares column.Value, whole float64, discrete bool) accumulator {
	h := newSorted(c, removal, 0, c.descending)
	at := func(t *tree, share column.Value) column.Value {
		switch {
		case share.Null:
			return column.NullOf(c.Type.Elem())
		case discrete:
			return h.valueAt(t, max(int(math.Ceil(share.Float()*float64(t.Len())/whole))-1, 0))
		}
		place, fraction := math.Modf(share.Float() * float64(t.Len()-1) / whole)
		below := h.valueAt(t, int(place))
		if fraction == 0 {
			return between(below, below, 0)
		}
		return between(below, h.valueAt(t, int(place)+1), fraction)
	}
	h.finish = func(t *tree) (column.Value, error) {
		if shares.Null || !shares.Type.IsArray() {
			return at(t, shares), nil
		}
		var packed []byte
		for share := range shares.Elements() {
			packed = column.PackElement(packed, at(t, share))
		}
		return column.Value{Type: c.Type, Text: string(packed)}, nil
	}
	return h
}

// between interpolates linearly from a to b. An infinite end stays as it is.
func between(a, b column.Value, fraction float64) column.Value {
	if a.Type == column.Interval {
		from, to := calendar.UnpackSpan(a.Text), calendar.UnpackSpan(b.Text)
		a.Text = from.Add(to.Add(from.Times(-1)).Times(fraction)).Pack()
		return a
	}
	from, to := a.Float(), b.Float()
	if from == to || math.IsInf(from, 0) && !math.IsInf(to, 0) && !math.IsNaN(to) {
		return column.DoubleValue(from)
	}
	return column.DoubleValue(from + float64((to-from)*fraction))
}

// ranks is rank, or frequency if ties is set.
type ranks struct {
	*held
	ties bool
}

func (r ranks) probe(slot int32, in *input, row int) (column.Value, error) {
	key := in.Cols[0].Value(row)
	t := r.of[slot]
	switch {
	case key.Null || t == nil || t.Len() == 0:
		return null, nil
	case r.ties:
		return column.LongValue(int64(r.countBelow(t, key, true) - r.countBelow(t, key, false))), nil
	}
	return column.LongValue(int64(r.countBelow(t, key, false)) + 1), nil
}
