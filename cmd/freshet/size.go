package main

import (
	"errors"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// byteSize is a flag whose value has a unit, like 64MiB.
type byteSize int

func newByteSize(target *int, initial int) *byteSize {
	*target = initial
	return (*byteSize)(target)
}

func (s *byteSize) Type() string { return "size" }

func (s *byteSize) String() string {
	return strings.NewReplacer(".0 ", "", " ", "").Replace(humanize.IBytes(uint64(*s)))
}

func (s *byteSize) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > math.MaxInt {
		return errors.New("expected a size above zero, like 500KB or 64MiB")
	}
	*s = byteSize(bytes)
	return nil
}
