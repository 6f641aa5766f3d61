// Package format1 reads the state of operators as the first release stored it.
//
// That format has no tags. The nodes of a definition lie in the order in which that release
// planned them, and each operator's bytes in the order in which it wrote them. All knowledge of
// those orders is here, and it is worked out from the definition, never taken from the order of
// today's plan. The package fills the pieces that today's operators declare, by their ids.
//
// Only the engine's migration imports it. It never writes format 1.
package format1

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/internal/runtime/dataflow"
	"github.com/freshet-sql/freshet/operators"
)

// Join returns the state of one definition of a checkpoint in the form that Load takes, which is
// that of a snapshot. A checkpoint keeps the rows of all streams at its end, from where they are read.
func Join(nodes []byte, retained *column.Decoder) []byte {
	var out column.Encoder
	out.Section(func() { out.Append(nodes) })
	stored, _ := splitNodes(nodes) // Load reports damage
	for _, node := range stored {
		if node.name == "partition" {
			break // its inner streams retain nothing
		}
		if node.name == "stream" {
			before := retained.Rest()
			readRetained(retained)
			out.Append(before[:len(before)-len(retained.Rest())])
		}
	}
	return out.Bytes()
}

// storedNode is the bytes of a node under the name that explain gave it.
type storedNode struct {
	name string
	body []byte
}

func splitNodes(data []byte) ([]storedNode, error) {
	var nodes []storedNode
	in := column.NewDecoder(data)
	for in.More() {
		nodes = append(nodes, storedNode{name: in.Text(), body: in.Section()})
	}
	return nodes, in.Err()
}

// Load gives the nodes of a definition, which have just been added to a graph, their stored state.
func Load(graph *dataflow.Graph, nodes []*operators.Node, data []byte) error {
	in := column.NewDecoder(data)
	stored, err := splitNodes(in.Section())
	if err != nil || in.Err() != nil {
		return cmp.Or(err, in.Err())
	}
	planned := byNameInReleaseOrder(nodes)
	d := definition{graph: graph, retained: in}
	for _, s := range stored {
		if len(planned[s.name]) == 0 {
			if holdsState(s.body) {
				return fmt.Errorf("the stored state of a %s %w: the query has no such step", s.name, state.ErrMisfit)
			}
			continue
		}
		node := planned[s.name][0]
		planned[s.name] = planned[s.name][1:]
		err := d.load(node, s.body)
		if err != nil {
			return err
		}
	}
	for _, node := range nodes {
		if slices.Contains(planned[node.Name], node) && len(graph.Blank(node)) > 0 {
			return fmt.Errorf("the stored state %w: it lacks %q", state.ErrMisfit, node.ID)
		}
	}
	return nil
}

// holdsState reports whether there is more to a node than its counters and the end of its timers.
func holdsState(body []byte) bool {
	in := column.NewDecoder(body)
	readCounters(in)
	return len(in.Rest()) > 1
}

// definition holds what the nodes of one definition share while they are read.
type definition struct {
	graph      *dataflow.Graph
	retained   *column.Decoder // the rows of its streams
	partitions int             // how many keys its partition has, once that has been read
}

// load reads a node: its counters, its operator's bytes, and its timers.
func (d *definition) load(node *operators.Node, body []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: %w: %v", node.ID, column.ErrDamaged, cause)
		}
	}()
	r := d.newReader(node, body)
	saved := readCounters(r.Decoder)
	readOperator(r, node.Spec)
	for r.Bool() {
		saved.Timers = append(saved.Timers, dataflow.SavedTimer{Partition: r.partition(), At: r.Word()})
	}
	if r.More() {
		r.Fail(column.ErrDamaged)
	}
	err = cmp.Or(r.Err(), d.retained.Err())
	if err != nil {
		return fmt.Errorf("%s: %w", node.ID, err)
	}
	saved.Pieces = r.pieces
	return d.graph.LoadNode(node, saved)
}

func readCounters(in *column.Decoder) dataflow.SavedNode {
	saved := dataflow.SavedNode{
		Counters: dataflow.Counters{In: in.Int(), Out: in.Int(), Rejected: in.Int(), Warning: in.Text()},
		Unended:  in.Bool(),
	}
	before := in.Rest()
	for range in.Count() {
		in.Word() // the call of a random function
		in.Int()  // how many rows it has served
	}
	saved.Draws = before[:len(before)-len(in.Rest())]
	return saved
}
