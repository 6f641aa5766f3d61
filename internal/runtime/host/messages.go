package host

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
)

// maxLogQueue is how many of the engine's messages may wait to be written.
const maxLogQueue = 10_000

// LogTo returns a log that never makes the engine wait. What does not fit its
// queue is counted instead. stop is called once the engine is closed.
func LogTo(to *slog.Logger) (log func(engine.Message), stop func()) {
	queue := make(chan engine.Message, maxLogQueue)
	var skipped atomic.Int64
	var writer sync.WaitGroup
	writer.Go(func() {
		for message := range queue {
			level := slog.LevelInfo
			if message.Warning {
				level = slog.LevelWarn
			}
			to.Log(context.Background(), level, message.Text, "query", message.Query)
			if len(queue) == 0 && skipped.Load() > 0 {
				to.Warn("the log could not keep up", "skipped", skipped.Swap(0))
			}
		}
	})
	log = func(message engine.Message) {
		select {
		case queue <- message:
		default:
			skipped.Add(1)
		}
	}
	return log, func() {
		close(queue)
		writer.Wait()
	}
}
