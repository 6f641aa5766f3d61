package sql

import (
	"slices"
	"strings"
)

// cursor reads the tokens of one statement.
type cursor struct {
	src    *Source
	tokens []token
	index  int
}

// peek returns the token n places ahead, or the last one.
func (c *cursor) peek(n int) token { return c.tokens[min(c.index+n, len(c.tokens)-1)] }

func (c *cursor) kind() tokenKind       { return c.tokens[c.index].kind }
func (c *cursor) pos() Pos              { return c.posOf(c.tokens[c.index]) }
func (c *cursor) text() string          { return c.textOf(c.tokens[c.index]) }
func (c *cursor) posOf(t token) Pos     { return Pos{c.src, int(t.start)} }
func (c *cursor) textOf(t token) string { return c.src.Text[t.start:t.end] }

// advance returns the current token and moves past it.
func (c *cursor) advance() token {
	t := c.tokens[c.index]
	if t.kind != endToken {
		c.index++
	}
	return t
}

// spells reports whether t is this symbol, or this word in any letter case and without quotes.
func (c *cursor) spells(t token, word string) bool {
	return t.kind <= symbolToken && int(t.end-t.start) == len(word) && strings.EqualFold(c.textOf(t), word)
}

func (c *cursor) spellsAny(t token, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return c.spells(t, word) })
}

// keyword returns the current word or symbol in lower case, and "" for any other token.
func (c *cursor) keyword() string {
	if c.kind() > symbolToken {
		return ""
	}
	return Fold(c.text())
}

// at reports whether these words or symbols come next, in this order.
func (c *cursor) at(words ...string) bool {
	for i, word := range words {
		if !c.spells(c.peek(i), word) {
			return false
		}
	}
	return true
}

// atAny reports whether one of these comes next.
func (c *cursor) atAny(words ...string) bool { return c.spellsAny(c.tokens[c.index], words...) }

// then reports whether one of these follows the current token.
func (c *cursor) then(words ...string) bool { return c.spellsAny(c.peek(1), words...) }

// accept moves past these words if they come next.
func (c *cursor) accept(words ...string) bool {
	found := c.at(words...)
	if found {
		c.index += len(words)
	}
	return found
}

// acceptAny moves past one of these if it comes next.
func (c *cursor) acceptAny(words ...string) bool {
	found := c.atAny(words...)
	if found {
		c.index++
	}
	return found
}

// findOuter returns how far ahead the first of these words lies outside brackets, or -1.
// A word after a dot or after as is a name, and does not count.
func (c *cursor) findOuter(words ...string) int {
	for i := c.index + 1; i < len(c.tokens); i++ {
		if c.spellsAny(c.tokens[i], words...) && !c.spellsAny(c.tokens[i-1], ".", "as") {
			return i - c.index
		}
		i = max(i, int(c.tokens[i].closer))
	}
	return -1
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
