package store

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"runtime/debug"
	"strings"
	"sync"
)

// formatVersion is that of the frames. The header keeps its layout in every version.
const formatVersion = "1"

// The kinds of file, which are also their extensions.
const (
	logKind        = "log"
	checkpointKind = "checkpoint"
	snapshotKind   = "snapshot"
)

const unfinishedSuffix = ".tmp"

const (
	saltSize  = 8
	sumSize   = 4
	frameSize = saltSize + 8 + 8 + 2*sumSize
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	order      = binary.LittleEndian
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// programVersion is the tag or commit of this module that the toolchain stamped on the binary.
var programVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/freshet-sql/freshet" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
})

// salt begins every frame of a file. It is random, so no payload can pass for a frame.
type salt [saltSize]byte

// newHeader returns the beginning of a file that a version of Freshet writes.
func newHeader(kind, version string) ([]byte, salt) {
	var s salt
	_, _ = rand.Read(s[:]) // it never fails
	header := append(fmt.Appendf(nil, "freshet %s %s %s\n", kind, formatVersion, version), s[:]...)
	return order.AppendUint32(header, checksum(header)), s
}

// frame is a payload with its index. Without a payload it is a seal.
type frame struct {
	index   uint64
	payload []byte
	sum     uint32
}

// appendHead adds all of the frame but its payload.
func (f frame) appendHead(to []byte, s salt) []byte {
	start := len(to)
	to = order.AppendUint64(append(to, s[:]...), f.index)
	to = order.AppendUint32(order.AppendUint64(to, uint64(len(f.payload))), f.sum)
	return order.AppendUint32(to, checksum(to[start:]))
}

// reader goes through the frames of a file.
type reader struct {
	data    []byte
	at      int
	salt    salt
	version string // of the Freshet that wrote it
}

func newReader(data []byte, kind string) (*reader, error) {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	sumAt := len(line) + 1 + saltSize
	if len(data) < sumAt+sumSize || checksum(data[:sumAt]) != order.Uint32(data[sumAt:]) {
		return nil, errors.New("its header is damaged")
	}
	words := strings.SplitN(string(line), " ", 4)
	if len(words) < 4 || words[1] != kind {
		return nil, fmt.Errorf("it is not a %s", kind)
	}
	if words[2] != formatVersion {
		return nil, fmt.Errorf("it has format %s, from Freshet %s, and this version reads only format %s",
			words[2], words[3], formatVersion)
	}
	return &reader{data: data, at: sumAt + sumSize, salt: salt(data[len(line)+1:]), version: words[3]}, nil
}

// next returns the next frame, unless the file ends or what follows is not whole.
func (r *reader) next() (f frame, ok bool) {
	rest := r.data[r.at:]
	if len(rest) < frameSize || salt(rest) != r.salt || checksum(rest[:frameSize-sumSize]) != order.Uint32(rest[frameSize-sumSize:]) {
		return f, false
	}
	length := order.Uint64(rest[saltSize+8:])
	if length > uint64(len(rest)-frameSize) {
		return f, false
	}
	f = frame{order.Uint64(rest[saltSize:]), rest[frameSize:][:length], order.Uint32(rest[saltSize+16:])}
	if checksum(f.payload) != f.sum {
		return f, false
	}
	r.at += frameSize + len(f.payload)
	return f, true
}

// sealFollows reports whether what could not be read had been synced, and so is no torn write.
func (r reader) sealFollows() bool {
	for r.at < len(r.data) {
		skip := bytes.Index(r.data[r.at+1:], r.salt[:])
		if skip < 0 {
			break
		}
		r.at += 1 + skip
		probe := r
		if f, ok := probe.next(); ok && len(f.payload) == 0 {
			return true
		}
	}
	return false
}

// wholeFile returns the pieces of a file of one frame.
func wholeFile(kind, version string, index uint64, payload []byte) [][]byte {
	header, s := newHeader(kind, version)
	return [][]byte{frame{index, payload, checksum(payload)}.appendHead(header, s), payload}
}

// readWhole returns the payload of what wholeFile made.
func readWhole(disk Disk, name, kind string, index uint64) ([]byte, error) {
	data, err := disk.Read(name)
	if err != nil {
		return nil, err
	}
	r, err := newReader(data, kind)
	if err != nil {
		return nil, err
	}
	f, ok := r.next()
	if !ok || f.index != index || r.at != len(data) {
		return nil, errors.New("it is damaged")
	}
	return f.payload, nil
}
