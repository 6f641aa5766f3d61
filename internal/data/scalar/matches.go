package scalar

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// listedGroups is how many groups of matches are listed at once. It is a variable so that tests can lower it.
var listedGroups = 1 << 16

// allMatches yields what re.FindAllStringSubmatchIndex lists, in bounded memory.
// A text of 16 MiB can have as many matches, whose list would take gigabytes.
func allMatches(re *regexp.Regexp, s string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		limit := max(listedGroups/(re.NumSubexp()+1), 2)
		listed := re.FindAllStringSubmatchIndex(s, limit)
		for _, match := range listed {
			if !yield(match) {
				return
			}
		}
		if len(listed) < limit {
			return
		}
		if search, err := afterOneCharacter(re); err == nil {
			matchesAfter(search, s, listed[limit-1][1], yield)
		} else { // re nests as deep as a pattern can
			slices.Values(re.FindAllStringSubmatchIndex(s, -1)[limit:])(yield)
		}
	}
}

// matchesAfter yields the matches that follow one which ended at an offset above 0.
// Package regexp cannot start in the middle of a text, and in a slice of it ^ and \b
// would mean something else. So each search starts one character early, and skips that.
func matchesAfter(search *regexp.Regexp, s string, previousEnd int, yield func([]int) bool) {
	for from := previousEnd; from <= len(s); {
		_, width := utf8.DecodeLastRuneInString(s[:from])
		start := from - width
		match := search.FindStringSubmatchIndex(s[start:])
		if match == nil {
			return
		}
		match = match[2:] // the first group is the whole pattern
		for i, offset := range match {
			if offset >= 0 {
				match[i] = start + offset
			}
		}
		end := match[1]
		if end > from {
			from = end
		} else {
			_, width = utf8.DecodeRuneInString(s[from:])
			from += max(width, 1)
		}
		touchesPrevious := end == previousEnd // then it is empty, and does not count
		previousEnd = end
		if !touchesPrevious && !yield(match) {
			return
		}
	}
}

func afterOneCharacter(re *regexp.Regexp) (*regexp.Regexp, error) {
	parsed, err := syntax.Parse(re.String(), syntax.Perl)
	if err != nil {
		return nil, err
	}
	// Printing the parsed pattern closes a \Q that the user left open.
	return regexp.Compile("(?s:.)(" + parsed.String() + ")")
}

// firstOrAllMatches yields all matches, or only the first.
func firstOrAllMatches(re *regexp.Regexp, s string, all bool) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if all {
			allMatches(re, s)(yield)
		} else if match := re.FindStringSubmatchIndex(s); match != nil {
			yield(match)
		}
	}
}

// matchedTexts yields what re.FindAllString lists.
func matchedTexts(re *regexp.Regexp, s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for match := range allMatches(re, s) {
			if !yield(s[match[0]:match[1]]) {
				return
			}
		}
	}
}

// piecesBetween yields what re.Split lists.
func piecesBetween(re *regexp.Regexp, s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if s == "" && re.String() != "" {
			yield("")
			return
		}
		pieceStart, lastMatch := 0, 0
		for match := range allMatches(re, s) {
			if match[1] != 0 && !yield(s[pieceStart:match[0]]) {
				return
			}
			lastMatch = match[0]
			pieceStart = match[1]
		}
		if lastMatch != len(s) {
			yield(s[pieceStart:])
		}
	}
}
