package sql

import (
	"regexp"
	"slices"
	"strings"
)

var variablePattern = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_.]*)\}`)

// ReplaceVariables replaces each ${NAME} in a text by what value returns for the name.
func ReplaceVariables(text string, value func(name string) string) string {
	return variablePattern.ReplaceAllStringFunc(text, func(variable string) string { return value(variable[2 : len(variable)-1]) })
}

// connectorSpan follows tokens into and out of the parentheses of @source and @sink.
type connectorSpan struct {
	before [2]string // the last two tokens
	depth  int       // of parentheses; 0 outside a connector
}

// includes takes the next token, and reports whether it lies inside a connector.
func (c *connectorSpan) includes(text string) bool {
	switch {
	case text == "(" && (c.depth > 0 || c.before[0] == "@" && slices.Contains([]string{"source", "sink"}, FoldCall(c.before[1]))):
		c.depth++
	case text == ")" && c.depth > 0:
		c.depth--
	}
	c.before = [2]string{c.before[1], text}
	return c.depth > 0
}

// ExpandEnv replaces each ${NAME} outside comments by its value. Inside
// quotes the value is escaped, so it stays text. A name with no value is an error.
// Inside @source and @sink a variable stays, as a string, for the connector to look up:
// the text of a definition is shown and stored, and must hold no secret.
func ExpandEnv(src *Source, lookup func(name string) (string, bool)) (*Source, error) {
	if err := checkSize(src); err != nil {
		return nil, err
	}
	if !strings.Contains(src.Text, "${") {
		return src, nil
	}
	var out strings.Builder
	var connector connectorSpan
	copied := 0
	for t, text := range tokensOf(src.Text) {
		deferred := connector.includes(text)
		if t.kind <= numberToken || t.kind == unclosedToken || deferred && t.kind != variableToken {
			continue
		}
		for _, match := range variablePattern.FindAllStringSubmatchIndex(text, -1) {
			pos, name := Pos{src, int(t.start) + match[0]}, text[match[2]:match[3]]
			value, ok := lookup(name)
			if deferred {
				value = "'" + text + "'"
			} else if !ok {
				return nil, Errorf(pos, UndefinedObject, "the environment variable %s is not set", name)
			}
			value, ok = escapeWithin(t.kind, text, value)
			if !ok {
				return nil, Errorf(pos, InvalidParameterValue, "the value of %s would end the string that it stands in", name).
					WithHint("put ${%s} in single quotes", name)
			}
			out.WriteString(src.Text[copied:pos.Offset])
			out.WriteString(value)
			copied = int(t.start) + match[1]
			if out.Len() > maxSourceBytes {
				return nil, checkSize(&Source{Text: out.String()})
			}
		}
	}
	out.WriteString(src.Text[copied:])
	return &Source{Name: src.Name, Text: out.String()}, nil
}

// escapeWithin spells value for the inside of a token. It reports false if that cannot be done.
func escapeWithin(kind tokenKind, text, value string) (string, bool) {
	switch {
	case kind == dollarToken || strings.HasPrefix(text, tripleQuote):
		delimiter := text[:delimiterWidth(text)]
		return value, strings.Index(value+delimiter, delimiter) == len(value)
	case kind == escapedToken:
		return strings.NewReplacer(`\`, `\\`, "'", "''").Replace(value), true
	case kind == stringToken || kind == quotedToken || kind == backquotedToken:
		return strings.ReplaceAll(value, text[:1], text[:1]+text[:1]), true
	}
	return value, true
}
