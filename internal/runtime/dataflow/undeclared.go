package dataflow

import "github.com/freshet-sql/freshet/internal/data/column"

// undeclared is an operator that writes its own bytes.
type undeclared interface {
	Save(*column.Encoder)
	Load(*column.Decoder)
}

type undeclaredState struct {
	operator undeclared
	vertex   *vertex
}

func (u undeclaredState) Bytes() int { return 0 }

func (u undeclaredState) Save(e *column.Encoder) {
	if p := u.vertex.partition; p != nil {
		places, next := make([]int32, p.keys().Cap()), int32(0)
		for slot := range p.keys().In(0) {
			places[slot] = next
			next++
		}
		e.UsePartitions(places)
	}
	u.operator.Save(e)
}

func (u undeclaredState) Load(d *column.Decoder) {
	if p := u.vertex.partition; p != nil {
		d.UsePartitions(p.keys().Len())
	}
	u.operator.Load(d)
}
