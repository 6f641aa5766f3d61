package planner

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/extension"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/planner/macro"
)

// Functions lists every function that a query can call, in order of name.
func Functions(c *catalog.Catalog) []scalar.Function {
	list := slices.Concat(scalar.Functions(), aggregate.Functions(), bind.LetFunctions(), macro.Functions())
	for _, x := range extension.All() {
		list = append(list, scalar.Function{Name: x.Name, Group: "step", Signature: "#" + x.Signature, Help: x.Help, Example: x.Example})
	}
	for _, d := range c.Definitions() {
		if f := d.Function; f != nil {
			results := f.Results.String()
			if len(f.Results) == 1 {
				results = f.Results[0].Type.String()
			}
			list = append(list, scalar.Function{Name: f.Name, Group: "user",
				Signature: f.Name + f.Params.String() + " " + results, Help: d.Text})
		}
	}
	slices.SortStableFunc(list, func(a, b scalar.Function) int { return strings.Compare(a.Name, b.Name) })
	return list
}
