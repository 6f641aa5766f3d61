package sql

import (
	"strings"
	"unicode/utf8"
)

// The shape of a laid-out text.
const (
	lineWidth  = 100
	indentStep = 2
)

// Layout returns the text of a query file with uniform spacing, line breaks and indentation, and
// its keywords in lower case. It keeps the comments, and single blank lines between statements.
//
// No token is added, dropped or otherwise changed, so each statement keeps its [Canonical] form, by
// which a server knows its definitions. A statement that does not parse stays as it is.
func Layout(src *Source) string {
	w := lineWriter{newline: "\n"}
	if firstLine, _, _ := strings.Cut(src.Text, "\n"); strings.HasSuffix(firstLine, "\r") {
		w.newline = "\r\n"
	}
	done := 0
	for parsed := range Statements(src) {
		w.endStatement(src.Text[done:parsed.Start])
		w.pieces = piecesOf(src, parsed)
		w.writeRange(0, len(w.pieces), 0)
		done = parsed.End
	}
	w.endStatement(src.Text[done:])
	text := strings.TrimRight(w.out.String(), "\r\n")
	if text == "" {
		return ""
	}
	return text + w.newline
}

// lineWriter fills lines with the pieces of one statement after another.
type lineWriter struct {
	out     strings.Builder
	newline string
	pieces  pieceList
	column  int  // the width of the current line so far
	indent  int  // of the current line
	midLine bool // the current line has a token
}

func (w *lineWriter) write(text string) {
	w.out.WriteString(text)
	w.column = columnAfter(w.column, text)
}

func columnAfter(column int, text string) int {
	if i := strings.LastIndexByte(text, '\n'); i >= 0 {
		column, text = 0, text[i+1:]
	}
	return column + utf8.RuneCountInString(text)
}

// endStatement writes the comments between two statements, and starts a line.
func (w *lineWriter) endStatement(between string) {
	atStart := w.out.Len() == 0
	w.startLine(readGap(between, atStart), 0)
}

// startLine writes the comments of a gap, and indents the line after them.
func (w *lineWriter) startLine(g gap, indent int) {
	margin := strings.Repeat(" ", indent)
	if w.out.Len() > 0 {
		w.write(g.trailing + w.newline)
	}
	for _, line := range g.lines {
		if line != "" {
			w.write(margin + line + w.newline)
		} else if w.out.Len() > 0 {
			w.write(w.newline)
		}
	}
	w.write(margin)
	w.indent = indent
	w.midLine = false
}

// writePiece writes a piece on the current line, or on a new one if its comments demand that.
func (w *lineWriter) writePiece(i, indent int) {
	p := &w.pieces[i]
	if w.midLine && p.gap.endsLine {
		w.startLine(p.gap, indent)
	}
	if w.midLine {
		w.write(p.separator())
	}
	w.write(p.text)
	w.midLine = true
}

// fits reports whether pieces[from:to] can follow on the current line.
func (w *lineWriter) fits(from, to int) bool {
	column := w.column
	for i := from; i < to; i++ {
		p := &w.pieces[i]
		text := p.text
		if i > from || w.midLine {
			if p.gap.endsLine || p.breakBefore >= forcedBreak {
				return false
			}
			text = p.separator() + text
		}
		firstLine, _, _ := strings.Cut(text, "\n")
		if columnAfter(column, firstLine) > lineWidth {
			return false
		}
		column = columnAfter(column, text)
	}
	return true
}

// after returns the index that follows a piece and, if it opens a bracket, all inside that.
func (w *lineWriter) after(i int) int { return max(i, w.pieces[i].closer) + 1 }

// writeRange writes pieces[from:to], whose brackets match. If they do not fit on the line, it
// cuts them at the strongest places outside brackets, and treats each part in the same way.
func (w *lineWriter) writeRange(from, to, indent int) {
	if w.fits(from, to) {
		for i := from; i < to; i++ {
			w.writePiece(i, indent)
		}
		return
	}
	strongest := noBreak
	for i := w.after(from); i < to; i = w.after(i) {
		strongest = max(strongest, w.pieces[i].breakBefore)
	}
	if strongest == noBreak {
		w.writeBrackets(from, to, indent)
		return
	}
	partIndent, laterIndent := indent, indent+strongest.indentation()
	if w.isBracketedList(from, to) {
		laterIndent = indent
	}
	for start := from; start < to; {
		end := w.after(start)
		for end < to && w.pieces[end].breakBefore < strongest {
			end = w.after(end)
		}
		if start > from {
			partIndent = laterIndent
			if strongest.breaksEverywhere() || !w.fits(start, end) {
				w.startLine(w.pieces[start].gap, partIndent)
			}
		}
		w.writeRange(start, end, partIndent)
		start = end
	}
}

// isBracketedList reports whether pieces[from:to] fill a bracket and are no query, so that their parts line up.
func (w *lineWriter) isBracketedList(from, to int) bool {
	return from > 0 && w.pieces[from-1].closer == to && !w.pieces.keywordAt(from, "select", "values", "from", "case")
}

// writeBrackets writes pieces that can be cut only inside their brackets. The inside of a
// bracket that does not fit gets lines of its own.
func (w *lineWriter) writeBrackets(from, to, indent int) {
	for i := from; i < to; i = w.after(i) {
		closer := w.pieces[i].closer
		if closer <= i+1 || w.fits(i, w.endOfPunctuation(closer, to)) {
			for j := i; j < w.after(i); j++ {
				w.writePiece(j, indent+indentStep)
			}
			continue
		}
		w.writePiece(i, indent+indentStep)
		outer := w.indent
		w.startLine(w.pieces[i+1].gap, outer+indentStep)
		w.writeRange(i+1, closer, outer+indentStep)
		w.startLine(w.pieces[closer].gap, outer)
		w.writePiece(closer, outer)
	}
}

// endOfPunctuation returns the index after a closing bracket, and after the comma or semicolon that may follow it.
func (w *lineWriter) endOfPunctuation(closer, to int) int {
	if next := closer + 1; next < to && (w.pieces[next].text == "," || w.pieces[next].text == ";") {
		return next + 1
	}
	return closer + 1
}

// gap is what lies between two tokens, apart from spaces.
type gap struct {
	trailing string   // the comments on the line of the token before, each after a space
	lines    []string // the comments on lines of their own; "" is a blank line
	endsLine bool     // the token after cannot be on the line of the token before
}

// readGap sorts the comments of a text without tokens. A spare semicolon counts as a comment.
func readGap(text string, startsLine bool) gap {
	var g gap
	for {
		rest := strings.TrimLeftFunc(text, isSpace)
		space := text[:len(text)-len(rest)]
		startsLine = startsLine || strings.Contains(space, "\n")
		if strings.Count(space, "\n") > 1 {
			g.lines = append(g.lines, "")
		}
		if rest == "" {
			return g
		}
		length, isLineComment := 1, strings.HasPrefix(rest, "--")
		if isLineComment {
			length = lineLength(rest)
		} else if strings.HasPrefix(rest, "/*") {
			length = commentLength(rest)
		}
		switch comment := strings.TrimRightFunc(rest[:length], isSpace); {
		case startsLine:
			g.lines = append(g.lines, comment)
		case len(g.lines) > 0:
			g.lines[len(g.lines)-1] += " " + comment
		default:
			g.trailing += " " + comment
		}
		g.endsLine = g.endsLine || startsLine || isLineComment
		startsLine = isLineComment
		text = rest[length:]
	}
}
