// Package blocks turns a let query into the blocks of the console's builder, and back.
//
// A block is one let column. Its inputs are expressions in text, and the wires of the canvas
// are the names in them. Text is the only stored form: printing the diagram of a query
// gives a query with the same plan.
package blocks

// maxBlocks bounds a diagram, since finding each block's error plans the query once for each.
const maxBlocks = 500

// Diagram is a query over one stream or a merge. Unless a field says otherwise, its strings
// are expressions, and one that is empty is absent.
type Diagram struct {
	Name   string  `json:"name"` // plain; that of @info
	Inputs []Input `json:"inputs"`
	Time   string  `json:"time"`
	From   string  `json:"from"`
	To     string  `json:"to"`
	Blocks []Block `json:"blocks"`

	Where       string `json:"where"`
	Select      string `json:"select"` // a select list
	Target      string `json:"target"` // a plain name
	PartitionBy string `json:"partitionBy"`

	// Rest is a query that has the clauses for which the canvas has no place, such as other annotations.
	Rest string `json:"rest"`
}

// Input is a stream with its steps.
type Input struct {
	Stream string `json:"stream"` // a name as it is written
	Steps  string `json:"steps"`  // as they are written; they come before the reorder step
	// These are the arguments of #reorder:bounded.
	ReorderBy   string `json:"reorderBy"`
	ReorderWait string `json:"reorderWait"`
	Alias       string `json:"alias"` // a plain name
}

// Kind says how a block's Op and Args make its expression.
type Kind string

// The kinds of block.
const (
	Function Kind = "function" // Op(Args...)
	Operator Kind = "operator" // between two Args, or before one
	Formula  Kind = "formula"  // its one Arg
)

// Block makes one named column.
type Block struct {
	Name   string   `json:"name"` // plain
	Kind   Kind     `json:"kind"`
	Op     string   `json:"op"`
	Args   []string `json:"args"`
	By     []string `json:"by"`
	Window Window   `json:"window"`
}

// Window is the over clause of a block, without its groups.
type Window struct {
	Kind    string `json:"kind"`    // one of windowKinds
	Size    string `json:"size"`    // a duration, a number of rows, or the condition of until
	Aligned string `json:"aligned"` // plain
	Zone    string `json:"zone"`    // plain
	Timeout string `json:"timeout"`
}
