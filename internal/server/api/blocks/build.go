package blocks

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// reader parses the fields of one part of a diagram. It keeps the first error and goes on,
// so that a part that is half filled in can still be printed.
type reader struct{ err error }

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) failf(format string, args ...any) {
	r.fail(sql.Errorf(sql.Pos{}, sql.SyntaxError, format, args...))
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// optional returns nil for a field that is blank or wrong.
func (r *reader) optional(text string) sql.Expr {
	if isBlank(text) {
		return nil
	}
	e, err := sql.ParseExpression(&sql.Source{Text: text})
	r.fail(err)
	return e
}

// required returns null for a field that is blank or wrong.
func (r *reader) required(text, what string) sql.Expr {
	if e := r.optional(text); e != nil {
		return e
	}
	r.failf("%s is missing", what)
	return &sql.Literal{Kind: sql.NullLiteral, Text: "null"}
}

// literal returns a constant of one of some kinds, or else a zero of the first.
func (r *reader) literal(text, wanted string, kinds ...sql.LiteralKind) *sql.Literal {
	e, _ := sql.ParseExpression(&sql.Source{Text: text}) // what is wanted says more than a syntax error
	if literal, ok := e.(*sql.Literal); ok && slices.Contains(kinds, literal.Kind) && literal.Int >= 0 {
		return literal
	}
	r.failf("expected %s, not %q", wanted, text)
	return &sql.Literal{Kind: kinds[0], Text: "0"}
}

func (r *reader) duration(text string) *sql.Literal {
	return r.literal(text, "a length of time such as 10 min", sql.DurationLiteral)
}

func stringOrNil(text string) *sql.Literal {
	if text == "" {
		return nil
	}
	return &sql.Literal{Kind: sql.StringLiteral, Text: text}
}

// clauses parses a query that is put together from fields, and refuses one that has more than keep takes of it.
func (r *reader) clauses(text, what string, keep func(*sql.StreamQuery) *sql.StreamQuery) *sql.StreamQuery {
	q, err := parseQuery(&sql.Source{Text: text})
	if err != nil {
		r.fail(err)
		return nil
	}
	if sql.Print(keep(q)) != sql.Print(q) {
		r.failf("expected only %s", what)
		return nil
	}
	return q
}

func (r *reader) input(input Input) *sql.StreamInput {
	q := r.clauses("from "+input.Stream+" "+input.Steps, "a stream and its steps", func(q *sql.StreamQuery) *sql.StreamQuery {
		if stream, ok := q.Input.(*sql.StreamInput); ok {
			return &sql.StreamQuery{Input: stream}
		}
		return &sql.StreamQuery{}
	})
	if q == nil {
		return placeholder
	}
	stream := q.Input.(*sql.StreamInput)
	stream.Alias = sql.Name{Text: input.Alias}
	if !isBlank(input.ReorderBy) {
		stream.Steps = append(stream.Steps, sql.Step{
			Kind: sql.FunctionStep, Namespace: sql.Name{Text: "reorder"}, Name: sql.Name{Text: "bounded"},
			Args: []sql.Expr{r.required(input.ReorderBy, "the column to sort by"), r.required(input.ReorderWait, "the time to wait")},
		})
	}
	return stream
}

// source sets the inputs and the time of a query.
func (r *reader) source(d *Diagram, q *sql.StreamQuery) {
	merge := &sql.MergeInput{}
	if earlier, ok := q.Input.(*sql.MergeInput); ok {
		merge.Options = earlier.Options
	}
	for _, input := range d.Inputs {
		merge.Streams = append(merge.Streams, r.input(input))
	}
	q.Time = r.timeClause(d)
	switch len(merge.Streams) {
	case 0:
		r.failf("choose a stream to read")
		q.Input = placeholder
	case 1:
		q.Input = merge.Streams[0]
	default:
		q.Input = merge
		if q.Time == nil {
			r.failf("choose the time column by which the streams are merged")
		}
	}
}

func (r *reader) timeClause(d *Diagram) *sql.TimeClause {
	clause := &sql.TimeClause{From: r.optional(d.From), To: r.optional(d.To)}
	clause.Column, _ = r.optional(d.Time).(*sql.Column)
	switch {
	case clause.Column == nil && (!isBlank(d.Time) || clause.From != nil || clause.To != nil):
		r.failf("choose the column that has the time")
	case clause.From == nil && clause.To != nil:
		r.failf("an end time needs a start time")
	case clause.Column != nil:
		return clause
	}
	return nil
}

func (r *reader) column(block Block) sql.LetColumn {
	column := sql.LetColumn{Name: sql.Name{Text: block.Name}, Expr: r.expression(block), Over: r.over(block)}
	if block.Name == "" {
		r.failf("the column needs a name")
		column.Name.Text = "unnamed"
	}
	return column
}

func (r *reader) expression(block Block) sql.Expr {
	var args []sql.Expr
	for _, text := range block.Args {
		args = append(args, r.required(text, "an input"))
	}
	op := sql.Operator(block.Op)
	isOperator := block.Kind == Operator && slices.Contains(operators, op)
	switch {
	case block.Kind == Function && block.Op != "":
		return callOf(block.Op, args)
	case block.Kind == Formula && len(args) == 1:
		return args[0]
	case isOperator && len(args) == 1 && (op == sql.Not || op == sql.Sub):
		return &sql.Unary{Op: op, X: args[0]}
	case isOperator && len(args) == 2 && op != sql.Not:
		return &sql.Binary{Op: op, Left: args[0], Right: args[1]}
	}
	r.failf("there is no %s %q with %d inputs", block.Kind, block.Op, len(args))
	return r.required("", "the expression")
}

func callOf(name string, args []sql.Expr) *sql.Call {
	if namespace, rest, found := strings.Cut(name, ":"); found {
		return &sql.Call{Namespace: sql.Name{Text: namespace}, Name: sql.Name{Text: rest}, Args: args}
	}
	return &sql.Call{Name: sql.Name{Text: name}, Args: args}
}

func (r *reader) over(block Block) *sql.Over {
	window := block.Window
	kind := slices.Index(windowKinds, window.Kind)
	if kind < 0 {
		r.failf("there is no window %q", window.Kind)
		return nil
	}
	over := &sql.Over{Kind: sql.OverKind(kind)}
	for _, text := range block.By {
		over.By = append(over.By, r.required(text, "a group"))
	}
	switch over.Kind {
	case sql.NoWindow:
		if over.By == nil {
			return nil
		}
	case sql.UntilTrue:
		over.Until = r.required(window.Size, "the condition that ends the window")
	case sql.EveryRows, sql.LastRows:
		over.Size = r.literal(window.Size, "a number of rows", sql.IntLiteral, sql.LongLiteral)
	default:
		over.Size = r.duration(window.Size)
	}
	over.Aligned = stringOrNil(window.Aligned)
	over.Zone = stringOrNil(window.Zone)
	if !isBlank(window.Timeout) {
		over.Timeout = r.duration(window.Timeout)
	}
	return over
}

// output sets the filter, the select list and the target of a query.
func (r *reader) output(d *Diagram, q *sql.StreamQuery) {
	q.Where = r.optional(d.Where)
	if !isBlank(d.Select) {
		selected := r.clauses("from S select "+d.Select, "a list of columns", func(q *sql.StreamQuery) *sql.StreamQuery {
			return &sql.StreamQuery{Input: placeholder, Selection: sql.Selection{Items: q.Items}}
		})
		if selected != nil {
			q.Items = selected.Items
		}
	}
	if d.Target != "" {
		q.Output = &sql.Output{Target: sql.RelationName{Name: sql.Name{Text: d.Target}}, PartitionBy: r.optional(d.PartitionBy)}
	}
}
