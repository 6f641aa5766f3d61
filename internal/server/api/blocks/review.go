package blocks

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// Review is the text of a diagram, and the first error of each of its parts.
type Review struct {
	Text    string
	Unnamed string // Text without @info, as alter query takes it
	Preview string // a query of the input's columns and those of the blocks that have no error

	Input  error
	Blocks []error
	Output error
}

// Review prints a diagram, however unfinished, and asks check about the query and its parts.
func (d *Diagram) Review(check func(sql.Statement) error) (*Review, error) {
	if len(d.Blocks) > maxBlocks {
		return nil, tooManyBlocks(sql.Pos{})
	}
	q, review, err := d.build()
	if err != nil {
		return nil, err
	}
	review.Unnamed = layout(q)
	review.Text = layout(named(q, d.Name))
	if review.Input != nil {
		return review, nil
	}
	// The planner reads a statement's text too, so it gets the query as the user would send it.
	checkText := func(q *sql.StreamQuery) error {
		parsed, err := parseQuery(&sql.Source{Text: sql.Print(tidy(q))})
		if err != nil {
			return err
		}
		return check(parsed)
	}
	withColumns := func(columns []sql.LetColumn) *sql.StreamQuery {
		return &sql.StreamQuery{Input: q.Input, Time: q.Time, Let: columns}
	}
	review.Input = checkText(withColumns(nil))
	if review.Input != nil {
		return review, nil
	}
	sound := soundColumns(q.Let, review.Blocks, func(columns []sql.LetColumn) error { return checkText(withColumns(columns)) })
	review.Preview = sql.Print(tidy(withColumns(sound)))
	if review.Output == nil && len(sound) == len(q.Let) {
		review.Output = checkText(q)
	}
	return review, nil
}

// build returns the syntax of a diagram, and the errors in its fields.
func (d *Diagram) build() (*sql.StreamQuery, *Review, error) {
	q := &sql.StreamQuery{}
	if d.Rest != "" {
		var err error
		q, err = parseQuery(&sql.Source{Text: d.Rest})
		if err != nil {
			return nil, nil, err
		}
	}
	review := &Review{}
	var input, output reader
	input.source(d, q)
	review.Input = input.err
	q.Let = nil
	for _, block := range d.Blocks {
		var fields reader
		q.Let = append(q.Let, fields.column(block))
		review.Blocks = append(review.Blocks, fields.err)
	}
	output.output(d, q)
	review.Output = output.err
	return q, review, nil
}

// soundColumns returns the columns that can be planned, and sets the errors of the others. The planner stops
// at its first error, so if there is one, the columns are added one by one, each after those that it uses.
func soundColumns(columns []sql.LetColumn, errs []error, check func([]sql.LetColumn) error) (sound []sql.LetColumn) {
	if !slices.ContainsFunc(errs, func(err error) bool { return err != nil }) && check(columns) == nil {
		return columns
	}
	visited := make([]bool, len(columns))
	isSound := make([]bool, len(columns))
	var visit func(i int)
	visit = func(i int) {
		if visited[i] {
			return
		}
		visited[i] = true
		for _, used := range usedColumns(columns, i) {
			visit(used)
			if errs[i] != nil || isSound[used] {
				continue
			}
			name := columns[used].Name.Text
			errs[i] = sql.Errorf(sql.Pos{}, sql.UndefinedColumn, "it uses %s, which has an error", name)
			if errs[used] == nil { // its visit has not ended
				errs[i] = sql.Errorf(sql.Pos{}, sql.UndefinedColumn, "it uses %s, which needs this column in turn", name)
			}
		}
		if errs[i] == nil {
			errs[i] = check(append(slices.Clip(sound), columns[i]))
		}
		if errs[i] == nil {
			isSound[i] = true
			sound = append(sound, columns[i])
		}
	}
	for i := range columns {
		visit(i)
	}
	return sound
}

// usedColumns lists the other columns that one names.
func usedColumns(columns []sql.LetColumn, i int) (used []int) {
	expressions := []sql.Expr{columns[i].Expr}
	if over := columns[i].Over; over != nil {
		expressions = slices.Concat(expressions, over.By, []sql.Expr{over.Until})
	}
	for _, e := range expressions {
		sql.Walk(e, func(e sql.Expr) bool {
			reference, ok := e.(*sql.Column)
			if !ok || reference.Qualifier.Text != "" {
				return true
			}
			other := slices.IndexFunc(columns, func(c sql.LetColumn) bool { return c.Name.Is(reference.Name.Text) })
			if other >= 0 && other != i {
				used = append(used, other)
			}
			return true
		})
	}
	return used
}

// tidy returns a query as one would write it: columns with equal windows name one, and a time that nothing uses is left out.
func tidy(q *sql.StreamQuery) *sql.StreamQuery {
	tidied := *q
	if _, merges := q.Input.(*sql.MergeInput); !merges && len(q.Let) == 0 && q.Time != nil && q.Time.From == nil {
		tidied.Time = nil
	}
	tidied.Let = slices.Clone(q.Let)
	windows := map[string]*sql.Over{}
	for i, column := range tidied.Let {
		if column.Over == nil || column.Over.Kind == sql.NoWindow {
			continue
		}
		text := sql.Print(&sql.StreamQuery{Let: []sql.LetColumn{{Over: column.Over}}})
		if windows[text] == nil {
			windows[text] = column.Over
		}
		tidied.Let[i].Over = windows[text]
	}
	return &tidied
}

func named(q *sql.StreamQuery, name string) *sql.StreamQuery {
	if name == "" {
		return q
	}
	info := &sql.Annotation{Name: sql.Name{Text: "info"}, Elements: []sql.Element{{Key: sql.Name{Text: "name"}, Value: stringOrNil(name)}}}
	withName := *q
	withName.Annotations = append(sql.Annotations{info}, q.Annotations...)
	return &withName
}

// layout prints a query with each let column on a line of its own.
func layout(q *sql.StreamQuery) string {
	text := strings.TrimSpace(sql.Layout(&sql.Source{Text: sql.Print(tidy(q))}))
	printed, err := parseQuery(&sql.Source{Text: text})
	if err != nil { // the review says what is wrong
		return text
	}
	breakAt := func(at int, indent string) {
		text = strings.TrimRight(text[:at], " \n") + "\n" + indent + text[at:]
	}
	if printed.Output != nil {
		breakAt(printed.Output.Offset, "")
	}
	for i, column := range slices.Backward(printed.Let) {
		at := column.Name.Pos.Offset
		if i == 0 {
			breakAt(strings.LastIndex(text[:at], "let"), "")
		} else {
			breakAt(at, "    ")
		}
	}
	return text
}
