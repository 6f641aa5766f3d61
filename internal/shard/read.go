package shard

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/engine"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/sql"
)

// syncTime is how long a statement waits for the shards to catch up before it goes ahead with a warning.
const syncTime = 5 * time.Second

// Sync also waits until the main engine has what the shards have made of the rows so far.
func (s *Set) Sync(ctx context.Context) error {
	if err := s.Host.Sync(ctx); err != nil || s.config.Shards == 0 {
		return err
	}
	if s.config.Network != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, syncTime, errNotHere)
		defer cancel()
	}
	if _, err := s.settle(ctx); err != nil {
		return err
	}
	if err := s.drain(ctx); err != nil {
		return err
	}
	return s.Host.Sync(ctx)
}

func (s *Set) isSharded(name string) bool {
	r := s.Catalog().Relation(name)
	return r != nil && r.Shard != nil && s.config.Shards > 0
}

// View has the rows of a sharded stream shard after shard. Each engine is read at a point of its own.
func (s *Set) View(names ...string) (*engine.View, error) {
	if s.config.Shards == 0 {
		return s.Host.View(names...)
	}
	var sharded, plain []string
	for _, name := range names {
		if s.isSharded(name) {
			sharded = append(sharded, name)
		} else {
			plain = append(plain, name)
		}
	}
	var answers []answer
	var err error
	if sharded != nil {
		if answers, err = s.askAll(context.Background(), request{op: viewOp, names: sharded}); err != nil {
			return nil, err
		}
	}
	main, err := s.Host.View(plain...)
	if err != nil {
		return nil, err
	}
	view := &engine.View{Catalog: main.Catalog, Now: main.Now, Notices: main.Notices}
	for _, a := range answers {
		view.Notices = append(view.Notices, a.notices...)
	}
	for _, name := range names {
		var rows []*column.Batch
		if i := slices.Index(sharded, name); i < 0 {
			rows = s.withShards(main.Catalog.Relation(name), main.Rows[slices.Index(plain, name)])
		} else if rows, err = gather(answers, i, main.Catalog.Relation(name)); err != nil {
			return nil, err
		}
		view.Rows = append(view.Rows, rows)
	}
	return view, nil
}

var errRedefined = sql.Errorf(sql.Pos{}, sql.ObjectInUse, "a stream was defined anew while its shards were read")

func gather(answers []answer, i int, r *catalog.Relation) ([]*column.Batch, error) {
	if r == nil {
		return nil, errRedefined
	}
	return gatherRows(answers, i, r.Schema)
}

func gatherRows(answers []answer, i int, schema column.Schema) (rows []*column.Batch, err error) {
	for _, a := range answers {
		for _, b := range a.rows[i] {
			if !fits(schema, b) {
				return nil, errRedefined
			}
			rows = append(rows, b)
		}
	}
	return rows, nil
}

// withShards adds the work of the shards to the system tables that count it.
func (s *Set) withShards(r *catalog.Relation, rows []*column.Batch) []*column.Batch {
	total := column.NewBatch(r.Schema)
	switch r.Name {
	case engine.QueriesTable:
		engine.FillQueries(total, s.Catalog(), s.Operators())
	case engine.OperatorsTable:
		engine.FillOperators(total, s.Operators())
	default:
		return rows
	}
	return []*column.Batch{total}
}

// Once runs a query on every shard if it is local to a key.
func (s *Set) Once(ctx context.Context, query *sql.StreamQuery, values []column.Value, maxBytes int) (engine.Result, error) {
	var result engine.Result
	plan, err := planner.Once(s.Catalog(), query, scalar.ParamsOf(values))
	if err != nil || s.config.Shards == 0 || !plan.Definition.Placement.Local {
		return s.Host.Once(ctx, query, values, maxBytes)
	}
	answers, err := s.askAll(ctx, request{op: onceOp, entry: engine.Entry{Statement: query, Params: values},
		number: int64(maxBytes / s.config.Shards)})
	if err != nil {
		return result, err
	}
	for _, a := range answers {
		result.Count, result.Notices = result.Count+a.number, append(result.Notices, a.notices...)
	}
	result.Schema = plan.Schema
	result.Batches, err = gatherRows(answers, 0, plan.Schema)
	return result, err
}

