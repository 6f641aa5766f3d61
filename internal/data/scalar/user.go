package scalar

import (
	"errors"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// The limits of a function's body. Those of one call grow with the arrays that it is given.
const (
	maxBodyNodes    = 10_000
	maxBodySteps    = 1_000_000 // turns of loops, and as many elements built
	stepsPerElement = 100
	bytesPerStep    = 16 // of what a function of the library returns
)

// UserFunction is a function or aggregate whose body is written in expr. It is safe for concurrent use.
type UserFunction struct {
	Name      string
	Aggregate bool
	Params    column.Schema // for an aggregate, the types of one row's arguments
	Results   column.Schema // a single result has no name

	usesData  bool        // Siddhi's form, which takes any arguments as the array data
	overloads []*overload // by result
}

// body is the definition of a user's function as plain data, which calls refer to.
type body struct {
	name            string
	aggregate       bool
	params, results column.Schema
	usesData        bool
	text            string
	pos             sql.Pos
	inlined         *Expr // the body as kernels, if it is plain arithmetic
}

// bodyCallee computes one result of a user's function.
type bodyCallee struct {
	body   *body
	result int
}

func (c bodyCallee) overload() *overload {
	program, err := c.body.compile()
	if err != nil {
		panic(err) // DefineFunction has compiled the same text
	}
	return c.running(program)
}

// DefineFunction checks and compiles a definition.
func DefineFunction(def *sql.DefineFunction) (*UserFunction, error) {
	f := &UserFunction{
		Name: def.Name.Text, Aggregate: def.Aggregate, usesData: def.Language.Text != "",
	}
	if f.usesData && !def.Language.Is("expr") {
		return nil, sql.Errorf(def.Language.Pos, sql.FeatureNotSupported, "a function cannot be written in %s", def.Language.Text).
			WithHint("write its body in expr, as %s[expr]", f.Name)
	}
	var err error
	f.Params, err = ResolveColumns(def.Params)
	if err != nil {
		return nil, err
	}
	f.Results, err = ResolveColumns(def.Results)
	if err != nil {
		return nil, err
	}
	switch {
	case f.Aggregate && (len(f.Params) == 0 || slices.ContainsFunc(f.Params.Types(), column.Type.IsArray)):
		return nil, sql.Errorf(def.Name.Pos, sql.InvalidFunctionDefinition,
			"aggregate %s needs named parameters that are not arrays", f.Name).
			WithHint("declare the type of one row's value, as in (xs double); the body gets an array of them")
	case !f.Aggregate && len(f.Results) != 1:
		return nil, sql.Errorf(def.Name.Pos, sql.InvalidFunctionDefinition, "function %s must have one result", f.Name)
	}
	b := &body{name: f.Name, aggregate: f.Aggregate, params: f.Params, results: f.Results, usesData: f.usesData, text: def.Body, pos: def.BodyPos}
	if err := b.check(); err != nil {
		return nil, err
	}
	program, err := b.compile()
	if err != nil {
		return nil, err
	}
	for i := range f.Results {
		f.overloads = append(f.overloads, bodyCallee{b, i}.running(program))
	}
	return f, nil
}

// Call returns the expression for one of the function's results. The arguments
// have the types of Params, or for an aggregate are arrays of those.
func (f *UserFunction) Call(pos sql.Pos, result int, args ...*Expr) *Expr {
	return newCall(pos, f.overloads[result], f.Results[result].Type, args...)
}

func (b *Binder) applyUser(pos sql.Pos, f *UserFunction, args []*Expr) (*Expr, error) {
	if f.Aggregate {
		return nil, sql.Errorf(pos, sql.GroupingError, "aggregate %s is not allowed here", f.Name)
	}
	if !f.usesData {
		if len(args) != len(f.Params) {
			return nil, mismatch(pos, f.Name, args).WithHint("it takes %s", f.Params)
		}
		args = slices.Clone(args)
		for i, param := range f.Params {
			arg, err := b.Assign(args[i], param.Type)
			if err != nil {
				located := placed(pos, err)
				located.Message = fmt.Sprintf("argument %s of %s: %s", param.Name, f.Name, located.Message)
				return nil, located
			}
			args[i] = arg
		}
	}
	e, _ := fold(f.Call(pos, 0, args...), f.overloads[0])
	return bounded(e)
}

// running returns the overload that runs the compiled body.
func (c bodyCallee) running(program *vm.Program) *overload {
	f, result := c.body, c.result
	o := general(f.results[result].Type, nil, func(s *site, args []column.Value) (column.Value, error) {
		if s.body == nil {
			s.body = &bodyRun{env: map[string]any{}}
		}
		value, err := f.run(program, s.body, args)
		if err != nil || value == nil {
			return null, err
		}
		return f.pick(value, result)
	}).implements(c, f.name).with(seesNulls)
	if f.inlined == nil {
		return o
	}
	interpreted := o.kernel
	o.kernel = func(s *site) kernel {
		slow := interpreted(s)
		input := column.Batch{Cols: make([]column.Vector, len(f.params))}
		quick, err := Compile(f.inlined)
		return func(args []*column.Vector) {
			if err != nil || slices.ContainsFunc(args, (*column.Vector).MayHaveNulls) {
				slow(args)
				return
			}
			for i, arg := range args {
				input.Cols[i] = *arg
			}
			copyVector(&s.out, quick.Eval(&input, s.env()))
		}
	}
	return o
}

// bodyRun is what the calls of a body at one site reuse.
type bodyRun struct {
	machine vm.VM
	env     map[string]any
	steps   int // that are left
}

func (r *bodyRun) spend(steps int) error {
	r.steps -= steps
	if r.steps < 0 {
		return problem(sql.ProgramLimitExceeded, "it takes more than %d steps", maxBodySteps)
	}
	return nil
}

func (b *body) run(program *vm.Program, r *bodyRun, args []column.Value) (any, error) {
	r.steps = maxBodySteps
	r.env[runName] = r
	var data []any
	for i, arg := range args {
		value := toBody(arg)
		if list, ok := value.([]any); ok {
			r.steps += stepsPerElement * len(list)
		}
		if b.usesData {
			data = append(data, value)
		} else {
			r.env[b.params[i].Name] = value
		}
	}
	if b.usesData {
		r.env["data"] = data
	}
	r.machine.MemoryBudget = uint(r.steps)
	value, err := r.machine.Run(program, r.env)
	if err != nil {
		return nil, b.inBody(err, sql.DataException)
	}
	return value, nil
}

// pick takes one result from what the body gave: a map by name, a list by place, or the only result.
func (b *body) pick(value any, result int) (column.Value, error) {
	field := b.results[result]
	if named, ok := value.(map[string]any); ok && field.Name != "" && (len(b.results) > 1 || field.Type != column.Object) {
		value = named[field.Name]
	} else if list, ok := asList(value); len(b.results) > 1 {
		if !ok || len(list) != len(b.results) {
			return null, problem(sql.DatatypeMismatch, "%s must return a list of %d values", b.name, len(b.results))
		}
		value = list[result]
	}
	converted, err := fromBody(value, field.Type)
	if err != nil {
		return null, problem(sql.DatatypeMismatch, "%s must return %s: %v", b.name, field.Type, placed(sql.Pos{}, err).Message)
	}
	return converted, nil
}

// inBody places an error of expr in the statement that defined the function.
func (b *body) inBody(err error, code sql.Code) *sql.Error {
	pos, message := b.pos, err.Error()
	if located, ok := errors.AsType[*file.Error](err); ok {
		message = located.Message
		pos.Offset += runeOffset(b.text, int64(located.From))
	}
	if cause, ok := errors.AsType[*sql.Error](err); ok {
		code = cause.Code
		message = cause.Message
	}
	return sql.Errorf(pos, code, "in %s: %s", b.name, message)
}
