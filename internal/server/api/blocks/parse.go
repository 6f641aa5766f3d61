package blocks

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// windowKinds has the Kind of a Window for each sql.OverKind.
var windowKinds = []string{
	sql.NoWindow: "", sql.EveryDuration: "every", sql.EveryRows: "every rows", sql.UntilTrue: "until",
	sql.GapDuration: "gap", sql.LastRows: "last rows", sql.LastDuration: "last",
}

// operators are those that have a block. An expression with another on top is a Formula.
var operators = []sql.Operator{
	sql.Add, sql.Sub, sql.Mul, sql.Div, sql.Mod, sql.Concat, sql.Eq, sql.Ne, sql.Lt, sql.Le, sql.Gt, sql.Ge, sql.And, sql.Or, sql.Not,
}

// placeholder stands for the stream where only the clauses around it matter.
var placeholder = &sql.StreamInput{Stream: sql.RelationName{Name: sql.Name{Text: "S"}}}

// Parse returns the diagram of a text, which must be one query over a stream or a merge.
func Parse(source *sql.Source) (*Diagram, error) {
	q, err := parseQuery(source)
	if err != nil {
		return nil, err
	}
	d := &Diagram{Blocks: []Block{}, Where: sql.PrintExpression(q.Where)}
	rest := *q
	rest.Input = placeholder
	switch input := q.Input.(type) {
	case *sql.StreamInput:
		d.Inputs = []Input{inputOf(input)}
	case *sql.MergeInput:
		for _, stream := range input.Streams {
			d.Inputs = append(d.Inputs, inputOf(stream))
		}
		if len(input.Options) > 0 {
			rest.Input = &sql.MergeInput{Streams: []*sql.StreamInput{placeholder, placeholder}, Options: input.Options}
		}
	}
	if d.Inputs == nil || q.Section != nil || q.On != nil || q.Range != nil || len(q.Let) == 0 && hasWindow(q.Input) {
		return nil, notBlocks(q.Position())
	}
	if len(q.Let) > maxBlocks {
		return nil, tooManyBlocks(q.Let[maxBlocks].Name.Pos)
	}
	if q.Time != nil {
		d.Time = sql.PrintExpression(q.Time.Column)
		d.From = sql.PrintExpression(q.Time.From)
		d.To = sql.PrintExpression(q.Time.To)
	}
	for _, column := range q.Let {
		d.Blocks = append(d.Blocks, blockOf(column))
	}
	d.Select = strings.TrimPrefix(printAfterStream(&sql.StreamQuery{Input: placeholder, Selection: sql.Selection{Items: q.Items}}), " select ")
	d.takeName(&rest)
	d.takeTarget(&rest)
	if _, merges := rest.Input.(*sql.MergeInput); !merges { // a merge needs its time in order to parse
		rest.Time = nil
	}
	rest.Let = nil
	rest.Where = nil
	rest.Items = nil
	d.Rest = sql.Print(&rest)
	return d, nil
}

func parseQuery(source *sql.Source) (*sql.StreamQuery, error) {
	statements, err := sql.Parse(source)
	if err != nil {
		return nil, err
	}
	if len(statements) != 1 {
		return nil, sql.Errorf(sql.Pos{}, sql.SyntaxError, "blocks show one query, and here are %d statements", len(statements))
	}
	q, ok := statements[0].(*sql.StreamQuery)
	if !ok {
		return nil, notBlocks(statements[0].Position())
	}
	return q, nil
}

func notBlocks(at sql.Pos) error {
	return sql.Errorf(at, sql.FeatureNotSupported, "only a query that computes columns with let can be shown as blocks").
		WithHint("joins, patterns, cross-sections and #window belong in the editor")
}

func tooManyBlocks(at sql.Pos) error {
	return sql.Errorf(at, sql.ProgramLimitExceeded, "the builder takes %d blocks", maxBlocks).WithHint("use the editor")
}

