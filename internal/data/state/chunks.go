package state

import "github.com/freshet-sql/freshet/internal/data/column"

// Chunks is rows that are only appended to. Saving them copies nothing.
type Chunks interface {
	Sized
	// Snapshot returns the rows, with their stamps and ids, in batches that never change.
	Snapshot() []*column.Batch
	// AddChunk is given each of those batches again. It borrows the batch.
	AddChunk(*column.Batch)
}

// DeclareChunks makes rows state, which all partitions share.
func DeclareChunks(in Scope, name string, schema column.Schema, chunks Chunks) {
	c := in.Single().newContainer(name, KindChunks, chunkContents{chunks})
	c.addSchema(schema)
	in.set.add(c)
}

type chunkContents struct{ Chunks }

func (c chunkContents) save(piece *Piece, _ []int32) { piece.Batches = c.Snapshot() }

func (c chunkContents) load(piece *Piece) error {
	for _, b := range piece.Batches {
		c.AddChunk(b)
	}
	return nil
}

func (c chunkContents) clear(int32) {}
