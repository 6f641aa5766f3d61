package state

import (
	"cmp"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Opaque is state whose layout only its owner knows. It is for the stream functions of package
// extensions, whose public interface has them write their own bytes, and for a stream's list of files.
type Opaque interface {
	Sized
	Save(*column.Encoder)
	Load(*column.Decoder)
}

// DeclareOpaque makes such bytes state.
func DeclareOpaque(in Scope, name string, opaque Opaque) {
	c := in.Single().newContainer(name, KindOpaque, opaqueContents{opaque})
	c.addColumn("bytes", column.String)
	in.set.add(c)
}

type opaqueContents struct{ Opaque }

func (o opaqueContents) save(piece *Piece, _ []int32) {
	var out column.Encoder
	o.Save(&out)
	piece.Rows().Cols[0].AppendText(column.Borrow(out.Bytes())) // nothing writes to out again
}

func (o opaqueContents) load(piece *Piece) error {
	if piece.Len() == 0 {
		return nil
	}
	in := column.NewDecoder([]byte(piece.Rows().Cols[0].Texts[0]))
	o.Load(in)
	if in.More() {
		return cmp.Or(in.Err(), column.ErrDamaged)
	}
	return in.Err()
}

func (o opaqueContents) clear(int32) {}
