package store

// segment is the file at the end of the log.
type segment struct {
	file      File
	salt      salt
	size      int64
	committed int64  // the size without the group that is being written
	gathered  []byte // scratch
}

func (s *Store) newSegment(first uint64) (*segment, error) {
	name := nameOf(first, logKind)
	header, salt := newHeader(logKind, s.options.Version)
	if err := publish(s.disk, name, header); err != nil {
		return nil, err
	}
	file, err := s.disk.Open(name)
	if err != nil {
		return nil, err
	}
	return &segment{file: file, salt: salt, size: int64(len(header))}, nil
}

func (g *segment) commit(group []*request) error {
	g.committed, g.gathered = g.size, g.gathered[:0]
	for i, r := range group {
		g.gathered = r.appendHead(g.gathered, g.salt)
		apart := r.payload
		if len(apart) <= maxGathered {
			g.gathered, apart = append(g.gathered, apart...), nil
		}
		if apart != nil || len(g.gathered) > maxGathered || i == len(group)-1 {
			if err := g.write(g.gathered, apart); err != nil {
				return err
			}
			g.gathered = g.gathered[:0]
		}
	}
	return g.file.Sync()
}

func (g *segment) seal(last uint64) error {
	return g.write(frame{index: last}.appendHead(g.gathered[:0], g.salt))
}

func (g *segment) write(pieces ...[]byte) error {
	for _, piece := range pieces {
		n, err := g.file.WriteAt(piece, g.size)
		if g.size += int64(n); err != nil {
			return err
		}
	}
	return nil
}