func hasWindow(input sql.Input) bool {
	stream, ok := input.(*sql.StreamInput)
	return ok && slices.ContainsFunc(stream.Steps, func(step sql.Step) bool { return step.Kind == sql.WindowStep })
}

// printAfterStream prints what follows the placeholder in a query.
func printAfterStream(q *sql.StreamQuery) string { return strings.TrimPrefix(sql.Print(q), "from S") }

// takeName moves the name from a query's @info to the diagram.
func (d *Diagram) takeName(q *sql.StreamQuery) {
	info := q.Annotations.Find("info")
	if info == nil || len(info.Elements) != 1 || info.Value("name") == nil {
		return
	}
	d.Name = info.Value("name").Text
	q.Annotations = slices.DeleteFunc(slices.Clone(q.Annotations), func(a *sql.Annotation) bool { return a == info })
}

// takeTarget moves a plain insert into from a query to the diagram.
func (d *Diagram) takeTarget(q *sql.StreamQuery) {
	out := q.Output
	if out == nil || out.Action != sql.InsertAction || out.Events != sql.CurrentEvents || out.Target.String() != out.Target.Name.Text {
		return
	}
	d.Target = out.Target.Name.Text
	d.PartitionBy = sql.PrintExpression(out.PartitionBy)
	q.Output = nil
}

func inputOf(stream *sql.StreamInput) Input {
	input := Input{Alias: stream.Alias.Text}
	input.Stream = strings.TrimPrefix(sql.Print(&sql.StreamQuery{Input: &sql.StreamInput{Stream: stream.Stream}}), "from ")
	steps := stream.Steps
	if last := len(steps) - 1; last >= 0 && isPlainReorder(steps[last]) {
		input.ReorderBy = sql.PrintExpression(steps[last].Args[0])
		input.ReorderWait = sql.PrintExpression(steps[last].Args[1])
		steps = steps[:last]
	}
	input.Steps = printAfterStream(&sql.StreamQuery{Input: &sql.StreamInput{Stream: placeholder.Stream, Steps: steps}})
	return input
}

func isPlainReorder(step sql.Step) bool {
	return step.Kind == sql.FunctionStep && step.Namespace.Is("reorder") && step.Name.Is("bounded") && len(step.Args) == 2 && len(step.Options) == 0
}

func blockOf(column sql.LetColumn) Block {
	block := Block{Name: column.Name.Text, By: []string{}}
	var args []sql.Expr
	block.Kind, block.Op, args = split(column.Expr)
	block.Args = printAll(args)
	over := column.Over
	if over == nil {
		return block
	}
	block.By = printAll(over.By)
	block.Window = Window{Kind: windowKinds[over.Kind], Size: sql.PrintExpression(over.Until)}
	if over.Size != nil {
		block.Window.Size = sql.PrintExpression(over.Size)
	}
	if over.Aligned != nil {
		block.Window.Aligned = over.Aligned.Text
	}
	if over.Zone != nil {
		block.Window.Zone = over.Zone.Text
	}
	if over.Timeout != nil {
		block.Window.Timeout = sql.PrintExpression(over.Timeout)
	}
	return block
}

// split takes the outermost operator or function off an expression.
func split(e sql.Expr) (kind Kind, op string, args []sql.Expr) {
	switch e := e.(type) {
	case *sql.Binary:
		if slices.Contains(operators, e.Op) {
			return Operator, string(e.Op), []sql.Expr{e.Left, e.Right}
		}
	case *sql.Unary:
		if slices.Contains(operators, e.Op) {
			return Operator, string(e.Op), []sql.Expr{e.X}
		}
	case *sql.Call:
		name := e.Name.Text
		if e.Namespace.Text != "" {
			name = e.Namespace.Text + ":" + name
		}
		if sql.Equal(e, callOf(name, e.Args)) {
			return Function, name, e.Args
		}
	}
	return Formula, "", []sql.Expr{e}
}

func printAll(list []sql.Expr) []string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = sql.PrintExpression(e)
	}
	return texts
}
