package monitor

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
)

// stalled is a collector that says when it has been asked, and answers when it is released.
type stalled struct{ asked, released chan struct{} }

func (stalled) Describe(chan<- *prometheus.Desc) {}

func (s stalled) Collect(chan<- prometheus.Metric) {
	s.asked <- struct{}{}
	<-s.released
}

type noEngines struct{}

func (noEngines) OperatorsHere() map[int][]engine.OperatorStatus { return nil }
func (noEngines) HasQuorum() bool                                { return true }
func (noEngines) Busy() (time.Duration, string)                  { return 0, "" }

func TestARequestForMetricsPastTheLimitIsRefused(t *testing.T) {
	host := host.New(engine.Options{ManualClock: true})
	defer host.Close()
	m := New(host, noEngines{}, nil, "test")
	slow := stalled{make(chan struct{}, maxScrapes+1), make(chan struct{})}
	m.registry.MustRegister(slow)
	handler := m.Metrics()
	expect := func(status int) {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		if answer.Code != status {
			t.Errorf("got %d, want %d", answer.Code, status)
		}
	}
	var scrapes sync.WaitGroup
	for range maxScrapes {
		scrapes.Go(func() { expect(http.StatusOK) })
		<-slow.asked
	}
	expect(http.StatusServiceUnavailable)
	close(slow.released)
	scrapes.Wait()
}
