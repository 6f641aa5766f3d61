package scalar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// maxNodes bounds the size of an expression, with between, case and the like written out.
const maxNodes = 250_000

// Apply calls a function, or an operator in its SQL spelling.
func (b *Binder) Apply(pos sql.Pos, name string, args ...*Expr) (*Expr, error) {
	if b.User != nil && !isOperator(name) {
		if user := b.User(name); user != nil {
			return b.applyUser(pos, user, args)
		}
	}
	return b.builtin(pos, name, args...)
}

// builtin is Apply without the user's functions, which cannot change what an operator means.
func (b *Binder) builtin(pos sql.Pos, name string, args ...*Expr) (*Expr, error) {
	f := lookup(name)
	switch {
	case f == nil:
		return nil, unknownFunction(pos, name)
	case pos.Level() < f.level:
		return nil, sql.NotYet(pos, "the function "+f.Name)
	}
	if exact, err := b.applyExact(pos, f.Name, args); exact != nil || err != nil {
		return exact, err
	}
	if f.rewrite != nil && len(args) >= f.fewest && len(args) <= f.most {
		return f.rewrite(b, pos, args)
	}
	return b.resolve(pos, f, args)
}

// instead says what does the job of a Siddhi library, or of a function of another dialect.
var instead = map[string]string{
	"map":      "a map is an object: use json_build_object, json_set and ->, or a hash_map in let",
	"list":     "a list is an array: use [a, b], size, return_value and insert_value, or a vector in let",
	"js":       "define a function whose body is in expr",
	"previous": "a streaming query has it in let, and SQL has lag(x) over (...)",
}

func unknownFunction(pos sql.Pos, name string) error {
	if isOperator(name) {
		return sql.Errorf(pos, sql.UndefinedFunction, "there is no operator %s", name)
	}
	if prefix, _, _ := strings.Cut(sql.Fold(name), ":"); instead[prefix] != "" {
		return sql.Errorf(pos, sql.UndefinedFunction, "there is no function %s", name).WithHint("%s", instead[prefix])
	}
	var names []string
	for _, f := range Functions() {
		names = append(append(names, f.Name), f.Aliases...)
	}
	return sql.Errorf(pos, sql.UndefinedFunction, "there is no function %s", name).
		WithHint("freshet.functions lists all functions").Suggest(name, names)
}

// resolve calls the overload whose parameters are nearest to the arguments; the first, among equals.
func (b *Binder) resolve(pos sql.Pos, f *function, args []*Expr) (*Expr, error) {
	var best *overload
	var bestElement column.Type
	least := never
	for _, o := range f.overloads {
		if o.absent[b.Dialect] || !o.takes(len(args)) || pos.Level() < o.level {
			continue
		}
		element := elementType(o, args)
		if cost := b.callCost(o, element, args); cost < least {
			best, bestElement = o, element
			least = cost
		}
	}
	if best == nil {
		err := mismatch(pos, f.Name, args)
		if f.Signature != "" {
			return nil, err.WithHint("write %s, as in %s", f.Signature, f.Example)
		}
		return nil, err
	}
	return b.invoke(pos, best, bestElement, args)
}

func mismatch(pos sql.Pos, name string, args []*Expr) *sql.Error {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.Type.String()
	}
	if isOperator(name) || name == "not" {
		return sql.Errorf(pos, sql.UndefinedFunction, "operator %s does not apply to %s", name, strings.Join(names, " and ")).
			WithHint("convert an operand with cast(x as type)")
	}
	return sql.Errorf(pos, sql.UndefinedFunction, "function %s does not take (%s)", name, strings.Join(names, ", "))
}

// elementType is what anyElement means in a call.
func elementType(o *overload, args []*Expr) column.Type {
	var elements []*Expr
	for i, arg := range args {
		if o.param(i) == anyElement {
			elements = append(elements, arg)
		} else if o.param(i) == anyArray && arg.Type.IsArray() {
			elements = append(elements, &Expr{Type: arg.Type.Elem()})
		}
	}
	t, _ := commonType(elements)
	return cmp.Or(t, column.String)
}

// settle returns the type that a parameter or result has in a call with that type of element.
func settle(t, element column.Type) column.Type {
	switch t {
	case anyElement:
		return element
	case anyArray:
		return column.ArrayOf(element)
	default:
		return t
	}
}

// callCost says how far the arguments are from an overload's parameters.
func (b *Binder) callCost(o *overload, element column.Type, args []*Expr) int {
	total := 0
	for i, arg := range args {
		if o.param(i) == anyType {
			total++
			continue
		}
		if element.IsArray() && (o.param(i) == anyArray || o.result == anyArray) {
			return never
		}
		t := settle(o.param(i), element)
		cost := b.cost(arg, t)
		if cost == never {
			return never
		}
		// An operand without a type of its own is first taken for one like its partner.
		if arg.open() && cost < unreadable && len(args) == 2 && !args[1-i].open() && args[1-i].Type == t {
			cost = 0
		}
		total += cost
		if o.check(i, arg) != nil {
			total += unreadable
		}
	}
	return total
}

// invoke converts the arguments to o's parameters, and folds the call if it can.
func (b *Binder) invoke(pos sql.Pos, o *overload, element column.Type, args []*Expr) (*Expr, error) {
	converted := make([]*Expr, len(args))
	for i, arg := range args {
		converted[i] = arg
		if o.param(i) != anyType {
			var err error
			converted[i], err = b.coerce(arg, settle(o.param(i), element))
			if err != nil {
				return nil, err
			}
		}
		if err := o.check(i, converted[i]); err != nil {
			return nil, placed(cmp.Or(arg.Pos, pos), err)
		}
	}
	e := newCall(pos, o, settle(o.result, element), converted...)
	e.lenient = b.Dialect == Streaming
	e.flavor = flavorOfCall(e, args)
	// A failure waits for a row to reach it: the call may be in a branch that none takes.
	e, _ = fold(e, o)
	return bounded(e)
}

func bounded(e *Expr) (*Expr, error) {
	if e.size > maxNodes {
		return nil, sql.Errorf(e.Pos, sql.StatementTooComplex, "the expression has more than %d parts", maxNodes)
	}
	return e, nil
}

// fold computes a call of constants. With an error it returns the call.
func fold(e *Expr, fn *overload) (*Expr, error) {
	if e.Volatile() || slices.ContainsFunc(e.args, func(arg *Expr) bool { return arg.form != constantForm }) {
		return e, nil
	}
	values := make([]column.Value, len(e.args))
	for i, arg := range e.args {
		values[i] = arg.value
	}
	value, err := (&site{call: e, fn: fn}).apply(values)
	if err != nil {
		return e, err
	}
	value.Text = strings.Clone(value.Text) // frees the site's arena
	folded := constantAt(e.Pos, value)
	folded.flavor = e.flavor
	return folded, nil
}
