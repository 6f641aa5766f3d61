// Package lucene scores one text against a query in Lucene's classic syntax.
//
// There is no index and there are no statistics: a text is its lower-case runs of
// letters and digits, and a match scores the sum of the boosts of the terms and
// phrases that it has.
package lucene

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Query is a parsed query. It is safe for concurrent use.
type Query struct {
	boost   float64
	occur   occurrence
	clauses []*Query                  // of a group
	matches func(words []string) bool // of a term or phrase
}

type occurrence uint8

const (
	should occurrence = iota
	must
	mustNot
)

// Score returns 0 if the text does not match.
func (q *Query) Score(text string) float64 {
	score, _ := q.score(split(text))
	return score
}

func (q *Query) score(words []string) (sum float64, matched bool) {
	if q.matches != nil {
		return q.boost, q.matches(words)
	}
	for _, clause := range q.clauses {
		score, found := clause.score(words)
		if clause.occur == must && !found || clause.occur == mustNot && found {
			return 0, false
		}
		if found {
			sum += score
			matched = true
		}
	}
	return sum * q.boost, matched
}

func split(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func anyWord(test func(string) bool) func([]string) bool {
	return func(words []string) bool { return slices.ContainsFunc(words, test) }
}

// phrase matches its terms in order, with at most slop other words among them.
func phrase(terms []string, slop int) func([]string) bool {
	return func(words []string) bool {
		for start, word := range words {
			if len(terms) == 0 || word != terms[0] {
				continue
			}
			found := 0
			for _, word := range words[start:min(start+len(terms)+slop, len(words))] {
				if word == terms[found] {
					found++
					if found == len(terms) {
						return true
					}
				}
			}
		}
		return false
	}
}

func fuzzy(term string, edits int) func([]string) bool {
	length := utf8.RuneCountInString(term)
	return anyWord(func(word string) bool {
		longer := utf8.RuneCountInString(word) - length
		return max(longer, -longer) <= edits && levenshtein.ComputeDistance(word, term) <= edits
	})
}

func wildcard(term string) func([]string) bool {
	source := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(term, "")))
	return anyWord(regexp.MustCompile("^" + source + "$").MatchString)
}
