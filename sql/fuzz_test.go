package sql

import (
	"strings"
	"testing"
)

// maxFuzzBytes keeps an input within the memory that checkText allows.
const maxFuzzBytes = 2000

// addSeeds adds each statement of testdata whose dialect is the wanted one, and each that does not parse.
func addSeeds(f *testing.F, streaming bool) {
	for _, src := range goldenFiles(f) {
		for parsed := range Statements(src) {
			if parsed.Err != nil || isStreaming(parsed.Statement) == streaming {
				f.Add(src.Text[parsed.Start:parsed.End])
			}
		}
	}
}

func isStreaming(s Statement) bool {
	split := newSplitter(&Source{Text: s.Text()})
	split.next()
	return (&parser{cursor: split.cursor}).atStreaming()
}

// FuzzLexer wants tokens that follow each other with only spaces and comments between them, and
// that are the same when read alone.
func FuzzLexer(f *testing.F) {
	addSeeds(f, true)
	f.Add(`e'\'' $a$ $$ $a$ """ " """ {'}' /* } */} /* /* */ */ 1.e5L .5f ${A} -- x`)
	f.Fuzz(func(t *testing.T, text string) {
		done := 0
		for token, spelling := range tokensOf(text) {
			if int(token.start) < done || spelling == "" {
				t.Fatalf("the token at %d is empty, or starts before %d", token.start, done)
			}
			for _, stray := range tokensOf(text[done:token.start]) {
				t.Errorf("%q was skipped", stray)
			}
			alone := lexer{text: spelling}
			if again := alone.next(); again.kind != token.kind || int(again.end) != len(spelling) {
				t.Errorf("%q is another token when read alone", spelling)
			}
			done = int(token.end)
		}
		if strings.TrimSpace(Layout(&Source{Text: text})) == "" && done > 0 {
			t.Error("the layout lost the tokens")
		}
	})
}

func FuzzSQL(f *testing.F) {
	addSeeds(f, false)
	f.Fuzz(checkFuzzText)
}

func FuzzStreaming(f *testing.F) {
	addSeeds(f, true)
	f.Fuzz(checkFuzzText)
}

func checkFuzzText(t *testing.T, text string) { checkText(t, text[:min(len(text), maxFuzzBytes)]) }
