package planner

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// query is the streaming query that is being planned.
type query struct {
	syntax *sql.StreamQuery // nil for a definition that only runs like a query
	label  *operators.Query
	entry  *catalog.Query
	purge  int64 // after how many idle microseconds a key is forgotten; 0 is never
	// showsHaving is set if having drops no row, and is a part of the last selected column.
	showsHaving bool

	searches []*search
	window   plannedWindow // its last, if any
}

func (b *builder) defineQuery(q *sql.StreamQuery) error {
	b.def.Kind = catalog.StreamQuery
	if err := b.planQuery(q); err != nil {
		return err
	}
	b.def.Name = b.def.Queries[0].Name
	return nil
}

func (b *builder) planQuery(q *sql.StreamQuery) error {
	name, err := b.nameOf(q.Annotations, "query", b.catalog.QueryCount()+len(b.def.Queries))
	if err != nil {
		return err
	}
	b.query = &query{syntax: q, label: &operators.Query{Name: name, Pos: q.Position()},
		entry: &catalog.Query{Name: name, Text: q.Text(), Definition: b.def}}
	defer func() { b.query = nil }()
	b.def.Queries = append(b.def.Queries, b.query.entry)
	if err := b.annotateQuery(q.Annotations); err != nil {
		return err
	}
	selected, err := b.rated(q)
	if err != nil {
		return err
	}
	return b.output(selected, q)
}

// body plans everything up to the output clause, and returns the selected rows.
func (b *builder) body(q *sql.StreamQuery) (rows, error) {
	if join, ok := q.Input.(*sql.JoinInput); ok && join.Engine == sql.WindowJoin {
		return b.windowJoin(join, q)
	}
	if in, ok := q.Input.(*sql.StreamInput); ok && eventWindowOf(in) >= 0 {
		return b.eventWindow(in, q)
	}
	if b.isOnDemand(q) {
		return b.onDemand(q)
	}
	r, err := b.source(q)
	switch {
	case err != nil:
	case q.Section != nil:
		return b.crossSection(r, q)
	case q.Let != nil || q.Time != nil:
		r, err = b.let(r, q)
	}
	if err == nil {
		r, err = b.filter(r, q.Where)
	}
	if err != nil {
		return rows{}, err
	}
	return b.selection(r, q)
}

func (b *builder) source(q *sql.StreamQuery) (rows, error) {
	switch in := q.Input.(type) {
	case *sql.StreamInput:
		return b.input(in)
	case *sql.MergeInput:
		return b.merge(in, q)
	case *sql.PatternInput:
		return b.pattern(in, q)
	case *sql.JoinInput:
		if in.Engine == sql.SiddhiJoin {
			return b.siddhiJoin(in, q)
		}
		return b.engineJoin(in, q)
	}
	return b.start(), nil
}

// nameOf returns the name that @info gives, or else the first free one of prefix1, prefix2 and so on after taken.
func (b *builder) nameOf(annotations sql.Annotations, prefix string, taken int) (string, error) {
	if len(b.names) > 0 {
		name := b.names[0]
		b.names = b.names[1:]
		return name, nil
	}
	if given := infoName(annotations); given != nil {
		if b.once == nil && b.nameIsTaken(given.Text) {
			return "", sql.Errorf(given.Pos, sql.DuplicateObject, "%s %q already exists", prefix, given.Text).
				WithHint("choose another name, or run: drop %s %s", prefix, sql.Backquote(given.Text))
		}
		return given.Text, nil
	}
	for n := taken + 1; ; n++ {
		if name := fmt.Sprint(prefix, n); !b.nameIsTaken(name) {
			return name, nil
		}
	}
}

func infoName(annotations sql.Annotations) *sql.Literal {
	info := annotations.Find("info")
	if info == nil {
		return nil
	}
	if name := info.Value("name"); name != nil {
		return name
	}
	return info.Value("")
}

func (b *builder) nameIsTaken(name string) bool {
	return b.catalog.Query(name) != nil || b.catalog.Partition(name) != nil ||
		slices.ContainsFunc(b.def.Queries, func(q *catalog.Query) bool { return sql.Fold(q.Name) == sql.Fold(name) })
}
