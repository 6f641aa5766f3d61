package explain

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/freshet-sql/freshet/operators"
)

// Mermaid draws a flowchart with a box around each query. Dotted arrows lead from the tables that are looked into.
func (g Graph) Mermaid() string {
	c := chart{index: g.index(), ids: map[*operators.Node]string{}}
	c.text.WriteString("flowchart TD\n")
	for i, d := range g.Definitions {
		var inside []*operators.Node
		for _, node := range d.Nodes {
			if c.relations[node] != nil {
				c.declare(node, "  ")
			} else {
				inside = append(inside, node)
			}
		}
		if inside == nil {
			continue
		}
		fmt.Fprintf(&c.text, "  subgraph q%d[%s]\n", i+1, label(heading(d)))
		for _, node := range inside {
			c.declare(node, "    ")
		}
		c.text.WriteString("  end\n")
	}
	for _, d := range g.Definitions {
		for _, node := range d.Nodes {
			c.connect(node)
		}
	}
	return c.text.String()
}

type chart struct {
	index
	ids  map[*operators.Node]string
	text strings.Builder
}

// declare writes a node unless that has happened, and returns its name in the chart.
func (c *chart) declare(node *operators.Node, indent string) string {
	if c.ids[node] != "" {
		return c.ids[node]
	}
	c.ids[node] = fmt.Sprintf("n%d", len(c.ids)+1)
	shape, title := "[%s]", c.title(node)
	if r := c.relations[node]; r != nil && r.IsStream() {
		shape, title = "([%s])", r.Name
	} else if r != nil {
		shape, title = "[(%s)]", r.Name
	}
	c.text.WriteString(indent + c.ids[node] + fmt.Sprintf(shape, label(append([]string{title}, c.remarks(node)...)...)) + "\n")
	return c.ids[node]
}

func (c *chart) connect(node *operators.Node) {
	edge := func(from *operators.Node, arrow string, to *operators.Node) {
		source, target := c.declare(from, "  "), c.declare(to, "  ")
		fmt.Fprintf(&c.text, "  %s %s %s\n", source, arrow, target)
	}
	for _, from := range c.inputs(node) {
		edge(from, "-->", node)
	}
	for _, from := range node.Reads {
		edge(from, "-.->", node)
	}
	for _, to := range outputs(node) {
		edge(node, "-->", to)
	}
}

// label quotes lines of text, so that Mermaid takes none of it for markup.
func label(lines ...string) string {
	var text strings.Builder
	for i, line := range lines {
		if i > 0 {
			text.WriteString("<br/>")
		}
		for _, r := range line {
			if strings.ContainsRune("\"#<>&`%$\\", r) || unicode.IsControl(r) {
				fmt.Fprintf(&text, "#%d;", r)
			} else {
				text.WriteRune(r)
			}
		}
	}
	return `"` + text.String() + `"`
}
