package scalar

import (
	"iter"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

const (
	// pieceBytes is about how much text the programs of a Pacer build for one piece.
	pieceBytes = 4 << 20
	// firstPiece is the rows of the first piece of a batch, and the most by which a piece outgrows the last.
	firstPiece = 4
)

// inflating are the built-in functions whose result may be far larger than their arguments.
var inflating = []string{"repeat", "lpad", "rpad", "replace", "regexp_replace", "array_fill", "format"}

func (e *Expr) inflates() bool {
	_, isBuiltIn := e.callee.(libraryCallee)
	_, isUsers := e.callee.(bodyCallee)
	return e.Type.InTexts() && (isUsers || isBuiltIn && slices.Contains(inflating, e.name))
}

// Inflates reports whether a program, which may be nil, needs a Pacer.
func (p *Program) Inflates() bool { return p != nil && p.inflates }

// Pacer bounds a batch by the bytes that programs build for it. It learns nothing from one batch
// for the next, so the same rows are always cut in the same places.
type Pacer struct {
	programs []*Program // those that inflate their input
	view     column.Batch
}

// NewPacer returns nil if the programs need none.
func NewPacer(programs ...*Program) *Pacer {
	programs = slices.DeleteFunc(slices.Clone(programs), func(p *Program) bool { return !p.Inflates() })
	if len(programs) == 0 {
		return nil
	}
	return &Pacer{programs: programs}
}

// Pieces yields the rows of b in order. The caller evaluates the programs for each piece.
func (p *Pacer) Pieces(b *column.Batch) iter.Seq[*column.Batch] {
	return func(yield func(*column.Batch) bool) {
		rows := firstPiece
		for from, to := 0, 0; from < b.Len(); from = to {
			to = min(from+rows, b.Len())
			if len(b.Meta) > 0 {
				to = b.StepEnd(to - 1)
			}
			for _, program := range p.programs {
				program.run.built = 0
			}
			if !yield(p.view.View(b, from, to)) {
				return
			}
			built := 1
			for _, program := range p.programs {
				built += program.run.built
			}
			rows = min(max((to-from)*pieceBytes/built, 1), (to-from)*firstPiece)
		}
	}
}
