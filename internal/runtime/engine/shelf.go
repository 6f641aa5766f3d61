package engine

import (
	"bytes"
	"fmt"
	"io"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// shelved is encoded state that lies in a file, or else in memory. It never changes.
type shelved struct {
	from io.ReaderAt
	size int64
}

// shelve keeps what encode writes. Where that is changes no result.
func (e *Engine) shelve(encode func(*column.Encoder)) *shelved {
	kept := &shelved{}
	write := func(to io.Writer) (err error) {
		kept.size = 0
		var out column.Encoder
		out.Spill = func(encoded []byte) {
			kept.size += int64(len(encoded))
			if err == nil {
				_, err = to.Write(encoded)
			}
		}
		encode(&out)
		out.Spill(out.Bytes())
		return err
	}
	if e.options.Shelve != nil {
		var err error
		kept.from, err = e.options.Shelve(write)
		if err == nil {
			return kept
		}
		e.log(Message{Text: fmt.Sprint("the state of a suspended query stays in memory: ", err), Warning: true})
	}
	var inMemory bytes.Buffer
	_ = write(&inMemory) // a buffer takes all
	kept.from = bytes.NewReader(inMemory.Bytes())
	return kept
}

// read fills a slice of the state's size.
func (s *shelved) read(into []byte) error {
	if _, err := s.from.ReadAt(into, 0); err != nil {
		return fmt.Errorf("the state of a suspended query cannot be read: %w", err)
	}
	return nil
}
