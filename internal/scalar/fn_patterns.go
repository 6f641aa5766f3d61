package scalar

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/scalar/lucene"
	"github.com/freshet-sql/freshet/sql"
)

// maxPatternBytes bounds a regular expression or a pattern of like.
const maxPatternBytes = 64 << 10

// The ways in which a text is prepared for matching.
type (
	likePattern   func(string) bool
	foldedLike    func(string) bool
	foldedRegexp  struct{ *regexp.Regexp }
	wholeRegexp   struct{ *regexp.Regexp }
	flaggedRegexp struct {
		*regexp.Regexp
		global bool
	}
)

func parseRegexp(pattern string) (*regexp.Regexp, error) {
	if len(pattern) > maxPatternBytes {
		return nil, problem(sql.ProgramLimitExceeded, "a pattern may have at most %d KiB", maxPatternBytes>>10)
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
		mode, ok := map[rune]string{'g': "", 'i': "(?i)", 'c': "(?-i)", 'm': "(?m-s)", 'n': "(?m-s)", 's': "(?s-m)"}[flag]
		if !ok {
			return flaggedRegexp{}, problem(sql.InvalidParameterValue, "there is no flag %q; the flags are g, i, c, m, n and s", flag)
		}
		modes += mode
	}
	re, err := parseRegexp(modes + pattern)
	return flaggedRegexp{re, strings.Contains(flags, "g")}, err
}

// withFlags lets f, whose second argument is a flaggedRegexp, take flags as one more argument.
func withFlags(f *function) *function {
	count := len(f.overloads[0].params)
	return f.rewritten(count, count+1, func(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
		args = append(slices.Clone(args), Constant(column.StringValue("")))
		flags, err := b.builtin(pos, "append", args[count], Constant(column.StringValue(flagsEnd)))
		if err == nil {
			args[1], err = b.builtin(args[1].Pos, "append", flags, args[1])
		}
		if err != nil {
			return nil, mismatch(pos, f.Name, args[:len(args)-1]).WithHint("write %s", f.Signature)
		}
		return b.resolve(pos, f, args[:count])
	})
}

