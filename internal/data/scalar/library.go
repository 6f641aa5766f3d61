package scalar

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// Function describes a function of the library.
type Function struct {
	Name      string
	Aliases   []string
	Group     string
	Signature string
	Help      string
	Example   string // an expression
	Result    string // the example's value, as text
}

// rewrite binds a call that is no plain overload, mostly in terms of others.
type rewrite func(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error)

// function is an entry of the library: a function or an operator with all its overloads.
type function struct {
	Function
	aggregate    *UserFunction // if a program has registered it as one
	overloads    []*overload
	rewrite      rewrite // takes the calls with fewest to most arguments
	fewest, most int
	level        sql.Level // of the language that first had it; 0 for the first
}

const many = math.MaxInt

// def defines a function, whose name is the start of its signature.
func def(signature, help, example, result string, overloads ...*overload) *function {
	name, _, _ := strings.Cut(signature, "(")
	f := operator(name, overloads...)
	f.Function = Function{Name: name, Signature: signature, Help: help, Example: example, Result: result}
	return f
}

// operator defines what can be applied but is not listed.
func operator(name string, overloads ...*overload) *function {
	return &function{Function: Function{Name: name}, overloads: overloads}
}

func (f *function) also(aliases ...string) *function {
	f.Aliases = aliases
	return f
}

func (f *function) since(level sql.Level) *function {
	f.level = level
	return f
}

func (f *function) rewritten(fewest, most int, r rewrite) *function {
	f.fewest, f.most = fewest, most
	f.rewrite = r
	return f
}

// defaults lets a call leave out the last arguments of the first overload.
func (f *function) defaults(values ...column.Value) *function {
	full := len(f.overloads[0].params)
	return f.rewritten(full-len(values), full-1, func(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
		args = slices.Clone(args)
		missing := full - len(args)
		for _, value := range values[len(values)-missing:] {
			args = append(args, Constant(value))
		}
		return b.resolve(pos, f, args)
	})
}

// library holds the built-in functions from the start of the process, and those
// that the program registers. A function never changes once it is in.
var library struct {
	sync.RWMutex
	byName map[string]*function
	listed []*function
}

func init() {
	addCodecs()
	library.byName = map[string]*function{}
	for _, group := range groups() {
		for _, f := range group.define() {
			f.Group = group.title
			if err := add(f); err != nil {
				panic(err)
			}
		}
	}
}

type group struct {
	title  string
	define func() []*function
}

// add puts a function into the library. The caller holds its lock, unless the process is starting.
func add(f *function) error {
	names := append([]string{f.Name}, f.Aliases...)
	for _, name := range names {
		if library.byName[sql.FoldCall(name)] != nil {
			return problem(sql.DuplicateFunction, "there already is a function %s", name)
		}
	}
	for i, o := range f.overloads {
		o.implements(libraryCallee{f.Name, i}, f.Name)
	}
	for _, name := range names {
		library.byName[sql.FoldCall(name)] = f
	}
	if f.Signature != "" {
		library.listed = append(library.listed, f)
	}
	return nil
}

// prefixes are Siddhi's namespaces. A name that has no meaning of its own in one means the plain function.
var prefixes = []string{"math", "str", "time", "regex", "json"}

func lookup(name string) *function {
	library.RLock()
	defer library.RUnlock()
	name = sql.FoldCall(name)
	prefix, plain, found := strings.Cut(name, ":")
	if f := library.byName[name]; f != nil || !found || !slices.Contains(prefixes, prefix) {
		return f
	}
	return cmp.Or(library.byName[prefix+plain], library.byName[plain])
}

// IsFunction reports whether the library has a function of that name, such as "abs" or "math:abs".
func IsFunction(name string) bool { return lookup(name) != nil }

// Functions lists the library in order of name.
func Functions() []Function {
	library.RLock()
	defer library.RUnlock()
	all := make([]Function, len(library.listed))
	for i, f := range library.listed {
		all[i] = f.Function
	}
	slices.SortFunc(all, func(a, b Function) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func groups() []group {
	return []group{
		{"Operators", operators},
		{"Conditions and nulls", conditionFunctions},
		{"Types", typeFunctions},
		{"The row and chance", rowFunctions},
		{"Numbers", numberFunctions},
		{"Powers and special functions", scientificFunctions},
		{"Trigonometry", trigonometricFunctions},
		{"Bits", bitFunctions},
		{"Text", textFunctions},
		{"Patterns and search", patternFunctions},
		{"Formatting and parsing", formatFunctions},
		{"Arrays", arrayFunctions},
		{"JSON", jsonFunctions},
		{"Times", timeFunctions},
		{"Intervals", intervalFunctions},
		{"Times as text, for Siddhi apps", siddhiTimeFunctions},
		{"Hashes, encodings and addresses", encodingFunctions},
		{"Bytes", bytesFunctions},
		{"Distributions", statisticsFunctions},
		{"Arrays of numbers", vectorFunctions},
		{"Finance", financeFunctions},
		{"Places and sensors", sensorFunctions},
	}
}
