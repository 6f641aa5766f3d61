package lucene

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// The limits of a query.
const (
	maxBytes    = 16 << 10
	maxDepth    = 100
	maxDistance = 100 // after ~
)

const defaultEdits = 2

// parser holds the text that is yet to be read.
type parser struct{ rest string }

// Parse reads terms, "phrases", AND, OR, NOT, + and -, groups, the wildcards * and ?, ~distances and ^boosts.
func Parse(query string) (*Query, error) {
	if len(query) > maxBytes {
		return nil, fmt.Errorf("it is longer than %d KiB", maxBytes>>10)
	}
	p := parser{query}
	q, err := p.group(0)
	if err == nil && p.rest != "" {
		return nil, errors.New("a ) has no (")
	}
	return q, err
}

// accept takes one of the signs or words, after any space.
func (p *parser) accept(tokens ...string) bool {
	p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
	for _, token := range tokens {
		rest, ok := strings.CutPrefix(p.rest, token)
		if ok && (!unicode.IsLetter(rune(token[0])) || termEnd(rest) == 0) {
			p.rest = rest
			return true
		}
	}
	return false
}

func termEnd(text string) int {
	escaped := false
	for i, r := range text {
		if !escaped && (unicode.IsSpace(r) || strings.ContainsRune(`()"^~:[]{}`, r)) {
			return i
		}
		escaped = !escaped && r == '\\'
	}
	return len(text)
}

// group follows Lucene, where AND has no precedence but makes both its neighbours required.
func (p *parser) group(depth int) (*Query, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("it nests more than %d deep", maxDepth)
	}
	group := &Query{boost: 1}
	for {
		and := p.accept("AND", "&&")
		joined := and
		if !and {
			joined = p.accept("OR", "||")
		}
		if joined && len(group.clauses) == 0 {
			return nil, errors.New("AND and OR need a term before them")
		}
		if !joined && (p.rest == "" || p.rest[0] == ')') {
			return group, nil
		}
		occur := should
		if p.accept("NOT", "!", "-") {
			occur = mustNot
		} else if p.accept("+") || and {
			occur = must
		}
		if and {
			last := group.clauses[len(group.clauses)-1]
			last.occur = max(last.occur, must)
		}
		clause, err := p.clause(depth)
		if err != nil {
			return nil, err
		}
		clause.occur = occur
		group.clauses = append(group.clauses, clause)
	}
}

func (p *parser) clause(depth int) (q *Query, err error) {
	switch {
	case p.accept("("):
		q, err = p.group(depth + 1)
		if err == nil && !p.accept(")") {
			err = errors.New("a ( is not closed")
		}
	case p.accept(`"`):
		q, err = p.phrase()
	default:
		q, err = p.term()
	}
	if err != nil {
		return nil, err
	}
	q.boost = 1
	if p.accept("^") {
		q.boost = p.number(-1)
		if q.boost < 0 {
			return nil, errors.New("^ needs a number after it")
		}
	}
	return q, nil
}

func (p *parser) phrase() (*Query, error) {
	text, rest, closed := strings.Cut(p.rest, `"`)
	p.rest = rest
	if !closed {
		return nil, errors.New("a phrase is not closed")
	}
	slop, err := p.distance(0)
	return &Query{matches: phrase(split(text), slop)}, err
}

func (p *parser) term() (*Query, error) {
	end := termEnd(p.rest)
	if end == 0 {
		return nil, fmt.Errorf("expected a term at %.20q; fields and ranges are not supported", p.rest)
	}
	term := strings.ToLower(p.rest[:end])
	p.rest = p.rest[end:]
	edits, err := p.distance(defaultEdits)
	switch {
	case edits > 0:
		return &Query{matches: fuzzy(term, edits)}, err
	case strings.ContainsAny(term, "*?") && !strings.Contains(term, `\`):
		return &Query{matches: wildcard(term)}, err
	}
	return &Query{matches: phrase(split(term), 0)}, err
}

func (p *parser) distance(unstated float64) (int, error) {
	if !p.accept("~") {
		return 0, nil
	}
	n := p.number(unstated)
	if n > maxDistance || n != math.Trunc(n) {
		return 0, fmt.Errorf("~ takes a whole number up to %d", maxDistance)
	}
	return int(n), nil
}

func (p *parser) number(unstated float64) float64 {
	rest := strings.TrimLeft(p.rest, "0123456789.")
	n, err := strconv.ParseFloat(p.rest[:len(p.rest)-len(rest)], 64)
	if err != nil {
		return unstated
	}
	p.rest = rest
	return n
}
