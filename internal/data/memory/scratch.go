package memory

import (
	"os"
)

// ScratchFile is a file that no later process needs.
type ScratchFile struct {
	*os.File
	isUnlinked bool
}

// NewScratchFile makes one in a directory. Where the system allows it, the file has
// no name from the start, so that no crash leaves it behind.
func NewScratchFile(dir string) (*ScratchFile, error) {
	file, err := os.CreateTemp(dir, "scratch-")
	if err != nil {
		return nil, err
	}
	return &ScratchFile{File: file, isUnlinked: os.Remove(file.Name()) == nil}, nil
}

// Discard gives its space back.
func (f *ScratchFile) Discard() {
	_ = f.Close() // nothing in it is wanted
	if !f.isUnlinked {
		_ = os.Remove(f.Name())
	}
}
