package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/operators/window"
)

// Details returns the arguments of each node as explain shows them: its lookups with their methods,
// what was written, and each search on the first node that can make it.
func (p *Plan) Details() map[*Node]string {
	type search struct {
		query    string
		function string
	}
	shown := map[search]bool{}
	details := make(map[*Node]string, len(p.Nodes))
	for _, n := range p.Nodes {
		var parts []string
		for _, l := range n.Lookups {
			if l.Label != "" {
				parts = append(parts, l.Label+" "+l.Method)
			}
		}
		if n.Detail != "" {
			parts = append(parts, n.Detail)
		}
		detail := strings.Join(parts, ", ")
		for _, s := range n.Searches {
			if id := (search{n.Query.Name, s.Function}); !shown[id] {
				shown[id] = true
				detail = strings.TrimSpace(detail + " (" + s.Label + " " + s.Method + ")")
			}
		}
		details[n] = detail
	}
	return details
}

// String lists the nodes, each with its columns and what is known of its rows.
func (p *Plan) String() string {
	var text strings.Builder
	details := p.Details()
	for i, n := range p.Nodes {
		title := strings.TrimSpace(n.Name + " " + strings.ReplaceAll(details[n], "\n", " "))
		fmt.Fprintf(&text, "%4d %s%s\n", i+1, title, p.inputsText(i))
		fmt.Fprintf(&text, "       %s\n", strings.Join(p.facts(n), "; "))
	}
	if p.Bound != nil {
		text.WriteString("     runs on event time\n")
	}
	if p.Locality.Local {
		text.WriteString("     local to the shard key\n")
	} else if p.Locality.Reason != "" {
		text.WriteString("     not local to the shard key: " + p.Locality.Reason + "\n")
	}
	return text.String()
}

// inputsText numbers the inputs of a node, unless it just follows the node above it.
func (p *Plan) inputsText(i int) string {
	inputs := p.Nodes[i].Inputs
	if len(inputs) == 0 || len(inputs) == 1 && inputs[0].From == p.Nodes[i-1] {
		return ""
	}
	numbers := make([]string, len(inputs))
	for port, in := range inputs {
		numbers[port] = strconv.Itoa(slices.Index(p.Nodes, in.From) + 1)
	}
	return "  <- " + strings.Join(numbers, ", ")
}

func (p *Plan) facts(n *Node) []string {
	facts := []string{n.Schema.String()}
	list := func(what string, columns []int) {
		if len(columns) > 0 {
			facts = append(facts, what+" "+strings.Join(n.Schema.Pick(columns).Names(), ", "))
		}
	}
	list("key", n.Key())
	list("time", p.Times(n))
	list("watermark on", p.Bound[n])
	if n.Appends() {
		facts = append(facts, "appends")
	} else {
		facts = append(facts, "retracts")
	}
	if w, ok := n.Op.(window.Definition); ok && w.Retracted != nil {
		facts = append(facts, "expires only "+n.Schema.Pick(w.Retracted).String())
	}
	if state := n.State(); state != "" {
		facts = append(facts, "keeps "+state)
	}
	return facts
}
