package sql

import "cmp"

// Level is an edition of the language. Each stored definition and logged statement has the
// level that it was written in, and is read at that level ever after. So a text keeps its
// meaning when the language grows, and one that failed fails again when the log is replayed.
//
// Whatever a level adds, be it syntax, an annotation, a function or a type, calls [Require]
// where it is parsed or planned. Whatever it changes asks [Pos.Level].
type Level int

// The levels. The numbers are stored.
const (
	Level1 Level = 1 // the first release
	Level2 Level = 2

	// Current is the level of all new text.
	Current = Level2
)

// Level returns that of the text in which p lies.
func (p Pos) Level() Level {
	if p.Source == nil {
		return Current
	}
	return cmp.Or(p.Source.Level, Current)
}

// Require refuses a feature in a text of an earlier level than the one that added it.
// New text is held to an earlier level only while a cluster has nodes of an earlier version.
func Require(pos Pos, level Level, feature string) error {
	if pos.Level() >= level {
		return nil
	}
	return NotYet(pos, feature)
}

// NotYet is the error of a feature that some nodes of a cluster do not know.
func NotYet(pos Pos, feature string) *Error {
	return Errorf(pos, FeatureNotSupported, "%s cannot be used until every node of the cluster has been upgraded", feature).
		WithHint("the log of each upgraded node names those that it waits for")
}

// ParseOne parses a text that is known to be one statement, such as a stored one.
func ParseOne(text string, level Level) (Statement, error) {
	return parseOne(&Source{Text: text, Level: level})
}

// Lower parses a new statement again at an earlier level. It refuses a type that would be another one there.
func Lower(statement Statement, level Level) (Statement, error) {
	return parseOne(&Source{Text: statement.Text(), Level: level, isLowered: true})
}

// HasEarlierTypes reports whether a stored text names a type that has become another one since its level.
func HasEarlierTypes(text string, level Level) bool {
	_, err := parseOne(&Source{Text: text, Level: level, isLowered: true})
	return err != nil
}

func parseOne(source *Source) (Statement, error) {
	statements, err := Parse(source)
	if err != nil {
		return nil, err
	}
	if len(statements) != 1 {
		return nil, Errorf(Pos{}, SyntaxError, "expected one statement, and found %d", len(statements))
	}
	return statements[0], nil
}
