package scalar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func (b *Binder) quantified(e *sql.Quantified) (*Expr, error) {
	if e.Array == nil {
		return nil, misplaced(e)
	}
	args, err := b.BindAll(e.X, e.Array)
	if err != nil {
		return nil, err
	}
	element := Column(1, args[0].Type)
	if args[1].Type.IsArray() {
		element.Type = args[1].Type.Elem()
	}
	if !args[1].Type.IsArray() && !args[1].open() || element.Type.IsArray() {
		return nil, sql.Errorf(args[1].Pos, sql.DatatypeMismatch, "any and all compare a single value with an array or a subquery")
	}
	element.Type = cmp.Or(element.Type, column.String)
	// Binding the operator for one element finds the overload, and the types that it takes.
	test, err := b.builtin(e.Pos, string(e.Op), args[0], element)
	if err != nil {
		return nil, err
	}
	if test.Type != column.Bool || len(test.args) != 2 || test.args[1].Type.IsArray() {
		return nil, sql.Errorf(e.Pos, sql.DatatypeMismatch, "operator %s cannot be used with any or all", e.Op)
	}
	quantifier := quantifierCallee{test: test.callee, value: test.args[0].Type, element: test.args[1].Type, all: e.All}
	return b.invoke(e.Pos, quantifier.overload(), column.Unknown, args)
}

// quantifierCallee tests a value against each element of an array, for any or all.
type quantifierCallee struct {
	test           callee
	value, element column.Type
	all            bool
}

func (c quantifierCallee) overload() *overload {
	test := c.test.overload()
	name := test.name + " any"
	if c.all {
		name = test.name + " all"
	}
	row := func(s *site, args []column.Value) (column.Value, error) {
		array := args[1]
		if array.Null {
			return column.Value{Null: !s.call.lenient}, nil
		}
		result := column.BoolValue(c.all)
		tester := site{call: s.call, fn: test}
		for element := range array.Elements() {
			args[1] = element
			outcome, err := tester.apply(args)
			if err != nil || !outcome.Null && outcome.True() != c.all {
				return outcome, err
			}
			result.Null = result.Null || outcome.Null
		}
		return result, nil
	}
	o := general(column.Bool, of(c.value, column.ArrayOf(c.element)), row).with(seesNulls).implements(c, name)
	if c.isMembership() {
		scan := o.kernel
		o.kernel = func(s *site) kernel { return (&arraySearch{site: s, negated: c.all, scan: scan(s)}).run }
	}
	return o
}

// isMembership reports whether it is SQL's = any or <> all, over values that a hash table can hold.
func (c quantifierCallee) isMembership() bool {
	op := sql.Eq
	if c.all {
		op = sql.Ne
	}
	return c.test == comparisonCallee{op, c.element, SQL} && (c.element == column.String || !c.element.InTexts())
}

// arraySearch looks values up in a hash table where the rows of a batch all have the same long array.
type arraySearch struct {
	*site
	negated bool
	scan    kernel // for any other batch

	array    string // that contains was made of
	contains rowFunc
}

func (a *arraySearch) run(args []*column.Vector) {
	const fewestRows, fewestBytes = 16, 64
	values, arrays := args[0], args[1]
	if len(a.live) < fewestRows {
		a.scan(args)
		return
	}
	array := arrays.Value(int(a.live[0]))
	differs := func(i int32) bool { return arrays.Value(int(i)) != array }
	if array.Null || len(array.Text) < fewestBytes || slices.ContainsFunc(a.live, differs) {
		a.scan(args)
		return
	}
	if array.Text != a.array {
		array.Text = strings.Clone(array.Text)
		a.array = array.Text
		a.contains = membershipCallee{array, SQL}.overload().row
	}
	wanted := make([]column.Value, 1)
	for _, i := range a.live {
		wanted[0] = values.Value(int(i))
		found, _ := a.contains(nil, wanted)
		result := column.BoolValue(found.True() != a.negated)
		result.Null = found.Null || wanted[0].Null
		a.out.Set(int(i), result)
	}
}
