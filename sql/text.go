package sql

import (
	"iter"
	"slices"
	"strings"
)

// tokensOf yields each token of text, with its spelling.
func tokensOf(text string) iter.Seq2[token, string] {
	return func(yield func(token, string) bool) {
		l := lexer{text: text}
		for t := l.next(); t.kind != endToken && yield(t, text[t.start:t.end]); {
			t = l.next()
		}
	}
}

// Canonical returns the tokens of a statement without comments, spacing or the letter case of names.
func Canonical(s Statement) string {
	var words []string
	for t, text := range tokensOf(s.Text()) {
		if t.kind == wordToken || t.kind == backquotedToken || t.kind == numberToken {
			text = Fold(text)
		}
		words = append(words, text)
	}
	return strings.Join(words, " ")
}

// Mentions returns every identifier of a statement once, folded and sorted.
// Keywords are among them, since none is reserved, and so is text in double quotes.
func Mentions(s Statement) []string {
	var names []string
	for t, text := range tokensOf(s.Text()) {
		switch t.kind {
		case wordToken:
			names = append(names, Fold(text))
		case backquotedToken, quotedToken:
			names = append(names, Fold(unquote(text)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
