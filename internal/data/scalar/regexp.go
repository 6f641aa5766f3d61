package scalar

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func parseRegexp(pattern string) (*regexp.Regexp, error) {
	if len(pattern) > maxPatternBytes {
		return nil, errLongPattern
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, problem(sql.InvalidRegularExpression, "invalid regular expression (the syntax is RE2's): %s",
			strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return re, nil
}

// flagsEnd separates the flags from the pattern in the text of a flaggedRegexp.
const flagsEnd = "\x00"

func parseFlagged(text string) (flaggedRegexp, error) {
	flags, pattern, _ := strings.Cut(text, flagsEnd)
	modes := "(?s)"
	for _, flag := range flags {
		mode, ok := regexpModes[flag]
		if !ok {
			return flaggedRegexp{}, problem(sql.InvalidParameterValue, "there is no flag %q; the flags are g, i, c, m, n and s", flag)
		}
		modes += mode
	}
	re, err := parseRegexp(modes + pattern)
	return flaggedRegexp{re, strings.Contains(flags, "g")}, err
}

var regexpModes = map[rune]string{'g': "", 'i': "(?i)", 'c': "(?-i)", 'm': "(?m-s)", 'n': "(?m-s)", 's': "(?s-m)"}

// RegexpMatches returns a function that appends to out what regexp_match gives for the first
// match in a text, or with the flag g for each. It remembers the patterns that it has seen.
func RegexpMatches(pos sql.Pos) func(out *column.Vector, text, pattern, flags string) error {
	patterns := parsedCells[flaggedRegexp]{parse: parseFlagged, known: map[string]flaggedRegexp{}}
	return func(out *column.Vector, text, pattern, flags string) error {
		re, err := patterns.lookup(flags + flagsEnd + pattern)
		if err != nil {
			return placed(pos, err)
		}
		for _, match := range re.FindAllStringSubmatchIndex(text, mostMatches(re.global)) {
			groups, err := groupsOf(text, match)
			if err != nil {
				return placed(pos, err)
			}
			out.AppendText(string(groups))
		}
		return nil
	}
}

// mostMatches returns the limit that package regexp takes for all matches, or for the first.
func mostMatches(all bool) int {
	if all {
		return -1
	}
	return 1
}

// groupReplacer turns the given spellings of groups into those of regexp.Expand.
func groupReplacer(mark string, others ...string) *strings.Replacer {
	var pairs []string
	for _, digit := range "0123456789" {
		pairs = append(pairs, mark+string(digit), "${"+string(digit)+"}")
	}
	return strings.NewReplacer(append(pairs, others...)...)
}

var (
	backslashGroups = groupReplacer(`\`, `\\`, `\`, `\&`, "${0}", "$", "$$")
	dollarGroups    = groupReplacer("$", `\\`, `\`, `\$`, "$$")
)

func javaReplace(all bool) *overload {
	return try3(func(s string, re *regexp.Regexp, to string) (string, error) {
		return replaceMatches(s, re, dollarGroups.Replace(to), all)
	})
}

func replaceMatches(s string, re *regexp.Regexp, template string, all bool) (string, error) {
	var result []byte
	done, groups := 0, strings.Count(template, "$")
	for _, match := range re.FindAllStringSubmatchIndex(s, mostMatches(all)) {
		if len(result)+groups*(match[1]-match[0]) > maxValueBytes {
			return "", errTooLarge
		}
		result, done = re.ExpandString(append(result, s[done:match[0]]...), template, s, match), match[1]
	}
	return withinLimit(string(result) + s[done:])
}

func matchGroups(s string, re flaggedRegexp) (packedTexts, error) {
	match := re.FindStringSubmatchIndex(s)
	if match == nil {
		return "", errNull
	}
	return groupsOf(s, match)
}

// groupsOf lists the groups of a match, with null for one that took no part, or else the whole match.
func groupsOf(s string, match []int) (packedTexts, error) {
	if len(match) > 2 {
		match = match[2:]
	}
	var packed []byte
	for span := range slices.Chunk(match, 2) {
		group := column.Value{Type: column.String, Null: span[0] < 0, Text: s[max(span[0], 0):max(span[1], 0)]}
		if packed = column.PackElement(packed, group); len(packed) > maxValueBytes {
			return "", errTooLarge
		}
	}
	return packedTexts(packed), nil
}

// nthMatch returns the bytes of a match, counted from 1 and from a position, or nil.
func nthMatch(s string, re *regexp.Regexp, start, n int64) ([]int, error) {
	if start < 1 || n < 1 {
		return nil, unfit(sql.InvalidParameterValue, "positions and matches count from 1")
	}
	from := runeOffset(s, start-1)
	matches := re.FindAllStringIndex(s[from:], int(min(n, int64(len(s))+1)))
	if int64(len(matches)) < n {
		return nil, nil
	}
	return []int{from + matches[n-1][0], from + matches[n-1][1]}, nil
}

func textOfMatch(s string, re *regexp.Regexp, start, n int64) (string, error) {
	match, err := nthMatch(s, re, start, n)
	if match == nil {
		return "", cmp.Or(err, errNull)
	}
	return s[match[0]:match[1]], nil
}

func positionOfMatch(s string, re *regexp.Regexp, start, n int64) (int32, error) {
	match, err := nthMatch(s, re, start, n)
	if match == nil {
		return 0, err
	}
	return characters(s[:match[0]]) + 1, nil
}

func countMatches(s string, re *regexp.Regexp, start int64) int32 {
	return int32(len(re.FindAllStringIndex(s[runeOffset(s, start-1):], -1)))
}

func extract(s string, re *regexp.Regexp, group int64) (string, error) {
	match := re.FindStringSubmatchIndex(s)
	if group < 0 || group >= int64(len(match)/2) || match[2*group] < 0 {
		return "", errNull
	}
	return s[match[2*group]:match[2*group+1]], nil
}

func firstMatch(s string, re *regexp.Regexp) (string, error) {
	return extract(s, re, int64(min(re.NumSubexp(), 1)))
}
