package store

import "github.com/freshet-sql/freshet/internal/runtime/versions"

// segment is the file at the end of the log. Its first committed bytes are whole frames.
type segment struct {
	file      File
	salt      salt
	size      int64
	committed int64  // the size without the group that is being written
	gathered  []byte // scratch
}

func (s *Store) newSegment(first uint64) (*segment, error) {
	name := nameOf(first, logSuffix)
	header, salt := newHeader(versions.Log, s.options.Version)
	if err := publish(s.disk, name, header); err != nil {
		return nil, err
	}
	if err := s.markNewest(first); err != nil {
		return nil, err
	}
	file, err := s.disk.Open(name)
	if err != nil {
		return nil, err
	}
	return &segment{file: file, salt: salt, size: int64(len(header))}, nil
}

// markNewest leaves an empty file that says which segment is the newest. The loss of any
// other leaves a gap, but nothing else would tell that this one has ever been there.
func (s *Store) markNewest(first uint64) error {
	name := nameOf(first, markerSuffix)
	file, err := s.disk.Open(name)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	if err := s.disk.Sync(); err != nil {
		return err
	}
	if s.markerName != "" && s.markerName != name {
		_ = s.disk.Remove(s.markerName) // or else the next start does
	}
	s.markerName = name
	return nil
}

// commit writes and syncs a group. It gathers small records into few writes.
func (g *segment) commit(group []*request) error {
	g.committed = g.size
	g.gathered = g.gathered[:0]
	for _, r := range group {
		if err := g.add(r.frame); err != nil {
			return err
		}
	}
	if err := g.writeGathered(); err != nil {
		return err
	}
	return g.file.Sync()
}

func (g *segment) add(f frame) error {
	g.gathered = f.appendHead(g.gathered, g.salt)
	if len(f.payload) > maxGathered {
		if err := g.writeGathered(); err != nil {
			return err
		}
		return g.write(f.payload)
	}
	g.gathered = append(g.gathered, f.payload...)
	if len(g.gathered) > maxGathered {
		return g.writeGathered()
	}
	return nil
}

func (g *segment) seal(last uint64) error {
	return g.write(frame{index: last}.appendHead(g.gathered[:0], g.salt))
}

func (g *segment) writeGathered() error {
	if len(g.gathered) == 0 {
		return nil
	}
	err := g.write(g.gathered)
	g.gathered = g.gathered[:0]
	return err
}

func (g *segment) write(data []byte) error {
	n, err := g.file.WriteAt(data, g.size)
	g.size += int64(n)
	return err
}
