package store_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/runtime/store"
	"github.com/freshet-sql/freshet/internal/runtime/versions"
)

// withFormat returns a file with another number in its header, and the checksum to go with it.
func withFormat(data []byte, format versions.Format) []byte {
	const saltSize, sumSize = 8, 4
	sumAt := bytes.IndexByte(data, '\n') + 1 + saltSize
	header := bytes.Replace(data[:sumAt], fmt.Appendf(nil, " %d ", versions.Current), fmt.Appendf(nil, " %d ", format), 1)
	header = binary.LittleEndian.AppendUint32(header, crc32.Checksum(header, crc32.MakeTable(crc32.Castagnoli)))
	return append(header, data[sumAt+sumSize:]...)
}

func TestANewerFileIsRefusedThoughOlderOnesWouldDo(t *testing.T) {
	healthy, _ := filled(t, store.Options{KeepBytes: 1 << 20})
	for _, suffix := range []string{".checkpoint", ".log"} {
		disk := healthy.clone()
		newest := slices.Max(namesOf(disk, suffix))
		disk.files[newest].data = withFormat(disk.files[newest].data, versions.Current+1)
		_, err := start(t, disk, store.Options{}, nil)
		if !versions.IsNewer(err) || !strings.Contains(err.Error(), newest) || strings.Contains(err.Error(), "damaged") {
			t.Errorf("a newer %s gave %v", newest, err)
		}
	}
}

func TestANewerSnapshotIsRefusedThoughTheOldOneWouldDo(t *testing.T) {
	dir := t.TempDir()
	check(t, store.Snapshots{}.Write(dir, "q", []byte("first")))
	check(t, store.Snapshots{}.Write(dir, "q", []byte("second")))
	path := filepath.Join(dir, "q.snapshot")
	data, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, withFormat(data, versions.Current+1), 0o600))
	if state, _, err := (store.Snapshots{}).Read(dir, "q"); !versions.IsNewer(err) {
		t.Errorf("got %q, %v", state, err)
	}
}

// recorder is a replica that keeps what it is given.
type recorder struct{ given []string }

func (r *recorder) Restore(_ uint64, state []byte) error {
	r.given = []string{string(state)}
	return nil
}

func (r *recorder) Apply(_ uint64, record []byte) error {
	r.given = append(r.given, string(record))
	return nil
}

func (*recorder) CaughtUp() {}

func (*recorder) Preview(uint64, []byte) {}

// FuzzFiles changes the newest checkpoint and the last file of the log. A load may be refused, and may
// lose the end of the log as a torn write, but it never panics or gives bytes that were not stored.
func FuzzFiles(f *testing.F) {
	healthy, _ := filled(f, store.Options{})
	checkpoint := slices.Max(namesOf(healthy, ".checkpoint"))
	segment := slices.Max(namesOf(healthy, ".log"))
	f.Add(healthy.files[checkpoint].data, healthy.files[segment].data)
	f.Add(withFormat(healthy.files[checkpoint].data, versions.Format1), healthy.files[segment].data[:100])
	f.Add([]byte{}, []byte("freshet log 2 v\n"))
	f.Fuzz(func(t *testing.T, checkpointData, segmentData []byte) {
		disk := healthy.clone()
		disk.files[checkpoint].data = checkpointData
		disk.files[segment].data = segmentData
		var replica recorder
		_ = store.New(disk, store.Options{}).Load(t.Context(), &replica) // what it gave before an error counts too
		for _, payload := range replica.given {
			if payload != "" && !isFramed(disk, payload) {
				t.Errorf("%q was never stored", payload)
			}
		}
	})
}

// isFramed reports whether a file has a payload behind its own checksum.
func isFramed(disk *simDisk, payload string) bool {
	const headSumSize = 4
	sum := binary.LittleEndian.AppendUint32(nil, crc32.Checksum([]byte(payload), crc32.MakeTable(crc32.Castagnoli)))
	for _, file := range disk.files {
		for at := range file.data {
			rest, found := bytes.CutPrefix(file.data[at:], sum)
			if found && len(rest) > headSumSize && bytes.HasPrefix(rest[headSumSize:], []byte(payload)) {
				return true
			}
		}
	}
	return false
}
