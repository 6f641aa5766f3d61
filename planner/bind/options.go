package bind

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// options reads a with (...) list. After the first error it gives the defaults, and done reports it.
type options struct {
	constants constants
	owner     string // such as "an asof join"
	list      []sql.Option
	known     []string
	err       error
}

func (c constants) options(owner string, list []sql.Option) *options {
	return &options{constants: c, owner: owner, list: list}
}

// find returns the option's value, or nil if it is absent. Asking for a name makes it a known one.
func (o *options) find(name string) sql.Expr {
	o.known = append(o.known, name)
	for _, option := range o.list {
		if sql.FoldCall(option.Name.Text) == sql.FoldCall(name) {
			return option.Value
		}
	}
	return nil
}

func option[T any](o *options, name string, absent T, read func(sql.Expr, string) (T, error)) T {
	e := o.find(name)
	if e == nil || o.err != nil {
		return absent
	}
	value, err := read(e, "option "+name)
	o.err = err
	if err != nil {
		return absent
	}
	return value
}

func (o *options) boolean(name string, absent bool) bool {
	return option(o, name, absent, o.constants.boolean)
}

// count reads a whole number that is not negative.
func (o *options) count(name string, absent int64) int64 {
	return option(o, name, absent, notNegative(o.constants.integer))
}

// duration reads a duration that is not negative.
func (o *options) duration(name string, absent int64) int64 {
	return option(o, name, absent, notNegative(o.constants.duration))
}

func notNegative(read func(sql.Expr, string) (int64, error)) func(sql.Expr, string) (int64, error) {
	return func(e sql.Expr, what string) (int64, error) {
		n, err := read(e, what)
		if err == nil && n < 0 {
			return 0, wrongArgument(e, what, "zero or more")
		}
		return n, err
	}
}

// choice reads one of some words, of which the first is the default.
func (o *options) choice(name string, words ...string) string {
	return option(o, name, words[0], func(e sql.Expr, what string) (string, error) {
		word, err := o.constants.text(e, what)
		word = sql.Fold(word)
		if err == nil && !slices.Contains(words, word) {
			return "", wrongArgument(e, what, "'"+strings.Join(words, "' or '")+"'")
		}
		return word, err
	})
}

// done returns the first error, or one for an option that was never asked for.
func (o *options) done() error {
	for _, given := range o.list {
		name := given.Name
		if o.err != nil || slices.ContainsFunc(o.known, func(known string) bool { return sql.FoldCall(known) == sql.FoldCall(name.Text) }) {
			continue
		}
		err := sql.Errorf(name.Pos, sql.UndefinedObject, "%s has no option %q", o.owner, name.Text)
		if len(o.known) > 0 {
			err = err.WithHint("its options are %s", strings.Join(slices.Compact(slices.Sorted(slices.Values(o.known))), ", "))
		}
		return err.Suggest(name.Text, o.known)
	}
	return o.err
}
