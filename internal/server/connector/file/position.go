package file

import (
	"errors"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/server/connector"
)

// place is how far a source has read one file.
type place struct {
	Head   fingerprint `json:"head"`
	Offset int64       `json:"offset"`
	Line   int64       `json:"line"`
	// Skipped marks a file that was rotated before the source began, and is never read.
	Skipped bool `json:"skipped,omitempty"`
}

// hasRows reports whether a row has been read. Until then the head tells nothing: all new logs start alike.
func (p place) hasRows() bool { return p.Offset > 0 || p.Line > 0 }

func (p place) resume() format.Position { return format.Position{Offset: p.Offset, Line: p.Line} }

// position is the place in the latest file that has given a row. Its history is nil in format 1.
type position struct {
	place
	*history
}

// history is what a source knows of the files before that one.
type history struct {
	// Previous is the place in the file before. It may get late lines, and it shows which way the numbers in names run.
	Previous *place `json:"previous,omitempty"`
	// Since is the lastChange of the rotated files when the source began.
	Since int64 `json:"since,omitempty"`
}

const placeLayout = "%d %x %d %d"

func (p position) String() string {
	return connector.JoinPosition(fmt.Sprintf(placeLayout, p.Head.Length, p.Head.Sum, p.Offset, p.Line), p.history)
}

func parsePosition(text string) (p position, err error) {
	text, p.history, err = connector.SplitPosition[history](text)
	if err == nil && text != "" {
		_, err = fmt.Sscanf(text, placeLayout, &p.Head.Length, &p.Head.Sum, &p.Offset, &p.Line)
	}
	return p, err
}

// startingAfter returns the position of a source that reads none of the rotated files.
func startingAfter(rotated []rotatedFile) position {
	h := &history{Since: lastChange(rotated)}
	for _, r := range rotated {
		if len(r.head) > 0 {
			h.Previous = &place{Head: fingerprintOf(r.head), Skipped: true}
		}
	}
	return position{history: h}
}

var errLost = errors.New("the file that was being read is gone")

// unread is a file, and the place from which to read it.
type unread struct {
	file rotatedFile
	from place
}

// locate returns what is left to read after a position, in order. The last is the current file.
func (s *Source) locate(at position, rotated []rotatedFile, current rotatedFile) ([]unread, error) {
	all := append(slices.Clone(rotated), current)
	if !at.hasRows() {
		return s.locateFirst(at, all), nil
	}
	holder := s.find(at.place, all)
	if holder < 0 {
		return nil, errLost
	}
	var list []unread
	if at.history != nil && at.Previous != nil {
		if previous := s.find(*at.Previous, all[:holder]); previous >= 0 {
			list = append(list, unread{all[previous], *at.Previous})
		} else if previous := s.findAfter(*at.Previous, rotated, holder); previous >= 0 {
			// The times of the files have misled us, and their numbers run the other way.
			list = append(list, unread{all[previous], *at.Previous})
			slices.Reverse(all[:len(rotated)])
			holder = len(rotated) - 1 - holder
		}
	}
	list = append(list, unread{all[holder], at.place})
	for _, file := range all[holder+1:] {
		list = append(list, unread{file: file})
	}
	return list, nil
}

// locateFirst is locate for a source that has yet to read a row.
func (s *Source) locateFirst(at position, all []rotatedFile) (list []unread) {
	rotated, current := all[:len(all)-1], all[len(all)-1]
	if at.history == nil {
		return []unread{{file: current}}
	}
	if at.Previous != nil {
		rotated = rotated[s.find(*at.Previous, rotated)+1:]
	}
	for _, file := range rotated {
		if file.changed() > at.Since {
			list = append(list, unread{file: file})
		}
	}
	return append(list, unread{file: current})
}

// find returns the last of the files that a place can be in, or -1.
func (s *Source) find(p place, files []rotatedFile) int {
	for i, file := range slices.Backward(files) {
		isShort := s.tailing && s.Options.Encoding == nil && file.info.Size() < p.Offset
		hasGrown := p.Skipped && len(file.head) > p.Head.Length // it may have had only a header
		if p.Head.starts(file.head) && !isShort && !hasGrown {
			return i
		}
	}
	return -1
}

// findAfter is find among the files after an index.
func (s *Source) findAfter(p place, files []rotatedFile, index int) int {
	if found := s.find(p, files); found > index {
		return found
	}
	return -1
}
