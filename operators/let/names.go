package let

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/sql"
)

// State is stored under names that say what it means, so that it is found again after the query has
// been edited. A name spells out calls and input columns. It holds no alias and no size of a window.

// maxMeaning bounds the bytes of a name. Without a bound, columns that each read
// the one before twice would have names that double in length.
const maxMeaning = 200

// Describe writes an expression over the plan's columns, with each column as what it means.
func (p *Plan) Describe(e *scalar.Expr) string { return e.Describe(p.columns) }

// describeCall writes a call whose arguments are columns, followed by any constants.
func (p *Plan) describeCall(name string, columns []int, constants ...string) string {
	args := append(p.meaningsOf(columns), constants...)
	return name + "(" + strings.Join(args, ", ") + ")"
}

func (p *Plan) meaningsOf(columns []int) []string {
	meanings := make([]string, len(columns))
	for i, col := range columns {
		meanings[i] = p.columns[col].Name
	}
	return meanings
}

// shorten replaces the end of a long name by a digest of the whole.
func shorten(meaning string) string {
	if len(meaning) <= maxMeaning {
		return meaning
	}
	digest := sha256.Sum256([]byte(meaning))
	return strings.ToValidUTF8(meaning[:maxMeaning/2], "") + "..." + hex.EncodeToString(digest[:8])
}

var kindNames = map[sql.OverKind]string{
	sql.NoWindow:      "all rows",
	sql.EveryDuration: "every duration",
	sql.EveryRows:     "every n rows",
	sql.UntilTrue:     "until",
	sql.GapDuration:   "gap",
	sql.LastRows:      "last n rows",
	sql.LastDuration:  "last duration",
}

func (p *Plan) describeGrouping(g *Grouping) string {
	if len(g.by) == 0 {
		return kindNames[g.Kind]
	}
	return shorten("by " + strings.Join(p.meaningsOf(g.by), ", ") + " " + kindNames[g.Kind])
}

// nameGroupings gives each grouping its id. Those that mean the same are
// numbered from the shortest window up, so the order of the columns does not matter.
func (p *Plan) nameGroupings() {
	shortestFirst := slices.SortedStableFunc(slices.Values(p.groupings), func(a, b *Grouping) int {
		return cmp.Or(cmp.Compare(a.Size, b.Size), cmp.Compare(a.Aligned, b.Aligned),
			cmp.Compare(a.Timeout, b.Timeout), cmp.Compare(a.condition, b.condition))
	})
	var names state.Names
	for _, g := range shortestFirst {
		g.id = names.Unique(g.meaning)
	}
}

// nameFunctions gives an id to each node that has state.
func (p *Plan) nameFunctions() {
	names := make([]state.Names, len(p.groupings))
	for _, n := range p.nodes {
		if n.meaning != "" {
			n.id = names[n.grouping].Unique(n.meaning)
		}
	}
}

// nameBuffers names each buffer after the windows that its rows wait for.
func (p *Plan) nameBuffers() {
	var names state.Names
	for level := range len(p.levels) - 1 {
		s := &p.levels[level]
		var awaited []string
		for _, n := range s.waits {
			awaited = append(awaited, n.waits.id)
		}
		slices.Sort(awaited)
		s.bufferID = names.Unique(shorten("waiting for " + strings.Join(awaited, " and ")))
	}
}

// meaningOfBuffer names all that counts on the very rows that wait in a buffer: the windows
// that they are assigned to, and the functions that keep a value for each of them.
func (o *operator) meaningOfBuffer(level int) string {
	parts := []string{o.levels[level].bufferID}
	for _, g := range o.assignedBy(level) {
		parts = append(parts, o.assigners[g].id)
	}
	for _, n := range o.nodes {
		if _, collects := n.op.(collectOp); collects {
			parts = append(parts, o.assigners[n.grouping].id+"/"+n.id)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}
