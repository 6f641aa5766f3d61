package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/internal/server/feed"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/sql"
)

// job is the statements of query files, and the files that they read and write.
type job struct {
	*feed.Feed
	cmd           *cobra.Command
	before, after []sql.Statement // the inputs
	read          map[string]bool // the folded names in statements that read rows
	appended      []feed.File     // the outputs that the feed leaves to sinks
	unfed         []string        // the streams that queries read and nothing gives a row
}

// open plans the statements in an engine of its own first, so that a mistake in
// them or in the flags is found before any file is overwritten.
func (f *fileFlags) open(cmd *cobra.Command, statements []sql.Statement, config feed.Config, printResults bool) (*job, error) {
	j := &job{cmd: cmd, before: statements, read: map[string]bool{}}
	if len(f.in)+len(f.sources) > 0 || f.logged {
		j.before, j.after = splitAtInput(statements)
	}
	for _, s := range statements {
		if view, isView := s.(*sql.CreateView); !session.Defines(s) || isView && !view.Materialized {
			j.noteReads(s)
		}
	}
	c, err := planAhead(cmd.Context(), statements)
	if err != nil {
		return nil, err
	}
	flags := *f
	sources, results := j.ends(c)
	if len(f.out) == 0 && printResults {
		results = slices.DeleteFunc(results, func(r *catalog.Relation) bool { return slices.Contains(f.sunk, r.Name) })
		for _, r := range results {
			flags.out = append(flags.out, r.Name+"="+feed.Standard)
		}
		if len(results) == 0 {
			flags.outOptions = nil
		}
	}
	if err := flags.resolve(&config, c, sources, results); err != nil {
		return nil, usageError{err}
	}
	if err := checkNotOverwritten(statements, config.Outputs); err != nil {
		return nil, usageError{err}
	}
	if config.Resumes {
		j.appended = slices.DeleteFunc(slices.Clone(config.Outputs), func(out feed.File) bool { return !out.CanAppend() })
		config.Outputs = slices.DeleteFunc(config.Outputs, feed.File.CanAppend)
	}
	j.unfed = unfed(sources, c, statements, config.Inputs)
	config.Stdin = cmd.InOrStdin()
	config.Stdout = cmd.OutOrStdout()
	j.Feed, err = feed.Open(cmd.Context(), c, config)
	return j, err
}

func (j *job) noteReads(s sql.Statement) {
	if insert, ok := s.(*sql.Insert); ok && insert.Rows() != nil {
		return
	}
	if _, ok := s.(*sql.Flush); !ok {
		for _, name := range sql.Mentions(s) {
			j.read[name] = true
		}
	}
}

// reads reports whether a statement may read the retained rows of a stream.
func (j *job) reads(stream string) bool {
	if stream == catalog.Rejected {
		stream = "rejected"
	}
	return j.read[sql.Fold(stream)]
}

func returnsRows(s sql.Statement) bool {
	switch s := s.(type) {
	case *sql.StreamQuery:
		return bind.ReturnsRows(s)
	case *sql.Select, *sql.Copy, *sql.Explain:
		return true
	}
	return false
}

// splitAtInput puts the inputs after the last definition and the plain inserts that
// follow it. A statement that returns rows waits for the inputs wherever it stands.
func splitAtInput(statements []sql.Statement) (before, after []sql.Statement) {
	end := 0
	for i, s := range statements {
		if insert, ok := s.(*sql.Insert); session.Defines(s) || i == end && ok && insert.Rows() != nil {
			end = i + 1
		}
	}
	for i, s := range statements {
		if i < end && !returnsRows(s) {
			before = append(before, s)
		} else {
			after = append(after, s)
		}
	}
	return before, after
}

// planAhead returns the catalog after the last definition.
func planAhead(ctx context.Context, statements []sql.Statement) (*catalog.Catalog, error) {
	draft := session.NewDraft(nil)
	before, after := splitAtInput(statements)
	if err := draft.CheckAll(ctx, before); err != nil {
		return nil, err
	}
	c := draft.Catalog()
	if err := draft.CheckAll(ctx, after); err != nil {
		return nil, err
	}
	if len(before) == 0 {
		c = draft.Catalog()
	}
	return c, nil
}

// ends returns the streams that no query writes, and those that queries write and nothing reads.
func (j *job) ends(c *catalog.Catalog) (sources, results []*catalog.Relation) {
	written := map[*catalog.Relation]bool{}
	for _, d := range c.Definitions() {
		for _, target := range d.Targets {
			written[target] = true
		}
	}
	for _, r := range c.Relations() {
		switch {
		case r.Kind != catalog.Stream || r.IsBuiltIn() || r.Name[0] == '!' || r.Name[0] == '#':
		case !written[r]:
			sources = append(sources, r)
		case !c.IsRead(r) && !j.reads(r.Name):
			results = append(results, r)
		}
	}
	return sources, results
}

// unfed returns the names of the sources that queries read, and that have no input, connector or statement to feed them.
func unfed(sources []*catalog.Relation, c *catalog.Catalog, statements []sql.Statement, inputs []feed.File) (names []string) {
	fed := map[*catalog.Relation]bool{}
	for _, in := range inputs {
		fed[in.Relation] = true
	}
	for _, s := range statements {
		if insert, ok := s.(*sql.Insert); ok {
			fed[c.Relation(catalog.NameOf(insert.Table))] = true
		}
	}
	for _, r := range sources {
		if !fed[r] && c.IsRead(r) && r.Annotations.Find("source") == nil {
			names = append(names, r.Name)
		}
	}
	return names
}

// define runs the statements that come before the inputs.
func (j *job) define(s *session.Session) error {
	if err := j.Attach(j.cmd.Context()); err != nil {
		return err
	}
	return j.execute(s, j.before)
}

// finish feeds the inputs, and runs the statements that come after them.
func (j *job) finish(s *session.Session) error {
	if err := j.Run(j.cmd.Context()); err != nil {
		return err
	}
	return j.execute(s, j.after)
}

func (j *job) execute(s *session.Session, statements []sql.Statement) error {
	for _, statement := range statements {
		err := s.Run(j.cmd.Context(), statement, func(ctx context.Context, result *session.Result) error {
			if err := j.Sync(); err != nil {
				return err
			}
			return printResult(ctx, j.cmd.OutOrStdout(), result)
		})
		if err == nil {
			err = j.Attach(j.cmd.Context())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
