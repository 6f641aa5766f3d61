package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/runtime/host"
)

// scan is one pass over the files of a store.
type scan struct {
	*Store
	listing
	apply func(index uint64, record []byte) error
	next  uint64 // the index of the next record to apply

	end    *reader // where the last segment could be read no further
	sealed bool    // its last frame was a seal
}

// recover replays the store, and makes it ready for more records.
func (s *Store) recover(ctx context.Context, replica host.Replica) error {
	files, err := list(s.disk)
	if err != nil {
		return err
	}
	for _, name := range files.unfinished {
		if err := s.disk.Remove(name); err != nil {
			return err
		}
	}
	// A killed process leaves what it had not synced in the system's cache. That is about
	// to be applied and shown, so from now on it must not be lost.
	if err := cmp.Or(s.syncLast(files.segments), s.disk.Sync()); err != nil {
		return err
	}
	c := &scan{Store: s, listing: files}
	if err := c.load(ctx, replica); err != nil {
		return err
	}
	s.last = c.next - 1
	return c.mend()
}

func (s *Store) syncLast(segments []file) error {
	if len(segments) == 0 {
		return nil
	}
	file, err := s.disk.Open(segments[len(segments)-1].name)
	if err != nil {
		return err
	}
	return cmp.Or(file.Sync(), file.Close())
}

// mend cuts a torn tail off, and seals the records before it.
func (c *scan) mend() error {
	if c.end == nil || c.sealed && c.end.at == len(c.end.data) {
		return nil
	}
	name := c.segments[len(c.segments)-1].name
	file, err := c.disk.Open(name)
	if err != nil {
		return err
	}
	if torn := len(c.end.data) - c.end.at; torn > 0 {
		c.warn("%s ended in %d bytes of an unfinished write, which have been cut off", c.disk.Path(name), torn)
		err = cmp.Or(file.Truncate(int64(c.end.at)), file.Sync())
	}
	if err == nil && !c.sealed {
		// A full disk must not keep the server from starting.
		_ = (&segment{file: file, salt: c.end.salt, size: int64(c.end.at)}).seal(c.last)
	}
	return cmp.Or(err, file.Close())
}

// Load brings a replica to the state that the store holds, and writes nothing.
// Like Records it needs no lock, but may fail if a server trims the log meanwhile.
func (s *Store) Load(ctx context.Context, replica host.Replica) error {
	files, err := list(s.disk)
	if err != nil {
		return err
	}
	return (&scan{Store: s, listing: files}).load(ctx, replica)
}

// Records lends each record that the log still has to a function.
func (s *Store) Records(ctx context.Context, each func(index uint64, record []byte) error) error {
	files, err := list(s.disk)
	if err != nil || len(files.segments) == 0 {
		return err
	}
	return (&scan{Store: s, listing: files, apply: each, next: files.segments[0].index}).replay(ctx)
}

func (c *scan) load(ctx context.Context, replica host.Replica) error {
	failures, err := c.restore(replica)
	if err == nil {
		c.apply = replica.Apply
		err = c.replay(ctx)
	}
	if n := len(c.checkpoints); err == nil && n > 0 && c.next <= c.checkpoints[n-1].index {
		err = fmt.Errorf("the log ends before entry %d, so it cannot stand in for it", c.next)
	}
	if err != nil {
		return errors.Join(append(failures, err)...)
	}
	for _, failure := range failures {
		c.warn("%v; the state was rebuilt from older files, and nothing is lost", failure)
	}
	return nil
}

// restore loads the newest checkpoint that can be loaded, and returns what was wrong with the others.
func (c *scan) restore(replica host.Replica) (failures []error, err error) {
	for _, f := range slices.Backward(c.checkpoints) {
		state, err := readWhole(c.disk, f.name, checkpointKind, f.index)
		if err == nil {
			err = replica.Restore(f.index, state)
		}
		if err == nil {
			c.latest.Store(f.index)
			c.next = f.index + 1
			return failures, nil
		}
		failures = append(failures, c.unusable(f, err))
	}
	if c.next = 1; len(failures) > 0 {
		err = replica.Restore(0, nil)
	}
	return failures, err
}

func (c *scan) unusable(f file, cause error) error {
	return fmt.Errorf("cannot use %s: %w", c.disk.Path(f.name), cause)
}

func (c *scan) replay(ctx context.Context) error {
	first := max(c.segmentOf(c.next), 0)
	for i, f := range c.segments[first:] {
		if f.index > c.next {
			gap := fmt.Errorf("entries %d to %d are missing before %s", c.next, f.index-1, c.disk.Path(f.name))
			if i > 0 {
				gap = fmt.Errorf("%w: %s is damaged, or a file after it is gone", gap, c.disk.Path(c.segments[first+i-1].name))
			}
			return gap
		}
		if err := c.replaySegment(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

func (c *scan) replaySegment(ctx context.Context, f file) error {
	data, err := c.disk.Read(f.name)
	if err != nil {
		return err
	}
	r, err := newReader(data, logKind)
	if err != nil {
		return c.unusable(f, err)
	}
	c.end, c.sealed = r, true
	for index, began := f.index, c.next; ctx.Err() == nil; {
		record, ok := r.next()
		if !ok && r.sealFollows() {
			return c.unusable(f, fmt.Errorf("it is damaged at byte %d, near entry %d", r.at, index))
		}
		if !ok {
			return nil
		}
		if c.sealed = len(record.payload) == 0; c.sealed {
			continue
		}
		if record.index != index {
			return c.unusable(f, fmt.Errorf("it has entry %d where %d belongs", record.index, index))
		}
		if index++; record.index < c.next {
			continue
		}
		if c.next == began && r.version != c.options.Version {
			c.warn("%s was written by Freshet %s and is replayed by %s, which may compute other rows from it",
				c.disk.Path(f.name), r.version, c.options.Version)
		}
		if err := c.apply(record.index, record.payload); err != nil {
			return fmt.Errorf("entry %d in %s: %w", record.index, c.disk.Path(f.name), err)
		}
		c.next++
	}
	return ctx.Err()
}
