package store_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/store"
)

// keptChunks is how many whole chunks the stream Long retains: enough to be merged, and few enough to expire.
const keptChunks = 6

// addChunk adds a chunk whose rows all have its number.
func (s *server) addChunk(n int64) error {
	b := &column.Batch{Cols: []column.Vector{{Type: column.Long}}}
	b.Cols[0].Repeat(column.LongValue(n), column.BatchRows)
	_, err := s.Submit(engine.Entry{Rows: &engine.Rows{Parts: []engine.Part{{Target: "Long", Batch: b}}}})
	return err
}

// lastChunk returns the number of the latest chunk, having checked that those before it are retained.
func (s *server) lastChunk(t *testing.T) int64 {
	t.Helper()
	view, err := s.View("Long")
	check(t, err)
	last := view.Carried[0] / column.BatchRows
	row := max(0, last-keptChunks) * column.BatchRows
	for b, err := range view.Rows[0].Scan(chunks.All(1)) {
		check(t, err)
		for _, n := range b.Cols[0].Words {
			if n != row/column.BatchRows+1 {
				t.Fatalf("row %d is of chunk %d", row, n)
			}
			row++
		}
	}
	if row != view.Carried[0] {
		t.Fatalf("the rows end at %d of %d", row, view.Carried[0])
	}
	return last
}

func startLong(t *testing.T, disk *simDisk) (*server, error) {
	s, err := start(t, disk, store.Options{}, nil)
	if err == nil && s.Catalog().Relation("Long") == nil {
		err = s.exec(fmt.Sprintf("@retain(rows = %d) define stream Long (n long)", keptChunks*column.BatchRows))
	}
	return s, err
}

func namesWith(disk *simDisk, part string) (names []string) {
	for name := range disk.files {
		if strings.Contains(name, part) {
			names = append(names, name)
		}
	}
	return names
}

func TestCrashesAndFailingDisksLoseNoHistory(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			disk := newSimDisk(seed)
			var acknowledged int64
			for range 10 {
				disk.powerLeft = random.IntN(300)
				disk.failsIn = random.IntN(600)
				s, err := startLong(t, disk)
				if err == nil {
					acknowledged = addChunks(t, s, acknowledged)
				}
				s.kill(disk)
				if random.IntN(3) == 0 {
					disk = disk.afterKill()
				} else {
					disk = disk.afterPowerLoss()
				}
			}
			s, err := startLong(t, disk)
			check(t, err)
			acknowledged = addChunks(t, s, acknowledged)
			s.kill(disk)
			if files := namesWith(disk, ".parquet"); len(files) == 0 || len(files) > keptChunks+2 {
				t.Errorf("the files are %q", files)
			}

			// The older checkpoint must have its files too.
			disk = disk.afterKill()
			checkpoints := namesWith(disk, ".checkpoint")
			disk.files[max(checkpoints[0], checkpoints[1])].data[0]++
			s, err = startLong(t, disk)
			check(t, err)
			defer s.Close()
			if last := s.lastChunk(t); last != acknowledged {
				t.Errorf("the older checkpoint leads to chunk %d of %d", last, acknowledged)
			}
		})
	}
}

// addChunks checks that no acknowledged chunk is lost, and adds more for as long as the disk lets it.
func addChunks(t *testing.T, s *server, acknowledged int64) int64 {
	last := s.lastChunk(t)
	if last < acknowledged || last > acknowledged+1 {
		t.Fatalf("%d chunks were acknowledged, and %d are there", acknowledged, last)
	}
	for range 5 {
		if err := s.addChunk(last + 1); err != nil {
			break
		}
		last++
		_ = s.Checkpoint(context.Background()) // the disk may fail it
	}
	return last
}
