package shard

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// unreliable is a network that loses requests and answers, and delivers old requests again.
type unreliable struct {
	other  *Set
	mu     sync.Mutex
	random *rand.Rand
	old    [][]byte
}

func (u *unreliable) Call(ctx context.Context, _ int, request []byte) ([]byte, error) {
	u.mu.Lock()
	u.old = append(u.old, request)
	const requestLost, answerLost = 0, 1
	outcome := u.random.IntN(12)
	repeated := u.old[u.random.IntN(len(u.old))]
	u.mu.Unlock()
	u.other.Serve(ctx, repeated)
	if outcome == requestLost {
		return nil, errNotHere
	}
	answer := u.other.Serve(ctx, request)
	if outcome == answerLost {
		return nil, errNotHere
	}
	return answer, nil
}

func (*unreliable) HasQuorum() bool { return true }

// remoteSet returns a set whose shards are all behind an unreliable network.
func remoteSet(t *testing.T, shards int) *Set {
	main := host.New(engine.Options{ManualClock: true, Merges: true})
	other := New(main, Config{Shards: shards, Options: engine.Options{ManualClock: true}})
	for i := range shards {
		ready := make(chan struct{})
		go func() { _ = other.Run(t.Context(), i, nil, func() { close(ready) }) }() // without a log it cannot fail
		<-ready
	}
	return New(main, Config{Shards: shards, Node: "here",
		Network: &unreliable{other: other, random: rand.New(rand.NewPCG(1, 1))}})
}

func expect(t *testing.T, service host.Service, text, want string) {
	t.Helper()
	statements, err := sql.Parse(&sql.Source{Text: text})
	s := session.New(service, session.Options{})
	defer s.Close()
	var got []string
	for i := 0; i < len(statements) && err == nil; i++ {
		err = s.Run(t.Context(), statements[i], func(ctx context.Context, result *session.Result) error {
			return result.Each(ctx, func(b *column.Batch) error {
				for row := range b.Len() {
					got = append(got, b.Cols[0].Value(row).String())
				}
				return nil
			})
		})
	}
	if err != nil || strings.Join(got, " ") != want {
		t.Errorf("%s\n got %v, %v\nwant %s", text, got, err, want)
	}
}

const counted = "@shard(by = k) define stream S (k long); from S select count() as n insert into Total;"

func TestLostAndRepeatedRequestsCountOnce(t *testing.T) {
	set := remoteSet(t, 3)
	expect(t, set, counted, "")
	var clients sync.WaitGroup
	for client := range 8 {
		clients.Go(func() {
			for i := range 20 {
				from := (client*20 + i) * 10
				expect(t, set, fmt.Sprintf("insert into S select * from generate_series(%d, %d)", from, from+9), "")
			}
		})
	}
	clients.Wait()
	expect(t, set, "select count(*) from S; select count(distinct k) from S; select max(n) from Total", "1600 1600 1600")
}

func TestAnotherFinishesABroadcast(t *testing.T) {
	set := remoteSet(t, 2)
	expect(t, set, counted, "")
	rows := column.NewBatch(set.Catalog().Relation("S").Schema)
	for k := range int64(10) {
		rows.AppendRow(column.LongValue(k))
	}
	var note column.Encoder
	if err := (engine.Entry{Rows: &engine.Rows{Parts: []engine.Part{{Target: "S", Batch: rows}}}}).Encode(&note); err != nil {
		t.Fatal(err)
	}
	// Its author has died as soon as the main engine had it.
	at, _ := set.Counter(broadcastCounter)
	turn := engine.Turn{Counter: broadcastCounter, From: at, To: at + 1, Note: string(note.Bytes())}
	if _, err := set.Host.Submit(engine.Entry{Turns: []engine.Turn{turn}}); err != nil {
		t.Fatal(err)
	}
	expect(t, set, "select count(*) from S; select max(n) from Total", "10 10")
}

// Stored state is by shard, so a key must stay where it is in every version.
func TestKeysKeepTheirShards(t *testing.T) {
	texts := column.Vector{Type: column.String}
	numbers := column.Vector{Type: column.Long}
	texts.AppendText("AAPL")
	numbers.AppendWord(1)
	if got := fmt.Sprintf("%x %x", hash(&texts, 0), hash(&numbers, 0)); got != "cedcd5656acd33a8 5692161d100b05e5" {
		t.Errorf("the hashes are %s", got)
	}
}
