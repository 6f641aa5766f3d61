package format

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var number = regexp.MustCompile(`\d+`)

// InNaturalOrder sorts part-2 before part-10, and drops repeats.
func InNaturalOrder(paths []string) []string {
	keys := map[string]string{}
	for _, path := range paths {
		keys[path] = number.ReplaceAllStringFunc(path, func(digits string) string { return fmt.Sprintf("%024s", digits) }) + "\x00" + path
	}
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
	return slices.Compact(paths)
}

// maxNameBytes leaves room for more in a file name, which most systems limit to 255 bytes.
const maxNameBytes = 160

// EscapeName makes a value safe as a file name or part of one. Different values stay different.
func EscapeName(value string) string {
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

// NullName stands for null in the name of a folder, as Hive and the programs after it have it.
const NullName = "__HIVE_DEFAULT_PARTITION__"
