package scalar

// AsCall returns the name and the arguments of a function or operator, or "" for anything else.
func (e *Expr) AsCall() (name string, args []*Expr) {
	if e.form != callForm {
		return "", nil
	}
	return e.fn.name, e.args
}

// IsDecimal reports whether PostgreSQL would hold e as a numeric.
func (e *Expr) IsDecimal() bool { return e.decimal }

// AsDecimal returns e, as a decimal or not.
func (e *Expr) AsDecimal(decimal bool) *Expr {
	if e.decimal != decimal {
		e = e.at(e.Pos)
		e.decimal = decimal
	}
	return e
}

// Replace returns e with parts replaced by others of their type. with is asked
// from the top down, and returns nil to keep a part and go on to its arguments.
func (e *Expr) Replace(with func(*Expr) *Expr) *Expr {
	if other := with(e); other != nil {
		return other
	}
	replaced := *e
	replaced.args = make([]*Expr, len(e.args))
	for i, arg := range e.args {
		replaced.args[i] = arg.Replace(with)
	}
	return &replaced
}
