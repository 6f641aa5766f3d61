package store

import (
	"bufio"
	"io"
	"runtime"

	"github.com/freshet-sql/freshet/internal/data/memory"
)

// shelved is a scratch file, which goes when nothing refers to it any more.
type shelved struct{ *memory.ScratchFile }

// Shelve keeps what write writes in the directory, for as long as the process needs it.
// It is for engine.Options.Shelve: checkpoints have the same bytes, so none is synced.
func (d Dir) Shelve(write func(io.Writer) error) (io.ReaderAt, error) {
	file, err := memory.NewScratchFile(string(d))
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriter(file)
	err = write(out)
	if err == nil {
		err = out.Flush()
	}
	if err != nil {
		file.Discard()
		return nil, err
	}
	kept := &shelved{file}
	runtime.AddCleanup(kept, (*memory.ScratchFile).Discard, file)
	return kept, nil
}

func (s *shelved) ReadAt(into []byte, at int64) (int, error) {
	defer runtime.KeepAlive(s)
	return s.ScratchFile.ReadAt(into, at)
}
