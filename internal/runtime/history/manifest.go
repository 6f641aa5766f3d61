package history

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
)

// A manifest lists the files that a checkpoint names, so that they can be kept and copied without loading
// it. It has a name on each line, and then the CRC-32 of those lines. A checkpoint without files has none.

// ManifestName is that of a checkpoint's manifest.
func ManifestName(checkpoint uint64) string { return fmt.Sprintf("%020d.files", checkpoint) }

// Named is the files that an engine's state names. They stay for as long as it is referred to.
type Named struct {
	files []*chunks.File
	// isPartial says that a definition is set aside, whose state may name any other file.
	isPartial bool
}

// NamedBy looks at an engine between entries.
func NamedBy(e *engine.Engine) Named {
	named := Named{isPartial: len(e.SetAside()) > 0}
	for _, r := range e.Retaining() {
		named.files = append(named.files, r.Stream.Files()...)
	}
	return named
}

// WriteManifest comes before the checkpoint itself is written.
func (k *Keeper) WriteManifest(checkpoint uint64, named Named) error {
	var lines strings.Builder
	for _, file := range named.files {
		lines.WriteString(file.Name + "\n")
	}
	if named.isPartial {
		found, err := k.list()
		if err != nil {
			return err
		}
		for _, file := range found.files {
			lines.WriteString(file.name + "\n")
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	return k.folder.Publish(ManifestName(checkpoint), []byte(lines.String()+sumLine(lines.String())))
}

func sumLine(lines string) string { return fmt.Sprintf("%08x\n", crc32.ChecksumIEEE([]byte(lines))) }

// ReadManifest returns the names of the files that a checkpoint needs.
func ReadManifest(folder Folder, checkpoint uint64) ([]string, error) {
	data, err := folder.Read(ManifestName(checkpoint))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	lines := string(data[:max(0, len(data)-len(sumLine("")))])
	if string(data) != lines+sumLine(lines) {
		return nil, fmt.Errorf("%s is damaged", folder.Path(ManifestName(checkpoint)))
	}
	return strings.Fields(lines), nil
}
