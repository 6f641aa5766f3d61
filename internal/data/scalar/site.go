package scalar

import (
	"errors"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// maxValueBytes bounds a text or array that a function builds.
const maxValueBytes = 16 << 20

var null = column.Value{Null: true}

var (
	// errNull is how a typed function gives null.
	errNull = errors.New("null")
	// errDomain comes with the NaN or infinity that a streaming expression gives.
	errDomain = errors.New("outside the domain")

	errDivision = unfit(sql.DivisionByZero, "division by zero")
	errTooLarge = problem(sql.ProgramLimitExceeded, "the result would be larger than %d MiB", maxValueBytes>>20)
)

// unfitError is an error in SQL, and null in a streaming expression.
type unfitError struct{ error }

func (e unfitError) Unwrap() error { return e.error }

func unfit(code sql.Code, format string, args ...any) error {
	return unfitError{problem(code, format, args...)}
}

// problem is an error in both dialects. It gets its position from the call.
func problem(code sql.Code, format string, args ...any) error {
	return sql.Errorf(sql.Pos{}, code, format, args...)
}

// placed returns err as a *sql.Error, at pos unless it has a position.
func placed(pos sql.Pos, err error) *sql.Error {
	known, ok := errors.AsType[*sql.Error](err)
	if !ok {
		return sql.Errorf(pos, sql.DataException, "%v", err)
	}
	e := *known
	if e.Pos.Source == nil {
		e.Pos = pos
	}
	return &e
}

// cursor is the row that a row function is computing.
type cursor struct {
	frame *frame
	row   int
}

// site is one call in a program, with its result and the scratch space that its
// function reuses. None of that carries anything from one batch to the next.
type site struct {
	call *Expr
	fn   *overload // the code of call
	at   *cursor
	id   uint64 // of a call that draws

	out  column.Vector
	live []int32 // the rows to compute

	buf   []byte
	arena column.Arena // holds the texts of results
	list  []column.Value
	body  *bodyRun // of a user function
}

// apply computes one row, with the rules for nulls and errors.
func (s *site) apply(args []column.Value) (column.Value, error) {
	fn := s.fn
	none := column.NullOf(s.call.Type)
	if fn.traits&seesNulls == 0 && slices.ContainsFunc(args, func(v column.Value) bool { return v.Null }) {
		if fn.onNull != nil {
			return *fn.onNull, nil
		}
		return none, nil
	}
	value, err := fn.row(s, args)
	if value.Null || err != nil && !s.keeps(err) {
		return none, s.failure(err)
	}
	value.Type = s.call.Type
	return value, nil
}

// keeps reports whether the value that came with err stands.
func (s *site) keeps(err error) bool { return s.call.lenient && errors.Is(err, errDomain) }

// failure returns what the user sees of err, or nil if it just means null.
func (s *site) failure(err error) error {
	_, isUnfit := errors.AsType[unfitError](err)
	switch {
	case err == nil, isUnfit && s.call.lenient, errors.Is(err, errNull):
		return nil
	case errors.Is(err, errDomain):
		return sql.Errorf(s.call.Pos, sql.NumericValueOutOfRange, "input is out of range for %s", s.fn.name)
	}
	return placed(s.call.Pos, err)
}

// fail is how a kernel reports the error of a row.
func (s *site) fail(row int32, err error) {
	if s.keeps(err) {
		return
	}
	s.out.SetNull(int(row))
	err = s.failure(err)
	if err != nil {
		s.at.frame.fail(int(row), err)
	}
}

// text makes a result of what was appended to s.buf[:0].
func (s *site) text(built []byte) (column.Value, error) {
	if len(built) > maxValueBytes {
		return null, errTooLarge
	}
	s.buf = built
	return column.Value{Text: s.arena.String(built)}, nil
}

// elements unpacks an array into the site's scratch space.
func (s *site) elements(array column.Value) []column.Value {
	s.list = s.list[:0]
	for v := range array.Elements() {
		s.list = append(s.list, v)
	}
	return s.list
}

func (s *site) array(list []column.Value) (column.Value, error) {
	packed := s.buf[:0]
	for _, v := range list {
		packed = column.PackElement(packed, v)
		if len(packed) > maxValueBytes {
			break
		}
	}
	return s.text(packed)
}

func (s *site) env() *Env { return s.at.frame.env }

// meta is that of the current row. Outside the engine a row arrives now.
func (s *site) meta() column.Meta {
	f := s.at.frame
	if row := f.source(s.at.row); row < len(f.batch.Meta) {
		return f.batch.Meta[row]
	}
	return column.Meta{Stamp: s.env().Now}
}

// draw returns the site's next 64 random bits: the SplitMix64 sequence from its seed.
func (s *site) draw() uint64 {
	count := s.env().drawn(s.id)
	*count++
	return mix(mix(s.env().Seed) ^ s.id + *count*0x9e3779b97f4a7c15)
}

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
