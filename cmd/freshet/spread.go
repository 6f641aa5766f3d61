package main

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/store"
	"github.com/freshet-sql/freshet/internal/server/cluster"
	"github.com/freshet-sql/freshet/internal/server/shard"
)

// engines is what a server runs: one engine, or also shards, here or in a cluster.
type engines struct {
	engine.Service
	flags   *clusterFlags
	data    *dataFlags
	log     *slog.Logger
	options engine.Options // of a shard

	main    *engine.Host
	set     atomic.Pointer[shard.Set] // nil for one engine
	node    atomic.Pointer[cluster.Node]
	stores  map[int]*store.Store // by shard
	keeping sync.Mutex
	closers []func() error
	// alive ends, with the cause, when a shard of this process has failed and no other can take its place.
	alive context.Context
	fail  context.CancelCauseFunc
}

type shardFailure struct{ error }

func (f *clusterFlags) newEngines(ctx context.Context, data *dataFlags, log *slog.Logger) *engines {
	e := &engines{flags: f, data: data, log: log, stores: map[int]*store.Store{}}
	e.alive, e.fail = context.WithCancelCause(ctx)
	return e
}

// forMain returns the options of the main engine, and keeps the given ones for the shards.
func (e *engines) forMain(options engine.Options) engine.Options {
	e.options = options
	options.Merges, options.Cluster = e.flags.Shards > 0, e.describe
	return options
}

func (e *engines) describe(table string, rows *column.Batch) {
	if node := e.node.Load(); node != nil {
		node.Fill(table, rows)
	} else if set := e.set.Load(); set != nil && table == engine.ShardsTable && !e.flags.isCluster() {
		set.FillLocal(rows)
	}
}

// OperatorsHere implements monitor.Engines.
func (e *engines) OperatorsHere() map[int][]engine.OperatorStatus {
	if set := e.set.Load(); set != nil {
		return set.OperatorsHere()
	}
	return map[int][]engine.OperatorStatus{shard.Main: e.main.Operators()}
}

// HasQuorum implements monitor.Engines.
func (e *engines) HasQuorum() bool {
	node := e.node.Load()
	return node == nil || node.HasQuorum()
}

func (e *engines) atClose(do func()) {
	e.closers = append(e.closers, func() error { do(); return nil })
}

// close undoes open, however far that came.
func (e *engines) close() (err error) {
	for _, closer := range slices.Backward(e.closers) {
		err = errors.Join(err, closer())
	}
	if failure, failed := errors.AsType[shardFailure](context.Cause(e.alive)); failed {
		err = errors.Join(err, failure.error)
	}
	e.fail(nil)
	return err
}

// open brings the main engine and the shards to their stored state.
func (e *engines) open(ctx context.Context) error {
	marks := layout{Format: layoutFormat, Shards: e.flags.Shards, Node: e.flags.Node}
	if e.data.dir != "" {
		if err := marks.adopt(e.data.dir); err != nil {
			return err
		}
	}
	if !e.flags.isSpread() {
		release, err := e.data.recover(ctx, e.main, e.log)
		if e.Service = e.main; err == nil {
			e.closers = append(e.closers, release)
			e.atClose(e.main.Close)
		}
		return err
	}
	config := shard.Config{Shards: e.flags.Shards, Node: e.flags.Node, Options: e.options, Durability: e.data.durability}
	config.Durability.Warn = func(err error) { e.log.Warn(err.Error()) }
	if err := e.openStores(marks); err != nil {
		return err
	}
	if e.flags.isCluster() {
		return e.join(ctx, config, marks)
	}
	if err := e.recoverMain(ctx, config, e.logOf(shard.Main)); err != nil {
		return err
	}
	return e.runShards(ctx)
}

// openStores locks a folder for each engine. In a cluster it gets only copies of checkpoints.
func (e *engines) openStores(marks layout) error {
	if e.data.dir == "" {
		return nil
	}
	for i := shard.Main; i < e.flags.Shards; i++ {
		s, err := store.Open(filepath.Join(e.data.dir, shard.Name(i)),
			store.Options{Warn: func(message string) { e.log.Warn(message) }})
		if err != nil {
			return err
		}
		e.stores[i], e.closers = s, append(e.closers, s.Close)
	}
	return marks.write(e.data.dir)
}

func (e *engines) logOf(index int) engine.Log {
	if s := e.stores[index]; s != nil {
		return s
	}
	return nil
}

func (e *engines) recoverMain(ctx context.Context, config shard.Config, log engine.Log) error {
	set := shard.New(e.main, config)
	e.set.Store(set)
	if e.Service, config.Durability.Log = set, log; log != nil {
		if err := e.main.Recover(ctx, config.Durability); err != nil {
			return err
		}
	}
	e.atClose(e.main.Close)
	return nil
}

// runShards returns when all shards run in this process.
func (e *engines) runShards(ctx context.Context) error {
	running, stop := context.WithCancel(context.Background())
	var starting, all sync.WaitGroup
	e.atClose(func() { stop(); all.Wait() })
	for i := range e.flags.Shards {
		starting.Add(1)
		started := sync.OnceFunc(starting.Done)
		all.Go(func() {
			defer started()
			if err := e.set.Load().Run(running, i, e.logOf(i), started); err != nil && running.Err() == nil {
				e.fail(shardFailure{err})
			}
		})
	}
	giveUp := context.AfterFunc(ctx, stop)
	defer giveUp()
	starting.Wait()
	return context.Cause(e.alive)
}

func (e *engines) join(ctx context.Context, shards shard.Config, marks layout) error {
	config := e.flags.Config
	config.Dir, config.Founded, config.Log = e.data.dir, marks.Founded, e.log
	config.Keep = func(index int, at uint64, state []byte) error {
		e.keeping.Lock()
		defer e.keeping.Unlock()
		return e.stores[index].Checkpoint(at, state)
	}
	node, err := cluster.Join(ctx, config)
	if err != nil {
		return err
	}
	e.atClose(node.Close)
	shards.Network, marks.Founded = node, node.Founded()
	if err := marks.write(e.data.dir); err != nil {
		return err
	}
	if err := e.recoverMain(ctx, shards, node.Log()); err != nil {
		return err
	}
	e.atClose(node.Leave)
	e.node.Store(node)
	return node.Run(e.set.Load())
}

// exclusively runs the statements of query files, which other nodes may be doing at the same time.
func (e *engines) exclusively(ctx context.Context, run func(engine.Service) error) error {
	if e.node.Load() == nil {
		return run(e.Service)
	}
	return e.set.Load().Exclusively(ctx, run)
}

// connect starts the sources and sinks: in a cluster, whenever this node leads.
func (e *engines) connect(op *operation, address string) {
	node := e.node.Load()
	if node == nil {
		op.Start()
		return
	}
	node.Serves(address)
	op.MayWrite = node.Log().Leads
	ctx, stop := context.WithCancel(context.Background())
	var leader sync.WaitGroup
	e.atClose(func() { stop(); leader.Wait() })
	leader.Go(func() {
		node.Log().Lead(ctx, func(term context.Context) {
			e.log.Info("this node leads")
			op.Start()
			<-term.Done()
			_ = op.Stop(term) // the next leader delivers the rows that are left
			e.log.Info("this node no longer leads")
		})
	})
}
