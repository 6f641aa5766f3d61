package session

import (
	"context"
	"slices"
	"sync"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

// ErrTooSlow ends a subscription whose client does not keep up.
var ErrTooSlow = errorf(sql.OutOfMemory, "the subscriber is too slow: the rows waiting for it have outgrown their limit").
	WithHint("read faster, subscribe to a stream with fewer rows, or start the server with a higher --max-backlog")

// planSubscription returns the stream, and the condition on its rows or nil.
func (s *Session) planSubscription(statement *sql.Subscribe, params *scalar.Params) (*catalog.Relation, *scalar.Expr, error) {
	definitions := s.host.Catalog()
	stream, err := definitions.Resolve(statement.Stream)
	if err != nil {
		return nil, nil, err
	}
	if !stream.IsStream() {
		return nil, nil, sql.Errorf(statement.Stream.Name.Pos, sql.WrongObjectType,
			"%s is a %s, and only a stream has live rows", stream.Name, stream.Kind).
			WithHint(`to follow it in psql, end a select with \watch`)
	}
	if statement.Where == nil {
		return stream, nil, nil
	}
	binder := scalar.Binder{Dialect: scalar.SQL, User: definitions.Function, Params: params, Column: func(c *sql.Column) (*scalar.Expr, error) {
		if c.Qualifier.Text != "" && !c.Qualifier.Is(statement.Stream.Name.Text) {
			return nil, sql.Errorf(c.Qualifier.Pos, sql.UndefinedTable, "the subscription is to %s, not %q", stream.Name, c.Qualifier.Text)
		}
		i := stream.Schema.Index(c.Name.Text)
		if i < 0 {
			return nil, sql.Errorf(c.Name.Pos, sql.UndefinedColumn, "stream %s has no column %q", stream.Name, c.Name.Text).
				Suggest(c.Name.Text, stream.Schema.Names())
		}
		return scalar.Column(i, stream.Schema[i].Type), nil
	}}
	condition, err := binder.Condition(statement.Where)
	return stream, condition, err
}

func (s *Session) subscribe(statement *sql.Subscribe, params []column.Value) (*Result, error) {
	stream, condition, err := s.planSubscription(statement, scalar.ParamsOf(params))
	if err != nil {
		return nil, err
	}
	sub := &subscription{
		backlog: backlog{limit: s.options.MaxBacklogBytes, arrived: make(chan struct{}, 1), rows: column.NewBatch(stream.Schema)},
		spare:   column.NewBatch(stream.Schema),
		ready:   column.NewBatch(stream.Schema),
	}
	if condition != nil {
		sub.condition, err = scalar.Compile(condition)
		if err != nil {
			return nil, err
		}
	}
	dropped := func() { sub.backlog.end(errorf(sql.UndefinedTable, "stream %s was dropped", stream.Name)) }
	observer := engine.Observer{Rows: sub.backlog.add, Dropped: dropped, Failed: sub.backlog.end}
	sub.stop, err = s.host.Observe(stream.Name, observer)
	if err != nil {
		return nil, err
	}
	return &Result{Schema: stream.Schema, Live: true, command: selectCommand, rows: sub}, nil
}

// backlog holds the rows that the engine has emitted and the subscriber has not taken.
// The engine only copies into it, and never waits for the subscriber.
type backlog struct {
	limit   int
	arrived chan struct{} // has an item after anything has changed

	mu    sync.Mutex
	rows  *column.Batch
	bytes int
	ended error
}

func (q *backlog) add(b *column.Batch) {
	const metaBytes = 32
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ended != nil {
		return
	}
	q.bytes += b.Bytes() + b.Len()*metaBytes
	switch {
	case q.bytes > q.limit:
		q.rows = &column.Batch{}
		q.ended = ErrTooSlow
	case !slices.EqualFunc(q.rows.Cols, b.Cols, func(a, b column.Vector) bool { return a.Type == b.Type }):
		q.ended = errorf(sql.ObjectInUse, "the stream was defined anew while the subscription was planned")
	default:
		q.rows.AppendAll(b)
	}
	q.signal()
}

func (q *backlog) end(reason error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ended == nil {
		q.ended = reason
	}
	q.signal()
}

func (q *backlog) signal() {
	select {
	case q.arrived <- struct{}{}:
	default:
	}
}

// swap takes all rows in exchange for an empty batch, and says why no more will come.
func (q *backlog) swap(empty *column.Batch) (rows *column.Batch, ended error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	rows = q.rows
	q.rows = empty
	q.bytes = 0
	return rows, q.ended
}

// subscription is the subscriber's side: it filters the backlog and hands it out.
type subscription struct {
	backlog   backlog
	stop      func()
	condition *scalar.Program
	env       scalar.Env

	ready *column.Batch // rows that meet the condition
	taken int           // how many of them have been handed out
	spare *column.Batch // changes places with the backlog's rows
	ended error         // is returned once the ready rows are used up

	view    column.Batch // scratch
	passing []int32      // scratch
}

func (s *subscription) next(ctx context.Context, limit int) (*column.Batch, error) {
	if s.ready.Len()-s.taken < limit {
		s.refill()
	}
	for s.taken == s.ready.Len() {
		if s.ended != nil {
			return nil, s.ended
		}
		select {
		case <-s.backlog.arrived:
			s.refill()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	from := s.taken
	s.taken += min(limit, s.ready.Len()-from)
	return s.view.View(s.ready, from, s.taken), nil
}

// refill puts the rows of the backlog that meet the condition after those that are still ready.
func (s *subscription) refill() {
	if s.ended != nil {
		return
	}
	if s.taken == s.ready.Len() {
		s.ready.Reset()
	} else {
		s.ready = s.view.View(s.ready, s.taken, s.ready.Len()).Clone()
	}
	s.taken = 0
	s.spare.Reset()
	s.spare, s.ended = s.backlog.swap(s.spare)
	for from := 0; from < s.spare.Len(); from += column.BatchRows {
		if err := s.admit(s.view.View(s.spare, from, min(from+column.BatchRows, s.spare.Len()))); err != nil {
			s.ended = err
			return
		}
	}
}

func (s *subscription) admit(b *column.Batch) error {
	if s.condition == nil {
		s.ready.AppendAll(b)
		return nil
	}
	s.env.Now = b.Meta[b.Len()-1].Stamp
	s.passing = s.condition.Eval(b, &s.env).TrueRows(s.passing[:0])
	if failures := s.condition.Failures(); len(failures) > 0 {
		return failures[0].Err
	}
	s.ready.Gather(b, s.passing)
	return nil
}

func (s *subscription) close() { s.stop() }
