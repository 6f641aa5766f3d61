package replay

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// completion gathers statements, and the stored definitions that they need.
type completion struct {
	stored     *catalog.Catalog
	session    *session.Session
	adopted    map[*catalog.Definition]bool
	statements []sql.Statement
}

// Complete puts before each statement the stored definitions of the names that it uses
// without their being defined, with the queries that lead to them.
func Complete(ctx context.Context, statements []sql.Statement, stored *catalog.Catalog) ([]sql.Statement, error) {
	c := &completion{stored: stored, session: session.NewDraft(nil), adopted: map[*catalog.Definition]bool{}}
	for _, statement := range statements {
		if c.session.Check(ctx, statement) == nil {
			c.statements = append(c.statements, statement)
			continue
		}
		if err := c.adoptFor(ctx, statement); err != nil {
			return nil, err
		}
		if err := c.add(ctx, statement); err != nil {
			return nil, err
		}
	}
	return c.statements, nil
}

func (c *completion) add(ctx context.Context, statement sql.Statement) error {
	c.statements = append(c.statements, statement)
	return c.session.Check(ctx, statement)
}

// adoptFor adds what a statement mentions. A stream that it writes is its own, even if the server has one of that name.
func (c *completion) adoptFor(ctx context.Context, statement sql.Statement) error {
	needed := map[*catalog.Definition]bool{}
	written := targetsOf(statement)
	for _, name := range sql.Mentions(statement) {
		if r := c.stored.Relation(name); r != nil && (!r.IsStream() || !slices.Contains(written, name)) {
			c.need(r.Definition, needed)
		} else if d := c.stored.FunctionDefinition(name); d != nil {
			c.need(d, needed)
		}
	}
	for _, d := range c.stored.Definitions() {
		if !needed[d] {
			continue
		}
		parsed, err := sql.Parse(&sql.Source{Name: "the server's " + string(d.Kind) + " " + d.Name, Text: d.Text, Level: d.Level()})
		if err == nil {
			err = c.add(ctx, parsed[0])
		}
		c.adopted[d] = true
		if err != nil {
			return err
		}
	}
	return nil
}

// need notes a definition, what it uses, and the queries that write to it.
func (c *completion) need(d *catalog.Definition, needed map[*catalog.Definition]bool) {
	own := c.session.Catalog()
	isDefined := slices.ContainsFunc(d.Relations, func(r *catalog.Relation) bool { return own.Relation(r.Name) != nil })
	if needed[d] || c.adopted[d] || isDefined || d.Function != nil && own.Function(d.Name) != nil {
		return
	}
	needed[d] = true
	for _, used := range d.Uses {
		c.need(used, needed)
	}
	for _, writer := range c.stored.Definitions() {
		if slices.ContainsFunc(writer.Targets, func(r *catalog.Relation) bool { return r.Definition == d }) {
			c.need(writer, needed)
		}
	}
}

// targetsOf returns the folded names that the queries of a statement write to.
func targetsOf(statement sql.Statement) (names []string) {
	switch s := statement.(type) {
	case *sql.StreamQuery:
		if s.Output != nil {
			names = append(names, sql.Fold(catalog.NameOf(s.Output.Target)))
		}
	case *sql.Partition:
		for _, q := range s.Queries {
			names = append(names, targetsOf(q)...)
		}
	}
	return names
}
