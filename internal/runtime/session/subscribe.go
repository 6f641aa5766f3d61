package session

import (
	"context"
	"errors"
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

// subscriptionPlan is a checked subscribe.
type subscriptionPlan struct {
	stream    *catalog.Relation
	schema    column.Schema // of the stream, and with after also the position
	after     *scalar.Expr  // or nil
	condition *scalar.Expr  // or nil
}

func (s *Session) planSubscription(statement *sql.Subscribe, params *scalar.Params) (plan subscriptionPlan, err error) {
	definitions := s.host.Catalog()
	stream, err := definitions.Resolve(statement.Stream)
	if err != nil {
		return plan, err
	}
	if !stream.IsLive() {
		return plan, sql.Errorf(statement.Stream.Name.Pos, sql.WrongObjectType,
			"%s is a %s, and only a stream has live rows", stream.Name, stream.Kind).
			WithHint(`to follow it in psql, end a select with \watch`)
	}
	if stream.IsView() && statement.After != nil {
		return plan, sql.Errorf(statement.After.Position(), sql.FeatureNotSupported, "a view retains no changes to go on after").
			WithHint("leave out after: the subscription begins with the present rows")
	}
	plan = subscriptionPlan{stream: stream, schema: stream.LiveSchema()}
	binder := scalar.Binder{Dialect: scalar.SQL, User: definitions.Function, Params: params, Column: func(c *sql.Column) (*scalar.Expr, error) {
		if c.Qualifier.Text != "" && !c.Qualifier.Is(statement.Stream.Name.Text) {
			return nil, sql.Errorf(c.Qualifier.Pos, sql.UndefinedTable, "the subscription is to %s, not %q", stream.Name, c.Qualifier.Text)
		}
		i := plan.schema.Index(c.Name.Text)
		if i < 0 {
			return nil, sql.Errorf(c.Name.Pos, sql.UndefinedColumn, "stream %s has no column %q", stream.Name, c.Name.Text).
				Suggest(c.Name.Text, plan.schema.Names())
		}
		return scalar.Column(i, plan.schema[i].Type), nil
	}}
	if statement.After != nil {
		plan.schema = append(slices.Clip(stream.Schema), positionField)
		plan.after, err = binder.BindAs(statement.After, column.Long)
	}
	if statement.Where != nil && err == nil {
		plan.condition, err = binder.Condition(statement.Where)
	}
	return plan, err
}

func (s *Session) subscribe(statement *sql.Subscribe, params []column.Value) (*Result, error) {
	plan, err := s.planSubscription(statement, scalar.ParamsOf(params))
	if err != nil {
		return nil, err
	}
	sub := &subscription{ready: column.NewBatch(plan.schema)}
	if plan.condition != nil {
		sub.condition, err = scalar.Compile(plan.condition)
		if err != nil {
			return nil, err
		}
	}
	if plan.after == nil {
		sub.feed, err = s.follow(plan)
	} else {
		sub.feed, err = s.followAfter(plan, statement.After.Position())
	}
	if err != nil {
		return nil, err
	}
	return &Result{Schema: plan.schema, Live: true, command: selectCommand, rows: sub}, nil
}

// feed gives a subscription its rows.
type feed interface {
	// take returns the next rows, which last until the next call, and why no more will come. It does not wait for any.
	take() (rows *column.Batch, ended error)
	// changed has an item when take may have more to give.
	changed() <-chan struct{}
	close()
}

// liveFeed is the rows that a stream carries from some point on.
type liveFeed struct {
	backlog
	spare    *column.Batch   // changes places with the backlog's rows
	present  []*column.Batch // the rows of a view, until they are taken; they do not count as backlog
	stop     func()
	numberer numberer // for the engine's goroutine
}

func (s *Session) follow(plan subscriptionPlan) (_ *liveFeed, err error) {
	stream := plan.stream
	f := &liveFeed{
		backlog: backlog{limit: s.options.MaxBacklogBytes, arrived: make(chan struct{}, 1), rows: column.NewBatch(plan.schema)},
		spare:   column.NewBatch(plan.schema),
	}
	dropped := func() { f.end(errorf(sql.UndefinedTable, "%s %s was dropped", stream.Kind, stream.Name)) }
	observer := engine.Observer{Rows: f.add, Dropped: dropped, Failed: f.end}
	observer.Present = func(rows []*column.Batch) {
		f.present = rows
		f.signal()
	}
	if plan.after != nil {
		observer.Rows = nil
		observer.Numbered = func(first int64, rows *column.Batch) { f.add(f.numberer.number(first, rows)) }
	}
	f.stop, err = s.host.Observe(stream.Name, observer)
	return f, err
}

func (f *liveFeed) take() (rows *column.Batch, ended error) {
	f.spare.Reset()
	f.spare, ended = f.swap(f.spare)
	if present := f.present; len(present) > 0 && !errors.Is(ended, ErrTooSlow) {
		f.present = nil
		return asChanges(present, f.spare), ended
	}
	return f.spare, ended
}

func (f *liveFeed) changed() <-chan struct{} { return f.arrived }

func (f *liveFeed) close() { f.stop() }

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

// subscription is the subscriber's side: it filters the rows of a feed and hands them out.
type subscription struct {
	feed      feed
	condition *scalar.Program
	env       scalar.Env

	ready *column.Batch // rows that meet the condition
	taken int           // how many of them have been handed out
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
		case <-s.feed.changed():
			s.refill()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	from := s.taken
	s.taken += min(limit, s.ready.Len()-from)
	return s.view.View(s.ready, from, s.taken), nil
}

// refill puts the rows of the feed that meet the condition after those that are still ready.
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
	rows, ended := s.feed.take()
	s.ended = ended
	for from := 0; from < rows.Len(); from += column.BatchRows {
		if err := s.admit(s.view.View(rows, from, min(from+column.BatchRows, rows.Len()))); err != nil {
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

func (s *subscription) close() { s.feed.close() }
