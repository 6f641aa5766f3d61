// Package revise works out the catalog that follows when definitions are given new texts.
//
// An [Edit] replaces, adds or removes one definition. All that uses an edited definition is planned
// again from its own text, and does not see the columns that have been added. Nothing here touches state.
//
// This package is part of the engine. Programs use the root package, freshet.
package revise

import (
	"cmp"
	"errors"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/planner/rules"
	"github.com/freshet-sql/freshet/sql"
)

// Edit gives a definition a new text.
type Edit struct {
	Old       *catalog.Definition // nil adds one
	Statement sql.Statement       // nil removes Old
	Names     []string            // as in Definition.QueryNames
	Lineage   catalog.Lineage
}

// Pair is a definition before and after. Either may be nil.
type Pair struct {
	Old, New *catalog.Definition
	// Edited is false for one that only uses an edited one, and for a stream that a new text implies.
	Edited bool
	// Unfit says why one that was not edited can no longer be planned.
	Unfit error
}

// Result is the catalog after some edits.
type Result struct {
	Catalog *catalog.Catalog
	Pairs   []Pair // those with a New are in its order
}

// Apply plans the edits. A definition keeps its place, unless it has to follow one that it now uses.
// The target of an edited query gets the query's new columns.
func Apply(list []rules.Rule, c *catalog.Catalog, edits []Edit) (*Result, error) {
	edits = slices.Clone(edits)
	type fitting struct {
		edit   int
		target string
	}
	tried := map[fitting]bool{}
	for {
		r := &reviser{rules: list, before: c}
		failed, err := r.planAll(withPartitionStreams(c, edits))
		if err == nil {
			return r.result()
		}
		misfit, isMisfit := errors.AsType[*bind.Misfit](err)
		if !isMisfit {
			return nil, err
		}
		at := slices.IndexFunc(edits, func(e Edit) bool { return e.Statement == failed.Statement })
		if tried[fitting{at, misfit.Target.Name}] {
			return nil, misfit.Cause
		}
		tried[fitting{at, misfit.Target.Name}] = true
		edits, err = fitTarget(c, edits, at, misfit)
		if err != nil {
			return nil, err
		}
	}
}

// reviser plans one list of edits. working has all that is not affected, and all that has been planned so far.
type reviser struct {
	rules           []rules.Rule
	before, working *catalog.Catalog
	jobs            []*job // in the order of the old catalog, and then of the added definitions
}

// job is a definition that has to be planned or removed.
type job struct {
	Edit
	edited  bool
	planned []*catalog.Definition // the streams that it implies, and then itself
	unfit   error
}

func (r *reviser) planAll(edits []Edit) (failed *job, err error) {
	if err := r.listJobs(edits); err != nil {
		return nil, err
	}
	inPlanningOrder := slices.SortedStableFunc(slices.Values(r.jobs), func(a, b *job) int {
		return cmp.Compare(stage(a.Statement), stage(b.Statement))
	})
	for _, j := range inPlanningOrder {
		if j.Statement == nil {
			continue
		}
		if !j.edited {
			j.Lineage.Unseen = r.unseenBy(j.Old)
		}
		j.planned, err = planner.Redefine(r.rules, r.working, j.Statement, j.Names, j.Lineage)
		if err != nil && j.edited {
			return j, err
		}
		j.unfit = err
		r.working = r.working.With(j.planned...)
	}
	return nil, nil
}

func (r *reviser) listJobs(edits []Edit) error {
	byOld := map[*catalog.Definition]*job{}
	var edited []*catalog.Definition
	var added []*job
	for _, edit := range edits {
		j := &job{Edit: edit, edited: true}
		if edit.Old == nil {
			added = append(added, j)
			continue
		}
		byOld[edit.Old] = j
		edited = append(edited, edit.Old)
	}
	dependents := r.before.Dependents(edited...)
	for _, d := range dependents {
		statement, err := d.Syntax()
		if err != nil {
			return err
		}
		byOld[d] = &job{Edit: Edit{Old: d, Statement: statement, Names: d.QueryNames(), Lineage: d.Lineage}}
	}
	for _, d := range r.before.Definitions() {
		if j := byOld[d]; j != nil {
			r.jobs = append(r.jobs, j)
		}
	}
	r.jobs = append(r.jobs, added...)
	r.working = r.before.Without(append(edited, dependents...))
	return nil
}

