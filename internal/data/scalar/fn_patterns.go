package scalar

import (
	"regexp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar/lucene"
	"github.com/freshet-sql/freshet/sql"
)

// maxPatternBytes bounds a regular expression or a pattern of like.
const maxPatternBytes = 64 << 10

// The ways in which a text is prepared for matching.
type (
	likePattern  func(string) bool
	foldedLike   func(string) bool
	foldedRegexp struct{ *regexp.Regexp }
	// In SQL a dot matches a line break too.
	sqlRegexp       struct{ *regexp.Regexp }
	foldedSQLRegexp struct{ *regexp.Regexp }
	wholeRegexp     struct{ *regexp.Regexp }
	flaggedRegexp   struct {
		*regexp.Regexp
		global bool
	}
)

var errLongPattern = problem(sql.ProgramLimitExceeded, "a pattern may have at most %d KiB", maxPatternBytes>>10)

// withFlags lets f, whose second argument is a flaggedRegexp, take flags as one more argument.
func withFlags(f *function) *function {
	count := len(f.overloads[0].params)
	return f.rewritten(count, count+1, func(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
		// The flags, or none, are put before the pattern, so that both are parsed and cached as one text.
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

func (p likePattern) MatchString(s string) bool { return p(s) }
func (p foldedLike) MatchString(s string) bool  { return p(s) }

type textPattern interface{ MatchString(string) bool }

// matcher defines an operator and its negation, whose pattern has a type for each dialect. On null both are false in a stream.
func matcher[InStream, InSQL textPattern](name string) []*function {
	overloads := func(wanted bool) []*overload {
		return []*overload{
			fn2(func(s string, p InStream) bool { return p.MatchString(s) == wanted }).orElse(false).only(Streaming),
			fn2(func(s string, p InSQL) bool { return p.MatchString(s) == wanted }).only(SQL),
		}
	}
	return []*function{operator(name, overloads(true)...), operator("!"+name, overloads(false)...)}
}

// searching2 makes the overload for each dialect of a function of a text and a regular expression.
func searching2[R any](f func(string, *regexp.Regexp) (R, error)) []*overload {
	inSQL := func(s string, re sqlRegexp) (R, error) { return f(s, re.Regexp) }
	return []*overload{try2(f).only(Streaming), try2(inSQL).only(SQL)}
}

func searching3[R any](f func(string, *regexp.Regexp, int64) (R, error)) []*overload {
	inSQL := func(s string, re sqlRegexp, n int64) (R, error) { return f(s, re.Regexp, n) }
	return []*overload{try3(f).only(Streaming), try3(inSQL).only(SQL)}
}

func searching4[R any](f func(string, *regexp.Regexp, int64, int64) (R, error)) []*overload {
	inSQL := func(s string, re sqlRegexp, start, n int64) (R, error) { return f(s, re.Regexp, start, n) }
	return []*overload{try4(f).only(Streaming), try4(inSQL).only(SQL)}
}

func addPatternCodecs() {
	addParsed(parseRegexp)
	addParsed(parseFlagged)
	addParsed(func(s string) (likePattern, error) { return parseLike(s, false) })
	addParsed(func(s string) (foldedLike, error) { return parseLike(s, true) })
	addParsed(func(s string) (foldedRegexp, error) {
		re, err := parseRegexpIn("(?i)", s)
		return foldedRegexp{re}, err
	})
	addParsed(func(s string) (sqlRegexp, error) {
		re, err := parseRegexpIn("(?s)", s)
		return sqlRegexp{re}, err
	})
	addParsed(func(s string) (foldedSQLRegexp, error) {
		re, err := parseRegexpIn("(?is)", s)
		return foldedSQLRegexp{re}, err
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
	matches := func(s string, re *regexp.Regexp) (bool, error) { return re.MatchString(s), nil }
	first := column.LongValue(1)
	tilde := matcher[*regexp.Regexp, sqlRegexp]("~")
	tilde[0].overloads = append(tilde[0].overloads, fn1(bitNot[int32]), fn1(bitNot[int64]))
	return slices.Concat(tilde,
		matcher[foldedRegexp, foldedSQLRegexp]("~*"),
		matcher[likePattern, likePattern]("~~"),
		matcher[foldedLike, foldedLike]("~~*"),
		[]*function{
			operator("like_escape", try2(likeEscape)),
			operator("similar_to_escape", try2(similarToRegexp)).defaults(column.StringValue(`\`)),
			def("regex_match(s, pattern)", "Whether the pattern matches anywhere in s; also s ~ pattern.",
				"regex_match('error 503', '50[0-9]')", "t", searching2(matches)...),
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
				"regexp_extract('id=42;', '=([0-9]+)', 1)", "42", searching3(extract)...).defaults(column.LongValue(0)),
			def("regexp_substr(s, pattern [, start [, n]])", "The first or the nth match from a position; null if there is none.",
				"regexp_substr('a1b22', '[0-9]+', 1, 2)", "22", searching4(textOfMatch)...).defaults(first, first),
			def("regexp_extract_all(s, pattern)", "All matches.", "regexp_extract_all('a1b22', '[0-9]+')", "{1,22}",
				searching2(func(s string, re *regexp.Regexp) (packedTexts, error) { return packTexts(matchedTexts(re, s)) })...),
			def("regexp_count(s, pattern [, start])", "The number of matches from a position.",
				"regexp_count('a1b22', '[0-9]+')", "2", searching3(countMatches)...).defaults(first),
			def("regexp_instr(s, pattern [, start [, n]])", "The position of the first or the nth match from a position, or 0.",
				"regexp_instr('ab12', '[0-9]')", "3", searching4(positionOfMatch)...).defaults(first, first),
			withFlags(def("regexp_split_to_array(s, pattern [, flags])", "The pieces between matches.",
				"regexp_split_to_array('a  b', ' +')", "{a,b}",
				try2(func(s string, re flaggedRegexp) (packedTexts, error) { return packTexts(piecesBetween(re.Regexp, s)) }))),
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
			fn3(func(re *regexp.Regexp, s string, start int64) bool {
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
				if piece, found := nth(piecesBetween(re, s), i); found {
					return piece, nil
				}
				return "", errNull
			})),
	}
}
