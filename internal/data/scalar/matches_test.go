package scalar

import (
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestMatchesAreThoseOfPackageRegexp(t *testing.T) {
	defer func(was int) { listedGroups = was }(listedGroups)
	listedGroups = 0
	patterns := []string{"", "a", "a*", "a*?", `\b`, `\B.`, "^.", "(?m)^.?", "(?m)$", "(a)|(é)", "(?i)A|", `\Qa`, "(?P<x>b+)a?", "$"}
	random := rand.New(rand.NewPCG(13, 14))
	for range 2000 {
		re := regexp.MustCompile(patterns[random.IntN(len(patterns))])
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteRune([]rune("aabé \n")[random.IntN(6)])
		}
		s := text.String()
		if got, want := slices.Collect(allMatches(re, s)), re.FindAllStringSubmatchIndex(s, -1); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s in %q matches at %v, want %v", re, s, got, want)
		}
		if got, want := slices.Collect(piecesBetween(re, s)), re.Split(s, -1); !slices.Equal(got, want) {
			t.Fatalf("%s splits %q into %q, want %q", re, s, got, want)
		}
	}
}

func TestThePatternThatNestsDeepestCanBeResumed(t *testing.T) {
	for depth := 1000; ; depth-- {
		if re, err := parseRegexp(strings.Repeat("(", depth) + "a" + strings.Repeat(")", depth)); err == nil {
			if count, _ := countMatches(strings.Repeat("a", 100), re, 1); count != 100 {
				t.Errorf("found %d matches", count)
			}
			return
		}
	}
}
