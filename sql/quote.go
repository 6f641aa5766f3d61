package sql

import (
	"maps"
	"slices"
	"strings"
)

// ReservedWords lists the words that cannot be a name without quotes, in order.
func ReservedWords() []string { return slices.Sorted(maps.Keys(reservedWords)) }

// IsReserved reports whether a word is one of the ReservedWords, in any letter case.
func IsReserved(word string) bool { return reservedWords[Fold(word)] }

// QuoteName puts any name in double quotes.
func QuoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Backquote puts any name in backquotes, which make a name in both dialects.
func Backquote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// QuoteText writes any text as a string literal.
func QuoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