// Observe follows a sharded stream with Rows, Dropped and Failed alone. It goes on when a shard moves.
func (s *Set) Observe(stream string, observer engine.Observer) (stop func(), err error) {
	if !s.isSharded(stream) {
		return s.Host.Observe(stream, observer)
	}
	ctx, cancel := context.WithCancel(context.Background())
	f := &follower{set: s, stream: s.Catalog().Relation(stream), Observer: observer, cancel: cancel}
	forget, err := s.Host.Observe(stream, engine.Observer{Dropped: func() { f.end(ctx, observer.Dropped) }})
	if err != nil {
		cancel()
		return nil, err
	}
	stop = func() { f.end(ctx, func() {}); forget() }
	starts, err := s.askAll(ctx, request{op: pollOp, names: []string{stream}, number: latest})
	if err != nil {
		stop()
		return nil, err
	}
	for i, start := range starts {
		go f.follow(ctx, i, start.number)
	}
	return stop, nil
}

// follower shows an observer the rows of all shards, one batch at a time.
type follower struct {
	engine.Observer
	set    *Set
	stream *catalog.Relation
	mu     sync.Mutex
	cancel context.CancelFunc
}

func (f *follower) end(ctx context.Context, tell func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if ctx.Err() == nil && tell != nil {
		tell()
	}
	f.cancel()
}

func (f *follower) follow(ctx context.Context, index int, after int64) {
	for ctx.Err() == nil {
		a, err := f.set.ask(ctx, index, request{op: pollOp, names: []string{f.stream.Name}, number: after})
		var batches []*column.Batch
		if err == nil {
			batches, err = gather([]answer{a}, 0, f.stream)
		}
		if err != nil {
			f.end(ctx, func() { f.Failed(err) })
			return
		}
		after = a.number
		for _, b := range batches {
			f.show(ctx, &column.Batch{Cols: b.Cols, Meta: slices.Repeat([]column.Meta{{Stamp: a.now}}, b.Len())})
		}
	}
}

func (f *follower) show(ctx context.Context, rows *column.Batch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if ctx.Err() == nil {
		f.Rows(rows)
	}
}

// statuses has those of each definition's operators, by its kind and name.
type statuses map[string][]engine.OperatorStatus

func keyOf(d *catalog.Definition) string { return string(d.Kind) + " " + d.Name }

// eachStatus pairs the statuses of a host with their definitions, and the numbers of their nodes in those.
func eachStatus(host *engine.Host, visit func(*catalog.Definition, int, *engine.OperatorStatus)) []engine.OperatorStatus {
	list, next := host.Operators(), 0
	for _, d := range host.Catalog().Definitions() {
		for i, node := range d.Nodes {
			if next < len(list) && list[next].Node == node { // unless the catalog has just changed
				visit(d, i, &list[next])
				next++
			}
		}
	}
	return list
}

func (r *replica) describe() (answer, error) {
	all := statuses{}
	eachStatus(r.Host, func(d *catalog.Definition, _ int, status *engine.OperatorStatus) {
		status.Node = nil
		all[keyOf(d)] = append(all[keyOf(d)], *status)
	})
	text, err := json.Marshal(all)
	return answer{text: string(text)}, err
}

// Operators adds up the figures of the operators that run on the shards.
func (s *Set) Operators() []engine.OperatorStatus {
	ctx, cancel := context.WithTimeout(context.Background(), syncTime)
	defer cancel()
	answers, err := s.askAll(ctx, request{op: operatorsOp})
	shards := make([]statuses, len(answers))
	for i, a := range answers {
		err = cmp.Or(err, json.Unmarshal([]byte(a.text), &shards[i]))
	}
	return eachStatus(s.Host, func(d *catalog.Definition, node int, total *engine.OperatorStatus) {
		onShards := d.Placement.Local || d.Kind == catalog.Stream && d.Relations[node].Shard != nil
		if !onShards || len(shards) == 0 {
			return
		}
		*total = engine.OperatorStatus{Node: total.Node}
		for _, shard := range shards {
			if list := shard[keyOf(d)]; node < len(list) {
				add(total, list[node])
			}
		}
		if err != nil {
			total.Warning = "the figures are incomplete: " + err.Error()
		}
	})
}

func add(total *engine.OperatorStatus, s engine.OperatorStatus) {
	total.In, total.Out, total.Rejected = total.In+s.In, total.Out+s.Out, total.Rejected+s.Rejected
	total.Rows, total.Bytes, total.K = total.Rows+s.Rows, total.Bytes+s.Bytes, max(total.K, s.K)
	total.HasK, total.HasTimer, total.Warning = total.HasK || s.HasK, total.HasTimer || s.HasTimer,
		cmp.Or(total.Warning, s.Warning)
	if s.Waiting > 0 && (total.Waiting == 0 || s.WaitingSince < total.WaitingSince) {
		total.WaitingSince, total.WaitingFor = s.WaitingSince, s.WaitingFor
	}
	total.Waiting += s.Waiting
}
