//go:build !amd64 || purego

package format

import "github.com/freshet-sql/freshet/internal/data/column"

// Without vector instructions, the portable code that follows each of these does all the work.

func (m *marks) indexVectors(_ padded, from, _ int, _ []uint32, _, _ byte) int { return from }

func (c *cells) integerVectors([]int64, int) (done int) { return 0 }

func (c *cells) doubleVectors([]float64, byte) (done int) { return 0 }

func (t *tile) writeVectors(*column.Vector, []span, *dialect) (done int) { return 0 }
