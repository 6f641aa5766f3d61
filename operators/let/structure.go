package let

import (
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// MaxElements is how many elements a data structure holds for one group.
const MaxElements = 1 << 20

// Order says how a data structure arranges its elements.
type Order uint8

// The orders.
const (
	ByPosition Order = iota
	ByInsertion
	ByKey
)

var orderNames = [...]string{ByPosition: "list", ByInsertion: "hash", ByKey: "tree"}

// Update is a change of a data structure. Put also adds to a set.
type Update uint8

// The updates.
const (
	Put Update = iota
	Remove
	PushBack
	PushFront
	PopBack
	PopFront
	Clear
)

var updateNames = [...]string{
	Put: "put", Remove: "remove", PushBack: "push_back", PushFront: "push_front", PopBack: "pop_back", PopFront: "pop_front", Clear: "clear",
}

// Read is a question to a data structure.
type Read uint8

// The reads. Get takes a key or position, and a default.
const (
	Size Read = iota
	Empty
	Contains
	Get
	Front
	Back
	Elements
	Keys
	Floor
	Ceiling
)

var readNames = [...]string{
	Size: "size", Empty: "empty", Contains: "contains", Get: "get", Front: "front", Back: "back",
	Elements: "elements", Keys: "keys", Floor: "floor_key", Ceiling: "ceiling_key",
}

// Structure is a data structure for each group. Its updates and reads run in the order in which they are planned.
type Structure struct {
	Order Order
	// Key is the type of elements or keys, and Value that of a map's values, or else Unknown.
	Key, Value column.Type

	opener, last *node // the first and the latest of its steps
}

// isMap reports whether it has a value for each key.
func (s *Structure) isMap() bool { return s.Value != column.Unknown }

// Element returns the type of a map's values, or else of the elements.
func (s *Structure) Element() column.Type {
	if s.isMap() {
		return s.Value
	}
	return s.Key
}

// Declare adds a data structure.
func (p *Plan) Declare(g *Grouping, s *Structure) {
	op := &structureOp{order: s.Order, key: s.Key, value: s.Value}
	s.opener = p.addOver(g, &node{op: op, meaning: orderNames[s.Order], fixed: true})
	s.last = s.opener
}

// structureOp turns a data structure to the group of each row. It runs row by row, ahead of the updates and reads.
type structureOp struct {
	order      Order
	key, value column.Type
	readBefore bool // some read asks for it as it was before the row's updates
}

func (op *structureOp) start(o *operator, n *node) (step, error) {
	c := &contents{Structure: &Structure{Order: op.order, Key: op.key, Value: op.value}, grouping: n.grouping, readBefore: op.readBefore}
	o.keep(n, c)
	return c, nil
}

// Delayed reports whether the updates of a structure wait for a window.
func (p *Plan) Delayed(s *Structure) bool { return anyWaits(p.ancestors(s.last)) }

// Update changes a structure in the rows that meet a condition.
func (p *Plan) Update(s *Structure, update Update, condition *scalar.Expr, args ...*scalar.Expr) {
	met := p.columnOf(condition)
	columns := p.columnsOf(args)
	s.opener.meaning = shorten(s.opener.meaning + " " + p.describeCall(updateNames[update], columns))
	s.last = p.add(&node{op: updateOp{update}, grouping: s.opener.grouping,
		reads: append([]int{met}, columns...), after: []*node{s.last}, opener: s.opener})
}

// updateOp changes a data structure. Its node reads the condition and then the arguments.
type updateOp struct{ update Update }

func (op updateOp) start(o *operator, n *node) (step, error) {
	c, met, args := o.started[n.opener].(*contents), n.reads[0], n.reads[1:]
	return stepFunc(func(f *frame, row, _ int) {
		e := argumentsAt(f, args, row)
		if !f.cols[met].Value(row).True() || e.key.Null || e.value.Null {
			return
		}
		if fitted := c.update(change{op.update, e}); !fitted {
			f.fail(row, fmt.Sprintf("%s already has %d elements, which is the limit", n.opener.owner, MaxElements))
		}
	}), nil
}

func argumentsAt(f *frame, columns []int, row int) (e entry) {
	if len(columns) > 0 {
		e.key = f.cols[columns[0]].Value(row)
	}
	if len(columns) > 1 {
		e.value = f.cols[columns[1]].Value(row)
	}
	return e
}

// Moment says at which point of a row's updates a structure is read.
type Moment uint8

// The moments.
const (
	After Moment = iota
	Before
	SoFar
)

// Read returns the answer of a structure, which is of type t.
func (p *Plan) Read(s *Structure, when Moment, read Read, t column.Type, args ...*scalar.Expr) *scalar.Expr {
	columns := p.columnsOf(args)
	n := p.add(&node{op: readOp{read, when}, grouping: s.opener.grouping, reads: columns, after: []*node{s.last}, opener: s.opener})
	call := p.describeCall(readNames[read], columns) + " of " + s.opener.meaning
	switch when {
	case Before:
		s.opener.op.(*structureOp).readBefore = true
		call += " before"
	case SoFar:
		s.last = n
	}
	return p.addResult(n, call, t)
}

// readOp asks a data structure a question.
type readOp struct {
	read Read
	when Moment
}

func (op readOp) start(o *operator, n *node) (step, error) {
	c, out := o.started[n.opener].(*contents), n.writes[0]
	copies := &c.now
	if op.when == Before {
		copies = &c.before
	}
	return stepFunc(func(f *frame, row, _ int) {
		f.cols[out].Append(c.answer(c.of(copies, c.window), op.read, argumentsAt(f, n.reads, row)))
	}), nil
}

// contents is a running Structure. If before() reads it, a second copy gets each row's changes one row later.
type contents struct {
	*Structure
	grouping    int
	readBefore  bool
	now, before []container // by window
	window      int32       // of the current row
	journal     []change    // what the current row has changed

	entries []entry // scratch
	packed  []byte  // scratch
	arena   column.Arena
}

func (c *contents) run(f *frame, row, _ int) {
	c.catchUp()
	c.window = f.windows[c.grouping][row]
}

func (c *contents) catchUp() {
	for _, change := range c.journal {
		c.apply(&c.before, c.window, change)
	}
	c.journal = c.journal[:0]
}

func (c *contents) of(copies *[]container, window int32) container {
	held := column.At(copies, window)
	switch {
	case *held != nil:
	case c.Order == ByPosition:
		*held = &sequence{}
	case c.Order == ByInsertion:
		*held = &hashed{places: map[column.Value]int32{}}
	default:
		*held = newTree()
	}
	return *held
}

func (c *contents) apply(copies *[]container, window int32, change change) {
	if change.update == Clear {
		*column.At(copies, window) = nil
	} else {
		c.of(copies, window).apply(change)
	}
}

// update makes a change, unless the structure would grow past its limit.
func (c *contents) update(change change) bool {
	if held := c.of(&c.now, c.window); held.size() >= MaxElements {
		grows := change.update == PushBack || change.update == PushFront
		if change.update == Put && c.Order != ByPosition {
			_, found := held.find(change.key)
			grows = !found
		}
		if grows {
			return false
		}
	}
	if c.apply(&c.now, c.window, change); c.readBefore {
		c.journal = append(c.journal, change)
	}
	return true
}

func (c *contents) answer(held container, read Read, args entry) column.Value {
	switch {
	case read == Size:
		return column.IntValue(int32(held.size()))
	case read == Empty:
		return column.BoolValue(held.size() == 0)
	case read == Elements || read == Keys:
		return c.array(held, read == Elements && c.isMap())
	case read == Get:
		if value, found := c.get(held, args.key); found {
			return value
		}
		return args.value
	case read == Contains && !args.key.Null:
		_, found := c.find(held, args.key)
		return column.BoolValue(found)
	case args.key.Null || held.size() == 0:
		return column.Value{Null: true}
	case read == Front || read == Back:
		return held.end(read == Back)
	}
	return held.(tree).nearest(args.key, read == Ceiling)
}

func (c *contents) find(held container, key column.Value) (column.Value, bool) {
	if key, exists := narrow(key, c.Key); exists {
		return held.find(key)
	}
	return column.Value{}, false
}

func (c *contents) get(held container, key column.Value) (column.Value, bool) {
	list, isList := held.(*sequence)
	switch {
	case key.Null:
	case !isList:
		return c.find(held, key)
	case list.at(key) != nil:
		return *list.at(key), true
	}
	return column.Value{}, false
}

func (c *contents) array(held container, ofValues bool) column.Value {
	c.entries, c.packed = held.appendTo(c.entries[:0]), c.packed[:0]
	for _, e := range c.entries {
		if ofValues {
			e.key = e.value
		}
		c.packed = column.PackElement(c.packed, e.key)
	}
	return column.Value{Text: c.arena.String(c.packed)}
}

func (c *contents) reset(window int32) {
	c.catchUp()
	*column.At(&c.now, window), *column.At(&c.before, window) = nil, nil
}

func (c *contents) save(e *column.Encoder, window int32) {
	c.entries = c.of(&c.now, window).appendTo(c.entries[:0])
	e.Count(len(c.entries))
	for _, entry := range c.entries {
		if e.Value(entry.key); c.isMap() {
			e.Value(entry.value)
		}
	}
}

func (c *contents) load(d *column.Decoder, window int32) {
	c.catchUp()
	c.window = window
	for range d.Count() {
		add := change{Put, entry{key: d.Value(c.Key)}}
		if c.isMap() {
			add.value = d.Value(c.Value)
		} else if c.Order == ByPosition {
			add.update = PushBack
		}
		c.update(add)
	}
}

func (c *contents) bytes() int {
	perElement := [...]int{ByPosition: valueBytes, ByInsertion: 4 * valueBytes, ByKey: 3 * valueBytes}[c.Order]
	total := 0
	for _, copies := range [][]container{c.now, c.before} {
		for _, held := range copies {
			if total += 16; held != nil {
				total += perElement * (1 + held.size())
			}
		}
	}
	return total
}
