// Package bounded lets a fuzz test notice what returns no wrong answer: a hang, or a runaway allocation.
package bounded

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

// patience is far more than one input takes, even on a busy machine.
const patience = time.Minute

// Run fails the test if the whole process allocates more than maxBytes during work, so no
// test may run in parallel. If work hangs, it ends the process with the input and all stacks.
func Run(t testing.TB, input string, maxBytes uint64, work func()) {
	t.Helper()
	watchdog := time.AfterFunc(patience, func() {
		debug.SetTraceback("all")
		panic(fmt.Sprintf("%s hangs on %q", t.Name(), input))
	})
	defer watchdog.Stop()
	before := allocated()
	work()
	if used := allocated() - before; used > maxBytes {
		t.Fatalf("%d bytes were allocated, over the limit of %d, for %q", used, maxBytes, input)
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
