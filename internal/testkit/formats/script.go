package formats

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"
)

// Script is the statements of a sample.
type Script struct {
	File          string // the query file that the server starts with, each time
	Before, After string // what a client sends before and after the files are stored
}

var blankLines = regexp.MustCompile(`\n{3,}`)

// ReadScript expands a template of root/scripts inside root/frame.sql. It always gives the same text.
func ReadScript(root, name string) (Script, error) {
	body, err := os.ReadFile(filepath.Join(root, "scripts", name+".sql"))
	if err != nil {
		return Script{}, err
	}
	frame, err := template.New("frame").Funcs(template.FuncMap{
		"rounds":     newMarket().rounds,
		"pairs":      pairs,
		"aggregates": func(perRow bool) ([]callGroup, error) { return readCalls(root, perRow) },
	}).ParseFiles(filepath.Join(root, "frame.sql"))
	if err != nil {
		return Script{}, err
	}
	if _, err := frame.New("script").Parse(string(body)); err != nil {
		return Script{}, err
	}
	file, err := expand(frame, "file")
	if err != nil {
		return Script{}, err
	}
	before, err := expand(frame, "before")
	if err != nil {
		return Script{}, err
	}
	after, err := expand(frame, "after")
	return Script{file, before, after}, err
}

func expand(frame *template.Template, part string) (string, error) {
	var text strings.Builder
	err := frame.ExecuteTemplate(&text, part, nil)
	return blankLines.ReplaceAllString(strings.TrimSpace(text.String()), "\n\n") + "\n", err
}

// pairs makes a map of names and texts, for a template to range over.
func pairs(items ...string) map[string]string {
	texts := map[string]string{}
	for pair := range slices.Chunk(items, 2) {
		texts[pair[0]] = pair[1]
	}
	return texts
}

// callGroup is a paragraph of aggregates.txt: the aggregate calls of one query.
type callGroup struct {
	Name  string
	calls []string
}

func readCalls(root string, perRow bool) ([]callGroup, error) {
	text, err := os.ReadFile(filepath.Join(root, "aggregates.txt"))
	if err != nil {
		return nil, err
	}
	var groups []callGroup
	paragraphs := strings.Split(strings.TrimSpace(string(text)), "\n\n")
	for _, paragraph := range paragraphs[1:] { // the first is a comment
		lines := strings.Split(paragraph, "\n")
		group := callGroup{Name: lines[0]}
		for _, line := range lines[1:] {
			call, isPerRow := strings.CutPrefix(line, "* ")
			if perRow || !isPerRow {
				group.calls = append(group.calls, call)
			}
		}
		groups = append(groups, group)
	}
	return groups, nil
}

// list joins a text for each call. In layout, %[1]s is the name of its column and %[2]s the call.
func (g callGroup) list(layout string) string {
	var items []string
	for i, call := range g.calls {
		function, _, _ := strings.Cut(call, "(")
		items = append(items, fmt.Sprintf(layout, fmt.Sprint(function, i+1), call))
	}
	return strings.Join(items, ",\n  ")
}

// Select gives the calls as a select list.
func (g callGroup) Select() string { return g.list("%[2]s as %[1]s") }

// Over gives the calls as let columns over a window.
func (g callGroup) Over(clause string) string { return g.list("%[1]s = %[2]s over " + clause) }

// Prefix gives the calls as let columns over the rows so far.
func (g callGroup) Prefix(clause string) string {
	return g.list("%[1]s = prefix(%[2]s) over " + clause)
}

// Columns gives the names of those columns.
func (g callGroup) Columns() string { return g.list("%[1]s") }

// market makes up the rows of Trades and Quotes. Their ts and quoted never go back, while
// a trade's sent is up to a second early. Keys repeat, and some values are null.
type market struct {
	random    *rand.Rand
	eventTime time.Time
	trades    int
}

func newMarket() *market {
	return &market{random: rand.New(rand.NewPCG(1, 15)), eventTime: time.Date(2024, 3, 4, 9, 30, 0, 0, time.UTC)}
}

// rounds gives statements that insert a few trades and quotes and move the clock, that many times.
func (m *market) rounds(count int) string {
	var text strings.Builder
	for range count {
		fmt.Fprintf(&text, "insert into Trades values %s;\n", m.batch(3, m.trade))
		fmt.Fprintf(&text, "insert into Quotes values %s;\n", m.batch(2, m.quote))
		fmt.Fprintf(&text, "advance clock by %d ms;\n", 200+50*m.random.IntN(8))
	}
	return text.String()
}

func (m *market) batch(most int, row func() string) string {
	rows := make([]string, 1+m.random.IntN(most))
	for i := range rows {
		m.eventTime = m.eventTime.Add(time.Duration(m.random.IntN(6)) * 50 * time.Millisecond)
		rows[i] = row()
	}
	return strings.Join(rows, ",\n  ")
}

const timeLiteral = "'2006-01-02 15:04:05.999'"

func (m *market) trade() string {
	m.trades++
	sent := m.eventTime.Add(-time.Duration(m.random.IntN(4)*m.random.IntN(4)) * 110 * time.Millisecond)
	return fmt.Sprintf(`(%s, %s, %d, %s, 'u%[3]d', %[5]s, %d, %s, %s, %s, '{"legs": [%[3]d, "x"]}')`,
		m.eventTime.Format(timeLiteral), sent.Format(timeLiteral), m.trades, m.symbol(), m.price(), 1+m.random.IntN(9),
		m.oneOf("true", "false"), m.orNull(m.oneOf("'odd lot'", "'block'", "'it''s né'", "''", "'late fill'")),
		m.orNull(m.oneOf("'{}'", "'{a}'", "'{b,a}'", "'{c,NULL}'")))
}

func (m *market) quote() string {
	return fmt.Sprintf("(%s, %s, %s, 7, %d, %s)", m.eventTime.Format(timeLiteral), m.symbol(), m.price(),
		1+m.random.IntN(9), m.orNull(m.oneOf("'north'", "'south'", "'east'")))
}

func (m *market) symbol() string { return m.orNull(m.oneOf("'A'", "'B'", "'C'")) }

func (m *market) price() string { return m.orNull(fmt.Sprint(float64(100+m.random.IntN(400)) / 10)) }

func (m *market) oneOf(values ...string) string { return values[m.random.IntN(len(values))] }

func (m *market) orNull(value string) string {
	if m.random.IntN(12) == 0 {
		return "null"
	}
	return value
}
