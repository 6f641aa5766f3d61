package bind

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/scope"
	"github.com/freshet-sql/freshet/sql"
)

// builtInStepNames are the steps from Siddhi's libraries that are not written as extensions.
var builtInStepNames = []string{"str:tokenize", "json:tokenize", "json:tokenizeAsObject", "unique:deduplicate"}

// bindBuiltInStep binds one of builtInStepNames, and reports whether the step is one.
func bindBuiltInStep(b *queryBinder, r rows, step sql.Step) (_ rows, known bool, err error) {
	switch sql.FoldCall(step.Namespace.Text + ":" + step.Name.Text) {
	case "str:tokenize":
		r, err = bindTokenize(b, r, step, "regexp_split_to_array", column.Field{Name: "token", Type: column.String})
	case "json:tokenize":
		r, err = bindTokenize(b, r, step, "json_get_strings", column.Field{Name: "jsonElement", Type: column.String})
	case "json:tokenizeasobject":
		r, err = bindTokenize(b, r, step, "json_get_objects", column.Field{Name: "jsonElement", Type: column.Object})
	case "unique:deduplicate":
		r, err = bindWindow(b, r, step)
		if err == nil {
			r.windowed = windowed{}
			r.node.Retracts = false
		}
	default:
		return r, false, nil
	}
	return r, true, err
}

// bindTokenize repeats each row for each element of the array that a function makes of the step's arguments.
func bindTokenize(b *queryBinder, r rows, step sql.Step, function string, element column.Field) (rows, error) {
	name := step.Namespace.Text + ":" + step.Name.Text
	switch {
	case len(step.Args) != 2:
		return rows{}, sql.Errorf(step.Pos, sql.UndefinedFunction, "#%s takes 2 arguments, not %d", name, len(step.Args)).
			WithHint("give it what to cut, and a pattern or a path")
	case r.expires:
		return rows{}, sql.Errorf(step.Pos, sql.SyntaxError, "#%s goes before the window", name)
	case r.schema().Index(element.Name) >= 0:
		return rows{}, sql.Errorf(step.Pos, sql.DuplicateColumn, "#%s adds a column %q, which the rows have already", name, element.Name)
	}
	if err := b.constants().options("#"+name, step.Options).done(); err != nil {
		return rows{}, err
	}
	array, err := b.binder(r).Bind(&sql.Call{Pos: step.Pos, Name: sql.Name{Pos: step.Name.Pos, Text: function}, Args: step.Args})
	if err != nil {
		return rows{}, err
	}
	r, columns := b.compute(r, array)
	fields := append(r.fields[:len(r.fields):len(r.fields)], field{Field: element, Visibility: scope.Visibility{Qualifiers: r.fields[0].Qualifiers}})
	expand := row.Expand{Schema: rows{fields: fields}.schema(), Array: columns[0]}
	r = b.addNamed(&plan.Node{Name: name, Detail: formatAll(step.Args), Op: expand}, fields, r)
	// No copy of the array goes any further.
	kept := column.Sequence(len(fields))
	return b.pick(r, append(kept[:columns[0]], kept[columns[0]+1:]...)), nil
}