// parseLike uses a plain search where the pattern is a text with % at most at its ends.
func parseLike(pattern string, fold bool) (func(string) bool, error) {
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

// matcher defines an operator and its negation. On null both are false in a stream.
func matcher[P any](name string, matches func(string, P) bool) []*function {
	overloads := func(wanted bool) []*overload {
		test := func(s string, p P) bool { return matches(s, p) == wanted }
		return []*overload{fn2(test).orElse(false).only(Streaming), fn2(test).only(SQL)}
	}
	return []*function{operator(name, overloads(true)...), operator("!"+name, overloads(false)...)}
}

func addPatternCodecs() {
	addParsed(parseRegexp)
	addParsed(parseFlagged)
	addParsed(func(s string) (likePattern, error) { return parseLike(s, false) })
	addParsed(func(s string) (foldedLike, error) { return parseLike(s, true) })
	addParsed(func(s string) (foldedRegexp, error) {
		re, err := parseRegexp("(?i)" + s)
		return foldedRegexp{re}, err
	})
	addParsed(func(s string) (wholeRegexp, error) {
		re, err := parseRegexp(s)
		if err == nil {
			re, err = parseRegexp("^(?:" + s + ")$")
		}
		return wholeRegexp{re}, err
	})
	addParsed(func(s string) (*lucene.Query, error) {
		query, err := lucene.Parse(s)
		if err != nil {
			return nil, problem(sql.SyntaxError, "invalid Lucene query: %v", err)
		}
		return query, nil
	})
}

func patternFunctions() []*function {
	matches := func(s string, re *regexp.Regexp) bool { return re.MatchString(s) }
	tilde := matcher("~", matches)
	tilde[0].overloads = append(tilde[0].overloads, fn1(bitNot[int32]).named("~", ""), fn1(bitNot[int64]).named("~", ""))
	return slices.Concat(tilde,
		matcher("~*", func(s string, re foldedRegexp) bool { return re.MatchString(s) }),
		matcher("~~", func(s string, like likePattern) bool { return like(s) }),
		matcher("~~*", func(s string, like foldedLike) bool { return like(s) }),
		[]*function{
			operator("like_escape", try2(likeEscape)),
			operator("similar_to_escape", try2(similarToRegexp)).defaults(column.StringValue(`\`)),
			def("regex_match(s, pattern)", "Whether the pattern matches anywhere in s; also s ~ pattern.",
				"regex_match('error 503', '50[0-9]')", "t", fn2(matches)),
			withFlags(def("regexp_like(s, pattern [, flags])",
				"Like regex_match. The flag i ignores letter case, and m makes ^ and $ match at lines.",
				"regexp_like('Error', '^e', 'i')", "t",
				fn2(func(s string, re flaggedRegexp) bool { return re.MatchString(s) }))),
			withFlags(def("regexp_match(s, pattern [, flags])", "The groups of the first match, or the whole of it; null if there is none.",
				"regexp_match('k=12', '(.)=([0-9]+)')", "{k,12}", try2(matchGroups))),
			withFlags(def(`regexp_replace(s, pattern, replacement [, flags])`,
				`s with the first match replaced, or all with the flag g. \1 stands for a group and \& for the match.`,
				`regexp_replace('a1b22', '[0-9]+', '#', 'g')`, "a#b#", try3(func(s string, re flaggedRegexp, to string) (string, error) {
					return replaceMatches(s, re.Regexp, backslashGroups.Replace(to), re.global)
				}))),
			def("regexp_extract(s, pattern [, group])", "The first match, or a group of it; null if there is none.",
				"regexp_extract('id=42;', '=([0-9]+)', 1)", "42", try3(extract)).
				also("regexp_substr").defaults(column.LongValue(0)),
			def("regexp_extract_all(s, pattern)", "All matches.", "regexp_extract_all('a1b22', '[0-9]+')", "{1,22}",
				fn2(func(s string, re *regexp.Regexp) []string { return re.FindAllString(s, -1) })),
			def("regexp_count(s, pattern)", "The number of matches.", "regexp_count('a1b22', '[0-9]+')", "2",
				fn2(func(s string, re *regexp.Regexp) int32 { return int32(len(re.FindAllStringIndex(s, -1))) })),
			def("regexp_instr(s, pattern)", "The position of the first match, or 0.", "regexp_instr('ab12', '[0-9]')", "3",
				fn2(func(s string, re *regexp.Regexp) int32 {
					if match := re.FindStringIndex(s); match != nil {
						return characters(s[:match[0]]) + 1
					}
					return 0
				})),
			withFlags(def("regexp_split_to_array(s, pattern [, flags])", "The pieces between matches.",
				"regexp_split_to_array('a  b', ' +')", "{a,b}",
				fn2(func(s string, re flaggedRegexp) []string { return re.Split(s, -1) }))),
			def("regexp_quote(s)", "The pattern that matches s literally.", "regexp_quote('1.5')", `1\.5`, fn1(regexp.QuoteMeta)),
			def("score_lucene_query(s, query)",
				"The sum of the boosts of the query's terms and phrases in s, or 0 if the query does not match.",
				"score_lucene_query('Acme profit warning', 'acme^3 AND prof*')", "4",
				fn2(func(s string, query *lucene.Query) float64 { return query.Score(s) })),
		}, siddhiPatternFunctions())
}

func siddhiPatternFunctions() []*function {
	return []*function{
		def("regex:find(pattern, s [, start])", "Whether the pattern matches anywhere in s, from an index counted from 0.",
			"regex:find('[0-9]', 'a1')", "t",
			fn3(func(re *regexp.Regexp, s string,
				start int64) bool {
				return re.MatchString(s[runeOffset(s, start):])
			})).defaults(column.LongValue(0)),
		def("regex:matches(pattern, s)", "Whether the pattern matches all of s.", "regex:matches('[0-9]', 'a1')", "f",
			fn2(func(re wholeRegexp, s string) bool { return re.MatchString(s) })),
		def("regex:lookingAt(pattern, s)", "Whether the pattern matches at the start of s.", "regex:lookingAt('[a-z]', 'a1')", "t",
			fn2(func(re *regexp.Regexp, s string) bool {
				match := re.FindStringIndex(s)
				return match != nil && match[0] == 0
			})),
		def("regex:group(pattern, s, group)", "A group of the first match.", "regex:group('([0-9]+)', 'a12', 1)", "12",
			try3(func(re *regexp.Regexp, s string, group int64) (string, error) { return extract(s, re, group) })),
		operator("str:regexp", fn2(func(s string, re wholeRegexp) bool { return re.MatchString(s) })),
		def("str:replaceAll(s, pattern, replacement)", "s with all matches replaced. $1 stands for a group.",
			"str:replaceAll('a1b2', '[0-9]', '#')", "a#b#", javaReplace(true)),
		def("str:replaceFirst(s, pattern, replacement)", "s with the first match replaced.",
			"str:replaceFirst('a1b2', '[0-9]', '#')", "a#b2", javaReplace(false)),
		def("str:split(s, pattern, index)", "A piece between matches, counted from 0.", "str:split('a,b', ',', 1)", "b",
			try3(func(s string, re *regexp.Regexp, i int64) (string, error) {
				if pieces := re.Split(s, -1); i >= 0 && i < int64(len(pieces)) {
					return pieces[i], nil
				}
				return "", errNull
			})),
	}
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
	for _, match := range re.FindAllStringSubmatchIndex(s, 1-2*int(column.BoolWord(all))) {
		if len(result)+groups*(match[1]-match[0]) > maxValueBytes {
			return "", errTooLarge
		}
		result, done = re.ExpandString(append(result, s[done:match[0]]...), template, s, match), match[1]
	}
	return withinLimit(string(result) + s[done:])
}

func matchGroups(s string, re flaggedRegexp) ([]string, error) {
	groups := re.FindStringSubmatch(s)
	if groups == nil {
		return nil, errNull
	}
	if len(groups[0])*len(groups) > maxValueBytes {
		return nil, errTooLarge
	}
	return groups[min(re.NumSubexp(), 1):], nil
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
