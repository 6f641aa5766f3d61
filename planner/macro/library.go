package macro

import (
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// library has the functions of streaming queries that are no more than an expression of others.
var library = []struct{ signature, body, help string }{
	{"demean(x)", "x - avg(x)", "This row's x less the mean."},
	{"rescale(x)", "x * 1.0 / sum(abs(x))", "This row's x, scaled so that the magnitudes sum to 1."},
	{"rescale(x, total)", "x * 1.0 * total / sum(abs(x))", "This row's x, scaled so that the magnitudes sum to total."},
	{"winsorize(x, low, high)", "case when x is not null then least(greatest(x, percentile(x, low)), percentile(x, high)) end",
		"This row's x, kept between two percentiles."},
}

var builtIns = parseLibrary()

func parseLibrary() []*sql.DefineFunction {
	var all []*sql.DefineFunction
	for _, entry := range library {
		statement, err := sql.ParseOne("define macro "+entry.signature+" as "+entry.body, sql.Level2)
		if err != nil {
			panic(err)
		}
		all = append(all, statement.(*sql.DefineFunction))
	}
	return all
}

// builtIn returns the macro of the library with a call's name, and if there is a choice, with its number of arguments.
func builtIn(call *sql.Call) *sql.Macro {
	var found *sql.Macro
	for _, d := range builtIns {
		if sql.FoldCall(d.Name.Text) == sql.FoldCall(call.Name.Text) && (found == nil || len(d.Macro.Params) == len(call.Args)) {
			found = d.Macro
		}
	}
	return found
}

// Functions describes the macros of the library.
func Functions() []scalar.Function {
	var list []scalar.Function
	for i, entry := range library {
		list = append(list, scalar.Function{Name: builtIns[i].Name.Text, Group: "macro", Signature: entry.signature, Help: entry.help})
	}
	return list
}
