package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/internal/runtime/store"
	"github.com/freshet-sql/freshet/internal/server/feed"
	"github.com/freshet-sql/freshet/internal/server/replay"
)

type replayFlags struct {
	fileFlags
	flush bool
}

func newReplayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay DIR FILE.sql...",
		Short: "Run query files over the input that a server has logged",
		Long: `Feeds the queries of the files with the rows in the log of a data directory, in the
same order and batches and at the same times as the server got them. What the files
use without defining it comes from the server's definitions. Without --out it
prints the streams that the files write and nothing reads. A select runs at the end.

The directory is only read, and its server may be running. "freshet serve --keep-log"
says how far back the log goes.`,
		Example: `  freshet replay data/ tighter-alerts.sql
  freshet replay data/ bars.sql --out Bars=bars.parquet`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("replay needs a data directory and a query file")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return explainInput(f.run(cmd, args[0], args[1:])) },
	}
	f.registerOutputs(cmd.Flags())
	cmd.Flags().BoolVar(&f.flush, "flush", true, "flush at the end of the log; false leaves windows open, as they are in the server")
	return cmd
}

func (f *replayFlags) run(cmd *cobra.Command, dir string, paths []string) (err error) {
	ctx := cmd.Context()
	stderr := cmd.ErrOrStderr()
	began := time.Now()
	own, err := session.ParseFiles(paths...)
	if err != nil {
		return err
	}
	stored, data, err := loadStored(ctx, dir, engine.Options{SkipsBroken: true}, stderr)
	if err != nil {
		return err
	}
	stored.Close()
	statements, err := replay.Complete(ctx, own, stored.Catalog())
	if err != nil {
		return err
	}
	start, err := startOfLog(ctx, data, dir, stderr)
	if err != nil {
		return err
	}
	f.logged = true
	j, err := f.open(cmd, statements, feed.Config{Warn: printWarning(stderr)}, true)
	if err != nil {
		return err
	}
	defer keepFirstError(&err, j.Close)
	host := j.NewHost(engine.Options{ManualClock: true, Start: start, Seed: stored.Seed(), Log: printLog(cmd)})
	defer host.Close()
	player := replay.NewPlayer(host, printNotice(stderr))
	if err := f.play(j, host, func() error { return data.Records(ctx, player.Play) }); err != nil {
		return err
	}
	fmt.Fprintf(stderr, "replayed %d rows in %s\n", player.Rows(), time.Since(began).Round(time.Millisecond))
	if err := j.WriteTables(); err != nil {
		return err
	}
	return host.Fault()
}

func (f *replayFlags) play(j *job, host *host.Host, feedLog func() error) error {
	s := session.New(host, session.Options{Notify: printNotice(j.cmd.ErrOrStderr())})
	defer s.Close()
	// What the server's files inserted is in the log too, and is not taken twice if these files have it.
	if _, err := s.Resume(j.cmd.Context(), slices.Concat(j.before, j.after)); err != nil {
		return err
	}
	if err := j.define(s); err != nil {
		return err
	}
	if err := feedLog(); err != nil {
		return err
	}
	if f.flush {
		if err := j.End(); err != nil {
			return err
		}
	}
	return j.execute(s, j.after)
}

// startOfLog returns the time of the oldest entry, and warns if there have been older ones.
func startOfLog(ctx context.Context, data *store.Store, dir string, warnings io.Writer) (start int64, err error) {
	err = data.Records(ctx, func(index uint64, record []byte) error {
		entry, err := host.DecodeRecord(record)
		start = entry.Clock
		if err == nil && index > 1 {
			fmt.Fprintf(warnings, "warning: the log begins at %s, and the input before that is gone; \"freshet serve --keep-log\" keeps more\n",
				time.UnixMicro(start).UTC().Format(time.DateTime+" MST"))
		}
		return cmp.Or(err, io.EOF)
	})
	if errors.Is(err, io.EOF) {
		return start, nil
	}
	return 0, cmp.Or(err, fmt.Errorf("%s has no log", dir))
}
