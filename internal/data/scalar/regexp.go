package scalar

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func parseRegexp(pattern string) (*regexp.Regexp, error) { return parseRegexpIn("", pattern) }

// parseRegexpIn takes modes such as (?i), which its errors leave out.
func parseRegexpIn(modes, pattern string) (*regexp.Regexp, error) {
	if len(pattern) > maxPatternBytes {
		return nil, errLongPattern
	}
	re, err := regexp.Compile(modes + pattern)
	if err != nil {
		return nil, problem(sql.InvalidRegularExpression, "invalid regular expression (the syntax is RE2's): %s",
			strings.Replace(strings.TrimPrefix(err.Error(), "error parsing regexp: "), "`"+modes, "`", 1))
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
	re, err := parseRegexpIn(modes, pattern)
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
		for match := range firstOrAllMatches(re.Regexp, text, re.global) {
			groups, err := groupsOf(text, match)
			if err != nil {
				return placed(pos, err)
			}
			out.AppendText(string(groups))
		}
		return nil
	}
}

// packTexts makes an array, and stops as soon as that is too large.
func packTexts(texts iter.Seq[string]) (packedTexts, error) {
	var packed []byte
	for text := range texts {
		packed = column.PackElement(packed, column.StringValue(text))
		if len(packed) > maxValueBytes {
			return "", errTooLarge
		}
	}
	return packedTexts(packed), nil
}

// nth returns an item of a sequence, counted from 0.
func nth[T any](items iter.Seq[T], n int64) (item T, found bool) {
	for candidate := range items {
		if n == 0 {
			return candidate, true
		}
		n--
	}
	return item, false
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
	for match := range firstOrAllMatches(re, s, all) {
		if len(result)+groups*(match[1]-match[0]) > maxValueBytes {
			return "", errTooLarge
		}
		result = append(result, s[done:match[0]]...)
		result = re.ExpandString(result, template, s, match)
		done = match[1]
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
		packed = column.PackElement(packed, group)
		if len(packed) > maxValueBytes {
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
	match, found := nth(firstOrAllMatches(re, s[from:], n > 1), n-1)
	if !found {
		return nil, nil
	}
	return []int{from + match[0], from + match[1]}, nil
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

func countMatches(s string, re *regexp.Regexp, start int64) (count int32, _ error) {
	for range allMatches(re, s[runeOffset(s, start-1):]) {
		count++
	}
	return count, nil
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
