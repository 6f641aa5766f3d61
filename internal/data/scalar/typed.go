package scalar

import (
	"github.com/freshet-sql/freshet/internal/data/column"
)

// The functions of this file make an overload, with its kernel and its row
// function, from a typed Go function: fnN from one of N arguments that cannot
// fail, and tryN from one that can.

type parameter struct {
	typ   column.Type
	check func(column.Value) error
}

func (c *codec[T]) parameter() parameter { return parameter{c.typ, c.check} }

// typed makes an overload from a function for one row and one for the live rows of a batch.
func typed[R any](row func([]column.Value) (R, error), rows func(*site) func([]R, []*column.Vector), params ...parameter) *overload {
	r := codecOf[R]()
	o := &overload{result: r.typ, traits: costly}
	for _, p := range params {
		o.params = append(o.params, p.typ)
		o.checks = append(o.checks, p.check)
	}
	o.row = func(_ *site, args []column.Value) (column.Value, error) {
		result, err := row(args)
		return r.to(result), err
	}
	o.kernel = func(s *site) kernel {
		compute := rows(s)
		if r.view != nil {
			return func(args []*column.Vector) { compute(r.view(&s.out), args) }
		}
		var results []R
		return func(args []*column.Vector) {
			results = sized(results, s.out.Len())
			compute(results, args)
			r.write(s, results)
		}
	}
	return o
}

// cheap marks an overload that cannot fail and takes so little time that it is
// not worth picking the rows that reach it.
func (o *overload) cheap() *overload {
	o.traits &^= costly
	return o
}

func try1[A, R any](f func(A) (R, error)) *overload {
	a := codecOf[A]()
	return typed(func(args []column.Value) (result R, err error) {
		av := a.read(args[0], &err)
		if err == nil {
			return f(av)
		}
		return result, err
	}, func(s *site) func([]R, []*column.Vector) {
		readA := a.reader(s)
		return func(out []R, args []*column.Vector) {
			as := readA(args[0])
			interrupt := s.at.frame.interrupt()
			for _, i := range s.live {
				interrupt.Poll()
				var err error
				out[i], err = f(as[i])
				if err != nil {
					s.fail(i, err)
				}
			}
		}
	}, a.parameter())
}

func fn1[A, R any](f func(A) R) *overload {
	return try1(func(a A) (R, error) { return f(a), nil })
}

func try2[A, B, R any](f func(A, B) (R, error)) *overload {
	a, b := codecOf[A](), codecOf[B]()
	return typed(func(args []column.Value) (result R, err error) {
		av := a.read(args[0], &err)
		bv := b.read(args[1], &err)
		if err == nil {
			return f(av, bv)
		}
		return result, err
	}, func(s *site) func([]R, []*column.Vector) {
		readA, readB := a.reader(s), b.reader(s)
		return func(out []R, args []*column.Vector) {
			as, bs := readA(args[0]), readB(args[1])
			interrupt := s.at.frame.interrupt()
			for _, i := range s.live {
				interrupt.Poll()
				var err error
				out[i], err = f(as[i], bs[i])
				if err != nil {
					s.fail(i, err)
				}
			}
		}
	}, a.parameter(), b.parameter())
}

func fn2[A, B, R any](f func(A, B) R) *overload {
	return try2(func(a A, b B) (R, error) { return f(a, b), nil })
}

func try3[A, B, C, R any](f func(A, B, C) (R, error)) *overload {
	a, b, c := codecOf[A](), codecOf[B](), codecOf[C]()
	return typed(func(args []column.Value) (result R, err error) {
		av := a.read(args[0], &err)
		bv := b.read(args[1], &err)
		cv := c.read(args[2], &err)
		if err == nil {
			return f(av, bv, cv)
		}
		return result, err
	}, func(s *site) func([]R, []*column.Vector) {
		readA, readB, readC := a.reader(s), b.reader(s), c.reader(s)
		return func(out []R, args []*column.Vector) {
			as, bs, cs := readA(args[0]), readB(args[1]), readC(args[2])
			interrupt := s.at.frame.interrupt()
			for _, i := range s.live {
				interrupt.Poll()
				var err error
				out[i], err = f(as[i], bs[i], cs[i])
				if err != nil {
					s.fail(i, err)
				}
			}
		}
	}, a.parameter(), b.parameter(), c.parameter())
}

func fn3[A, B, C, R any](f func(A, B, C) R) *overload {
	return try3(func(a A, b B, c C) (R, error) { return f(a, b, c), nil })
}

func try4[A, B, C, D, R any](f func(A, B, C, D) (R, error)) *overload {
	a, b, c, d := codecOf[A](), codecOf[B](), codecOf[C](), codecOf[D]()
	return typed(func(args []column.Value) (result R, err error) {
		av := a.read(args[0], &err)
		bv := b.read(args[1], &err)
		cv := c.read(args[2], &err)
		dv := d.read(args[3], &err)
		if err == nil {
			return f(av, bv, cv, dv)
		}
		return result, err
	}, func(s *site) func([]R, []*column.Vector) {
		readA, readB, readC, readD := a.reader(s), b.reader(s), c.reader(s), d.reader(s)
		return func(out []R, args []*column.Vector) {
			as, bs, cs, ds := readA(args[0]), readB(args[1]), readC(args[2]), readD(args[3])
			interrupt := s.at.frame.interrupt()
			for _, i := range s.live {
				interrupt.Poll()
				var err error
				out[i], err = f(as[i], bs[i], cs[i], ds[i])
				if err != nil {
					s.fail(i, err)
				}
			}
		}
	}, a.parameter(), b.parameter(), c.parameter(), d.parameter())
}
