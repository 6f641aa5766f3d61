package scalar

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/sql"
)

// parseLike uses a plain search where the pattern is a text with % at most at its ends.
func parseLike(pattern string, fold bool) (func(string) bool, error) {
	if len(pattern) > maxPatternBytes {
		return nil, errLongPattern
	}
	if core := strings.Trim(pattern, "%"); !fold && !strings.ContainsAny(core, `%_\`) {
		search := map[[2]bool]func(s, core string) bool{
			{false, false}: func(s, core string) bool { return s == core },
			{false, true}:  strings.HasPrefix, {true, false}: strings.HasSuffix, {true, true}: strings.Contains,
		}[[2]bool{strings.HasPrefix(pattern, "%"), strings.HasSuffix(pattern, "%")}]
		return func(s string) bool { return search(s, core) }, nil
	}
	source, escaped := []byte("(?s)^"), false
	if fold {
		source = []byte("(?is)^")
	}
	for _, r := range pattern {
		switch {
		case !escaped && r == '\\':
			escaped = true
		case !escaped && r == '%':
			source = append(source, ".*"...)
		case !escaped && r == '_':
			source = append(source, '.')
		default:
			source, escaped = append(source, regexp.QuoteMeta(string(r))...), false
		}
	}
	if escaped {
		return nil, problem(sql.InvalidParameterValue, "a pattern of like must not end with its escape character")
	}
	re, err := parseRegexp(string(source) + "$")
	return re.MatchString, err
}

// likeEscape rewrites a pattern so that its escape character is the backslash.
func likeEscape(pattern, escape string) (string, error) {
	switch {
	case characters(escape) > 1:
		return "", problem(sql.InvalidParameterValue, "the escape of like must be one character")
	case escape == `\`:
		return pattern, nil
	case escape == "":
		return strings.ReplaceAll(pattern, `\`, `\\`), nil
	}
	return strings.NewReplacer(escape+escape, `\`+escape, escape+`\`, `\\`, escape, `\`, `\`, `\\`).Replace(pattern), nil
}

var similarSymbols = map[rune]string{'%': ".*", '_': ".", '(': "(?:", '.': `\.`, '^': `\^`, '$': `\$`}

// similarToRegexp rewrites a pattern of similar to, which has like's wildcards and a regular expression's operators.
func similarToRegexp(pattern, escape string) (string, error) {
	if characters(escape) > 1 {
		return "", problem(sql.InvalidParameterValue, "the escape of similar to must be one character")
	}
	source, escaped, inBrackets := []byte("(?s)^(?:"), false, false
	for _, r := range pattern {
		part := string(r)
		switch {
		case escaped && r < utf8.RuneSelf, r == '\\' && part != escape:
			part = `\` + part
		case escaped:
		case part == escape:
			escaped = true
			continue
		case r == '[' || r == ']':
			inBrackets = r == '['
		case !inBrackets:
			part = cmp.Or(similarSymbols[r], part)
		}
		source, escaped = append(source, part...), false
	}
	return string(source) + ")$", nil
}
