package alter

import (
	"fmt"
	"strings"
)

// String writes the piece as a line of explain.
func (p Piece) String() string {
	if p.Note == "" {
		return fmt.Sprintf("%-7s  %s", p.Status, p.Name)
	}
	return fmt.Sprintf("%-7s  %s  (%s)", p.Status, p.Name, p.Note)
}

// Explain lists the pieces of state of each definition that an alter affects.
func Explain(plans []*Plan) string {
	var text strings.Builder
	isRefused := false
	for _, p := range plans {
		d := p.New
		if d == nil {
			d = p.Old
		}
		fmt.Fprintf(&text, "%s %s\n", d.Kind, d.Name)
		for _, piece := range p.Pieces {
			fmt.Fprintf(&text, "  %s\n", piece)
			isRefused = isRefused || piece.Blocks
		}
		if len(p.Pieces) == 0 {
			text.WriteString("  has no state\n")
		}
	}
	if isRefused {
		text.WriteString("this needs reset\n")
	}
	return text.String()
}