// stage orders statements so that each is planned after all that it can name.
func stage(statement sql.Statement) int {
	const function, relation, derivedRelation, query = 0, 1, 2, 3
	switch s := statement.(type) {
	case *sql.DefineFunction, *sql.App:
		return function
	case *sql.DefineStream, *sql.DefineTable, *sql.DefineWindow, *sql.DefineTrigger:
		return relation
	case *sql.Partition, *sql.CreateView:
		return query
	case *sql.StreamQuery:
		if s.Section == nil || s.Section.Name.Text == "" {
			return query
		}
	}
	return derivedRelation
}

// unseenBy lists the columns that a definition did not know, and those that the edits add to what it uses.
func (r *reviser) unseenBy(d *catalog.Definition) []catalog.ColumnName {
	var unseen []catalog.ColumnName
	for _, used := range d.Uses {
		for _, old := range used.Relations {
			now := r.working.Relation(old.Name)
			if now == nil {
				continue
			}
			for col := range now.Schema {
				was := FormerPlace(old, now, col)
				if was < 0 || !d.Lineage.Sees(old, was) {
					unseen = append(unseen, now.ColumnName(col))
				}
			}
		}
	}
	return unseen
}

// FormerPlace returns where a column of a relation was before the edits, or -1.
func FormerPlace(old, now *catalog.Relation, col int) int {
	renames := Renames(old.Definition, now.Definition)
	return slices.IndexFunc(old.Schema, func(f column.Field) bool {
		return sql.Fold(cmp.Or(renames[f.Name], f.Name)) == sql.Fold(now.Schema[col].Name)
	})
}

// Renames maps the old names of a stream's or table's renamed columns to the new ones.
func Renames(old, next *catalog.Definition) map[string]string {
	former := next.Lineage.Former
	if old.Lineage.Edition == next.Lineage.Edition || len(old.Relations) == 0 || len(former) != len(old.Relations[0].Schema) {
		return nil
	}
	renames := map[string]string{}
	for col, f := range old.Relations[0].Schema {
		if f.Name != former[col].Name {
			renames[f.Name] = former[col].Name
		}
	}
	return renames
}

func (r *reviser) result() (*Result, error) {
	result := &Result{}
	pairs := map[*catalog.Definition]Pair{}
	successors := map[*catalog.Definition][]*catalog.Definition{}
	for _, j := range r.jobs {
		for _, d := range j.planned {
			pairs[d] = Pair{New: d}
		}
		if len(j.planned) > 0 {
			own := j.planned[len(j.planned)-1]
			pairs[own] = Pair{Old: j.Old, New: own, Edited: j.edited}
		} else if j.Old != nil {
			result.Pairs = append(result.Pairs, Pair{Old: j.Old, Edited: j.edited, Unfit: j.unfit})
		}
		successors[j.Old] = append(successors[j.Old], j.planned...)
	}

	order := ordering{placed: map[*catalog.Definition]bool{}}
	for _, d := range r.before.Definitions() {
		if planned, isAffected := successors[d]; isAffected {
			order.place(planned...)
		} else {
			order.place(d)
		}
	}
	order.place(successors[nil]...)
	for _, d := range order.list {
		if pair, isAffected := pairs[d]; isAffected {
			result.Pairs = append(result.Pairs, pair)
		}
	}
	result.Catalog = catalog.New(order.list...)
	return result, checkNames(result)
}

// ordering lists definitions as they are placed, each after those that it uses.
type ordering struct {
	list   []*catalog.Definition
	placed map[*catalog.Definition]bool
}

func (o *ordering) place(definitions ...*catalog.Definition) {
	for _, d := range definitions {
		if !o.placed[d] {
			o.placed[d] = true
			o.place(d.Uses...)
			o.list = append(o.list, d)
		}
	}
}

// checkNames does for the names of queries what the binder does when it is not given them.
func checkNames(result *Result) error {
	uses := map[string]int{}
	for _, d := range result.Catalog.Definitions() {
		for _, name := range d.QueryNames() {
			uses[sql.Fold(name)]++
		}
	}
	for _, pair := range result.Pairs {
		if pair.New == nil || !pair.Edited {
			continue
		}
		for _, name := range pair.New.QueryNames() {
			if uses[sql.Fold(name)] > 1 {
				return sql.Errorf(pair.New.Statement.Position(), sql.DuplicateObject, "query %q already exists", name).
					WithHint("choose another name, or drop that one first")
			}
		}
	}
	return nil
}
