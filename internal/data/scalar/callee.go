package scalar

// callee says what a call computes. Each implementation is a comparable struct
// of plain data, so that expressions can be compared, printed and hashed. The
// code that a callee stands for is found or made when a program is compiled.
type callee interface {
	overload() *overload
}

// libraryCallee is an overload of a function or operator of the library.
type libraryCallee struct {
	function string
	index    int // among the function's overloads
}

func (c libraryCallee) overload() *overload { return lookup(c.function).overloads[c.index] }

// control is a form that chooses what to evaluate. It has no code: the compiler knows each one.
type control string

const (
	ifControl       control = "if"       // if(test, yes, no)
	coalesceControl control = "coalesce" // coalesce(first, second)
	withControl     control = "with"     // with(value, body), where body reads value as a variable
)

func (c control) overload() *overload {
	o := &overload{callee: c, name: string(c)}
	if c == withControl {
		o.traits = costly
	}
	return o
}

// arrayCallee builds an array of its arguments.
type arrayCallee struct{}

func (c arrayCallee) overload() *overload {
	return general(anyArray, of(anyElement), (*site).array).repeated().with(seesNulls).implements(c, "array")
}
