// Package store keeps an engine's log and checkpoints in a directory.
//
// An appended record survives a crash and a power loss. Records that wait together share
// one sync. A torn tail is cut off; any other damage is got around by an older checkpoint,
// or reported with the file's name. A write that does not fit on the disk leaves no trace.
//
//	00000000000000000041.log         the records from index 41 on
//	00000000000000000040.checkpoint  the state after record 40
//
// Every file is a header and frames. Numbers are little-endian and sums are CRC-32C.
//
//	header: "freshet <kind> <format> <version>\n"  salt:8  sum:4
//	frame:  salt:8  index:8  length:8  sum of payload:4  sum of all that:4  payload
//
// After each sync the log gets a seal, a frame without a payload. Bytes that cannot be read
// are therefore damage if a seal follows them, and otherwise a write that was never
// acknowledged. That distinction, and undoing a failed write, are why the format is our own:
// the log libraries stop quietly at the first bad record, or cannot run on a simulated disk.
package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/freshet-sql/freshet/internal/runtime/host"
)

const (
	defaultSegmentBytes = 64 << 20
	lockName            = "lock"
)

// Options configure a store. The zero Options work.
type Options struct {
	// Version goes into every file. Empty means that of this program.
	Version string
	// KeepBytes is how much of the log stays although no recovery needs it.
	KeepBytes int64
	// SegmentBytes is the size at which a file of the log is closed.
	SegmentBytes int64
	// Warn, if set, is told of what recovery got around, and of files that could not be removed.
	Warn func(message string)
}

// Store is a host.Log on one disk, to which nobody else writes.
type Store struct {
	disk    Disk
	options Options
	unlock  func() error

	appender
	roll   atomic.Bool   // the next record begins a new segment
	latest atomic.Uint64 // the newest checkpoint that is known to be good, or 0
}

// Open makes the directory if need be, and locks it until Close.
func Open(dir string, options Options) (*Store, error) {
	if err := makeDir(dir); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w", err)
	}
	lock := flock.New(Dir(dir).Path(lockName))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the data directory: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("the data directory %s is in use by another process, which has locked %s", dir, lock.Path())
	}
	s := New(Dir(dir), options)
	s.unlock = lock.Unlock
	return s, nil
}

// makeDir makes a directory and its parents so that they survive a power loss.
func makeDir(dir string) error {
	parent := filepath.Dir(filepath.Clean(dir))
	if _, err := os.Stat(dir); err == nil || parent == dir {
		return os.MkdirAll(dir, 0o700)
	}
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return Dir(parent).Sync()
}

// New returns a store on a disk, without a lock.
func New(disk Disk, options Options) *Store {
	options.SegmentBytes = cmp.Or(options.SegmentBytes, defaultSegmentBytes)
	options.Version = cmp.Or(options.Version, programVersion())
	s := &Store{disk: disk, options: options, unlock: func() error { return nil }}
	s.wake = make(chan struct{}, 1)
	return s
}

// Close releases the lock, after Follow has returned.
func (s *Store) Close() error { return s.unlock() }

func (s *Store) warn(format string, args ...any) {
	if s.options.Warn != nil {
		s.options.Warn(fmt.Sprintf(format, args...))
	}
}

// Leads implements host.Log.
func (s *Store) Leads() bool { return true }

// Follow implements host.Log. One goroutine writes and syncs while this one applies.
func (s *Store) Follow(ctx context.Context, replica host.Replica) error {
	if err := s.recover(ctx, replica); err != nil {
		s.refuse(err)
		return err
	}
	replica.CaughtUp()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	durable := make(chan []*request, maxUnapplied)
	var writer sync.WaitGroup
	var writeErr, applyErr error
	writer.Go(func() {
		defer close(durable)
		writeErr = s.write(ctx, durable)
	})
	for group := range durable {
		for i := 0; i < len(group) && applyErr == nil; i++ {
			if applyErr = replica.Apply(group[i].index, group[i].payload); applyErr != nil {
				stop()
			}
		}
	}
	writer.Wait()
	return cmp.Or(applyErr, writeErr)
}

// Checkpoint implements host.Log. The one before it stays, with the log since then, in case it is damaged.
func (s *Store) Checkpoint(index uint64, state []byte) error {
	s.roll.Store(true)
	if err := publish(s.disk, nameOf(index, checkpointKind), wholeFile(checkpointKind, s.options.Version, index, state)...); err != nil {
		return diskError("cannot write a checkpoint", err)
	}
	if previous := s.latest.Swap(index); previous != index {
		if err := s.trim(previous, index); err != nil {
			s.warn("old files stay in the data directory: %v", err)
		}
	}
	return nil
}

// trim removes what neither of two checkpoints needs.
func (s *Store) trim(previous, latest uint64) error {
	files, err := list(s.disk)
	if err != nil {
		return err
	}
	var doomed []file
	for _, f := range files.checkpoints {
		if f.index != previous && f.index != latest {
			doomed = append(doomed, f)
		}
	}
	spare := files.segments[:max(files.segmentOf(previous+1), 0)]
	var kept int64
	for _, f := range files.segments[len(spare):] {
		kept += f.size
	}
	for ; len(spare) > 0 && kept < s.options.KeepBytes; spare = spare[:len(spare)-1] {
		kept += spare[len(spare)-1].size
	}
	for _, f := range append(doomed, spare...) {
		// Each on its own, so that a power loss leaves no gap among the segments.
		if err := unpublish(s.disk, f.name, f.size); err != nil {
			return err
		}
	}
	return nil
}

// file is a segment, with the index of its first record, or a checkpoint, with that of its last.
type file struct {
	name  string
	index uint64
	size  int64
}

func nameOf(index uint64, kind string) string { return fmt.Sprintf("%020d.%s", index, kind) }

// listing is the files of a store, oldest first.
type listing struct {
	segments, checkpoints []file
	unfinished            []string
}

func list(disk Disk) (files listing, err error) {
	sizes, err := disk.List()
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		digits, kind, _ := strings.Cut(name, ".")
		index, _ := strconv.ParseUint(digits, 10, 64)
		if name != nameOf(index, kind) {
			continue
		}
		switch kind {
		case logKind:
			files.segments = append(files.segments, file{name, index, sizes[name]})
		case checkpointKind:
			files.checkpoints = append(files.checkpoints, file{name, index, sizes[name]})
		case logKind + unfinishedSuffix, checkpointKind + unfinishedSuffix:
			files.unfinished = append(files.unfinished, name)
		}
	}
	return files, err
}

// segmentOf returns the place of the last segment that begins at or before a record, or -1.
func (l listing) segmentOf(index uint64) int {
	i := len(l.segments) - 1
	for i >= 0 && l.segments[i].index > index {
		i--
	}
	return i
}
