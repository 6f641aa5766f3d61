package dataflow

import (
	"cmp"
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// LastID returns the id of the latest row.
func (g *Graph) LastID() int64 { return g.lastID }

// NextID takes a row id for something that is not a row.
func (g *Graph) NextID() int64 {
	g.lastID++
	return g.lastID
}

// ResumeAfter has row ids go on from where a saved graph was.
func (g *Graph) ResumeAfter(lastID int64) { g.lastID = lastID }

// Save writes the state, counters and timers of some nodes. A partition comes with its members.
func (g *Graph) Save(e *column.Encoder, nodes []*operators.Node) {
	var frozen Frozen
	e.Section(func() { frozen = g.Freeze(e, nodes) })
	frozen.Save(e)
}

// freezer is an operator that can set its state aside without copying it. The
// function that it returns writes what its Save would have.
type freezer interface {
	Freeze() func(*column.Encoder)
}

// Frozen is state that never changes, so any goroutine can write it while the graph runs on.
type Frozen []func(*column.Encoder)

// Save writes the state.
func (f Frozen) Save(e *column.Encoder) {
	for _, save := range f {
		save(e)
	}
}

// Freeze is Save in two parts: it writes what may change, and returns the rest.
func (g *Graph) Freeze(e *column.Encoder, nodes []*operators.Node) (frozen Frozen) {
	var places []int32
	for _, node := range nodes {
		v := g.vertices[node]
		e.UsePartitions(nil)
		if v.partition != nil {
			e.UsePartitions(places)
		}
		e.Text(node.Name)
		e.Section(func() { v.save(e, &frozen) })
		if len(v.members) > 0 {
			places = placesOf(v.keys())
		}
	}
	e.UsePartitions(nil)
	return frozen
}

func placesOf(keys *column.Keys) []int32 {
	places, next := make([]int32, keys.Cap()), int32(0)
	for slot := range keys.In(0) {
		places[slot] = next
		next++
	}
	return places
}

func (v *vertex) save(e *column.Encoder, frozen *Frozen) {
	e.Int(v.counters.In)
	e.Int(v.counters.Out)
	e.Int(v.counters.Rejected)
	e.Text(v.counters.Warning)
	e.Bool(v.unended)
	v.env.Save(e)
	if f, ok := v.operator.(freezer); ok {
		*frozen = append(*frozen, f.Freeze())
	} else {
		v.operator.Save(e)
	}
	if len(v.alarms) > 0 {
		for part := range v.Partitions() {
			if int(part) < len(v.alarms) && v.alarms[part].set {
				e.Bool(true)
				e.Part(part)
				e.Word(v.alarms[part].at)
			}
		}
	}
	e.Bool(false)
}

// Load reads what Save wrote into nodes that have just been added.
func (g *Graph) Load(d *column.Decoder, nodes []*operators.Node) error {
	return cmp.Or(g.Thaw(column.NewDecoder(d.Section()), d, nodes), d.Err())
}

// Thaw is Load for the two parts of Freeze.
func (g *Graph) Thaw(d, frozen *column.Decoder, nodes []*operators.Node) error {
	for _, node := range nodes {
		name, state := d.Text(), d.Section()
		if d.Err() == nil && name != node.Name {
			return fmt.Errorf("the state of a %s was found where a %s is planned: %w", name, node.Name, column.ErrDamaged)
		}
		if err := g.vertices[node].load(column.NewDecoder(state), frozen); err != nil {
			return fmt.Errorf("loading the state of a %s: %w", node.Name, err)
		}
	}
	return d.Err()
}

func (v *vertex) load(d, frozen *column.Decoder) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", column.ErrDamaged, cause)
		}
	}()
	if v.partition != nil {
		d.UsePartitions(v.partition.keys().Len())
	}
	v.counters = Counters{In: d.Int(), Out: d.Int(), Rejected: d.Int(), Warning: d.Text()}
	if d.Bool() {
		v.arrive(0)
	}
	v.env.Load(d)
	if _, ok := v.operator.(freezer); ok {
		v.operator.Load(frozen)
	} else {
		v.operator.Load(d)
	}
	for d.Bool() {
		v.Wake(d.Part(), d.Word())
	}
	if len(v.members) > 0 {
		for part := range v.keys().In(0) {
			v.bear(part)
		}
	}
	if d.Err() == nil && d.More() {
		return column.ErrDamaged
	}
	return cmp.Or(d.Err(), frozen.Err())
}

// shrink saves an operator, with its members if it is a partition, and loads it into a new one.
func (v *vertex) shrink() {
	g := v.graph
	if g.vertices[v.node] != v {
		return
	}
	nodes := []*operators.Node{v.node}
	for _, member := range v.members {
		nodes = append(nodes, member.node)
	}
	var e column.Encoder
	g.Save(&e, nodes)
	if err := g.renew(nodes, column.NewDecoder(e.Bytes())); err != nil {
		g.outside.Panicked(v.node, err)
	}
}

func (g *Graph) renew(nodes []*operators.Node, state *column.Decoder) error {
	for _, node := range nodes {
		v := g.vertices[node]
		v.alarms, v.born = nil, nil
		if err := v.instantiate(); err != nil {
			return err
		}
	}
	timers := g.timers.Items
	g.timers.Items = nil
	for _, t := range timers {
		if !t.stale() {
			g.timers.Push(t)
		}
	}
	return g.Load(state, nodes)
}

// Clear gives a node a new, empty operator.
func (g *Graph) Clear(node *operators.Node) error {
	v := g.vertices[node]
	v.alarms = nil
	if err := v.instantiate(); err != nil {
		return err
	}
	v.start(0)
	return nil
}

// Borrow lets the graph's operators read the state of nodes in another graph, while that one rests.
func (g *Graph) Borrow(from *Graph, nodes []*operators.Node) {
	for _, node := range nodes {
		g.vertices[node] = &vertex{graph: g, node: node, id: g.added, clock: &g.now, operator: from.Operator(node)}
		g.added++
	}
}

// Copy adds nodes with state that another graph saved, to be read. Their timers never fire.
func (g *Graph) Copy(nodes []*operators.Node, state *column.Decoder) error {
	if err := g.Add(nodes, 0); err != nil {
		return err
	}
	err := g.Load(state, nodes)
	for _, node := range nodes {
		g.vertices[node].alarms, g.vertices[node].ender = nil, nil
	}
	return err
}
