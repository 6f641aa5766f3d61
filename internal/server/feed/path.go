package feed

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// expand returns the files that an input's path means, and their size, which is -1 for a pipe.
func expand(path string) (paths []string, size int64, err error) {
	if path == Standard {
		return []string{path}, -1, nil
	}
	paths = []string{path}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(path, "*?[{") {
		paths, err = doublestar.FilepathGlob(path, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(), doublestar.WithNoHidden())
		if err != nil {
			return nil, 0, fmt.Errorf("%s: %w", path, err)
		}
		if len(paths) == 0 {
			return nil, 0, fmt.Errorf("no file matches %s", path)
		}
		paths = inNaturalOrder(paths)
	}
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case err != nil:
			return nil, 0, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		case info.IsDir():
			return nil, 0, fmt.Errorf("%s is a folder; name its files with a glob in quotes, like '%s/*.csv'",
				path, strings.TrimRight(path, "/"))
		case !info.Mode().IsRegular():
			size = -1
		case size >= 0:
			size += info.Size()
		}
	}
	return paths, size, nil
}

var number = regexp.MustCompile(`\d+`)

// inNaturalOrder sorts part-2 before part-10, and drops repeats.
func inNaturalOrder(paths []string) []string {
	keys := map[string]string{}
	for _, path := range paths {
		keys[path] = number.ReplaceAllStringFunc(path, func(digits string) string { return fmt.Sprintf("%024s", digits) }) + "\x00" + path
	}
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
	return slices.Compact(paths)
}

// partitionMark stands for a value of partition by in an output's path.
const partitionMark = "{partition}"

// maxNameBytes leaves room for more in a file name, which most systems limit to 255 bytes.
const maxNameBytes = 160

// escape makes a value safe as a file name or part of one. Different values stay different.
func escape(value string) string {
	var name strings.Builder
	for i, r := range value {
		inner := i > 0 && i < len(value)-1
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' && i > 0 || r == '.' && inner {
			name.WriteRune(r)
			continue
		}
		for _, c := range []byte(string(r)) {
			fmt.Fprintf(&name, "%%%02X", c)
		}
	}
	switch {
	case value == "":
		return "%"
	case name.Len() > maxNameBytes:
		sum := sha256.Sum256([]byte(value))
		return fmt.Sprintf("%s~%x", strings.ToValidUTF8(name.String()[:maxNameBytes-33], ""), sum[:16])
	}
	return name.String()
}
