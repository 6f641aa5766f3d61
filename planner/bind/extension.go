package bind

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/extensions"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/extension"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// bindStreamFunction binds a step such as #reorder:kslack(ts).
func bindStreamFunction(b *queryBinder, r rows, step sql.Step) (rows, error) {
	if bound, known, err := bindBuiltInStep(b, r, step); known {
		return bound, err
	}
	x, err := findExtension(step)
	if err != nil {
		return rows{}, err
	}
	if err := b.constants().options("#"+x.Name, step.Options).done(); err != nil {
		return rows{}, err
	}
	if len(step.Args) < x.MinArgs || len(step.Args) > x.MaxArgs {
		return rows{}, sql.Errorf(step.Pos, sql.UndefinedFunction, "#%s cannot take %d arguments", x.Name, len(step.Args)).
			WithHint("it is #%s", x.Signature)
	}
	c := &extensionCall{b: b, input: r, step: step, name: x.Name, fields: slices.Clone(r.fields)}
	for i := range r.fields {
		c.values = append(c.values, r.column(i))
	}
	spec := extension.Plan(x, c)
	if c.err != nil {
		return rows{}, c.err
	}
	spec.Visible = len(r.fields)
	spec.Stream = r.stream
	r = b.project(r, c.values, c.fields)
	spec.Schema = r.schema()
	return b.add(&plan.Node{Name: x.Name, Detail: formatAll(step.Args), Op: spec}, r), nil
}

func findExtension(step sql.Step) (extensions.Extension, error) {
	name := step.Name.Text
	if step.Namespace.Text != "" {
		name = step.Namespace.Text + ":" + name
	}
	var names []string
	for _, x := range extension.All() {
		if sql.FoldCall(x.Name) == sql.FoldCall(name) {
			return x, nil
		}
		names = append(names, x.Name)
	}
	names = append(names, builtInStepNames...)
	return extensions.Extension{}, sql.Errorf(step.Name.Pos, sql.UndefinedFunction, "there is no stream function %q", name).
		WithHint("there are %s; a window is written #window.name(...)", strings.Join(names, ", ")).Suggest(name, names)
}

// extensionCall is an extensions.Call. It gathers the columns that the rows will have.
type extensionCall struct {
	b      *queryBinder
	input  rows
	step   sql.Step
	name   string
	values []*scalar.Expr
	fields []field
	err    error // the first
}

func (c *extensionCall) note(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *extensionCall) Len() int { return len(c.step.Args) }

func (c *extensionCall) arg(i int) sql.Expr {
	if i < 0 || i >= c.Len() {
		c.note(sql.Errorf(c.step.Pos, sql.UndefinedFunction, "#%s needs at least %d arguments", c.name, i+1))
		return &sql.Literal{Pos: c.step.Pos}
	}
	return c.step.Args[i]
}

func (c *extensionCall) bind(i int) *scalar.Expr {
	bound, err := c.b.binder(c.input).Bind(c.arg(i))
	c.note(err)
	if err != nil {
		return scalar.Constant(column.NullOf(column.Unknown))
	}
	return bound
}

// Type gives for a refined type the basic one that Column converts it to.
func (c *extensionCall) Type(i int) extensions.Type {
	t := c.bind(i).Type
	if t.IsDecimal() {
		return extensions.Double
	}
	return extensions.Type(t) // its lowest byte
}

func constantArgument[T any](c *extensionCall, i int, name string, read func(sql.Expr, string) (T, error)) T {
	value, err := read(c.arg(i), name+" of #"+c.name)
	c.note(err)
	return value
}

func (c *extensionCall) Int(i int, name string) int64 {
	return constantArgument(c, i, name, c.b.constants().integer)
}
func (c *extensionCall) Bool(i int, name string) bool {
	return constantArgument(c, i, name, c.b.constants().boolean)
}
func (c *extensionCall) Text(i int, name string) string {
	return constantArgument(c, i, name, c.b.constants().text)
}

func (c *extensionCall) Float(i int, name string) float64 {
	value := constantArgument(c, i, name, c.b.constants().value)
	if !value.Type.IsNumber() {
		c.note(wrongArgument(c.arg(i), name+" of #"+c.name, "a number"))
	}
	return value.Float()
}

func (c *extensionCall) Duration(i int, name string) time.Duration {
	const limit = math.MaxInt64 / int64(time.Microsecond)
	if n, err := c.b.constants().integer(c.arg(i), name); err == nil && n == math.MaxInt64 {
		return math.MaxInt64 // Siddhi apps write the largest long for "no limit"
	}
	return time.Duration(max(min(constantArgument(c, i, name, c.b.constants().duration), limit), -limit)) * time.Microsecond
}

func (c *extensionCall) Column(i int, as extensions.Type) extensions.Column {
	value, t := c.bind(i), column.Type(as)
	if value.Type != t && t.IsNumber() != value.Type.IsNumber() {
		c.note(sql.Errorf(c.arg(i).Position(), sql.DatatypeMismatch,
			"argument %d of #%s must be of type %s, not %s", i+1, c.name, t, value.Type))
	}
	value, err := c.b.binder(c.input).Assign(value, t)
	c.note(err)
	if err != nil {
		return 0
	}
	return c.place(value)
}

func (c *extensionCall) place(value *scalar.Expr) extensions.Column {
	if i, bare := value.AsColumn(); bare {
		return extensions.Column(i)
	}
	name := fmt.Sprintf("%s argument %d", c.name, len(c.fields))
	return c.append(value, unnamedField(name, value.Type))
}

func (c *extensionCall) append(value *scalar.Expr, f field) extensions.Column {
	c.values = append(c.values, value)
	c.fields = append(c.fields, f)
	return extensions.Column(len(c.fields) - 1)
}

func (c *extensionCall) EventTime(i int) (extensions.Column, time.Duration) {
	value := c.bind(i)
	c.note(c.b.useAsTime(c.input, value, c.arg(i).Position()))
	return c.place(value), time.Duration(cmp.Or(value.Type.Unit(), column.Micros))
}

func (c *extensionCall) Add(name string, t extensions.Type) extensions.Column {
	if c.input.schema().Index(name) >= 0 {
		c.note(sql.Errorf(c.step.Pos, sql.DuplicateColumn, "#%s adds a column %q, which the rows have already", c.name, name))
	}
	added := field{Field: column.Field{Name: name, Type: column.Type(t)}}
	if len(c.input.fields) > 0 {
		added.Qualifiers = c.input.fields[0].Qualifiers
	}
	return c.append(scalar.Constant(column.NullOf(added.Type)), added)
}

func (c *extensionCall) Offer(name string, t extensions.Type) (extensions.Column, bool) {
	if !c.b.mentioned(name) || c.input.schema().Index(name) >= 0 {
		return 0, false
	}
	added := c.Add(name, t)
	c.fields[added].Hidden = true
	return added, true
}

func (c *extensionCall) Fail(i int, message string) {
	c.note(sql.Errorf(c.arg(i).Position(), sql.InvalidParameterValue, "#%s: %s", c.name, message))
}
