package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/freshet-sql/freshet/internal/runtime/dataflow"
)

// produceTimes gives a partition a row for each of the times from, from+step and so on below to.
func (k *oneTopic) produceTimes(partition int32, from, to, step int) {
	client, err := kgo.NewClient(kgo.SeedBrokers(k.ListenAddrs()...), kgo.DefaultProduceTopic("t"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	must(k.t, err)
	defer client.Close()
	var records []*kgo.Record
	for ts := from; ts < to; ts += step {
		records = append(records, &kgo.Record{Partition: partition, Value: fmt.Appendf(nil, `{"ts": %d}`, ts)})
	}
	must(k.t, client.ProduceSync(k.t.Context(), records...).FirstErr())
}

const (
	countedSeconds = " define stream S (ts long); from S#window.tumble(ts, 1 sec) select count() as n insert into Seconds;"
	wholeSeconds   = "select count(*) from Seconds where n = 1000"
	realClock      = " --clock real"
	rejectedRows   = "select count(*) from freshet.rejected"
)

func TestPartitionThatIsAheadPauses(t *testing.T) {
	t.Parallel()
	const rows = 100_000
	k := startKafka(t, nil, kfake.SeedTopics(2, "t"))
	k.produceTimes(0, 1, 2*rows+2, 2)
	flags := serveFile(t, "@watermark(column = 'ts') @source("+k.options+", topic.list = 't')"+countedSeconds)
	p := spawn(t, flags)
	waiting := "select waiting_for from freshet.operators where waiting_rows between %d and %d"
	paused := fmt.Sprintf(waiting, dataflow.MaxWaitingRows, dataflow.MaxWaitingRows+10_000)
	p.await(t, paused, "kafka t/1")
	time.Sleep(200 * time.Millisecond)
	p.expect(t, paused, "kafka t/1")
	p.End(os.Kill)

	k.produceTimes(1, 0, 2*rows+2, 2)
	p = spawn(t, flags)
	p.await(t, wholeSeconds, fmt.Sprint(2*rows/1000))
	p.expect(t, rejectedRows, "0")
}

func TestEmptyPartitionGoesIdleUnlessItsBrokerIsGone(t *testing.T) {
	t.Parallel()
	k := startKafka(t, nil, kfake.SeedTopics(2, "t"))
	k.produceTimes(0, 0, 1000, 1)
	watermark := "@watermark(column = 'ts', delay = '100 ms', idle = '300 ms')"
	p := spawn(t, serveFile(t, watermark+" @source("+k.options+", topic.list = 't')"+countedSeconds)+realClock)
	p.await(t, wholeSeconds, "1")
	p.expect(t, "select input from freshet.watermarks where idle", "kafka t/0, kafka t/1")
	k.Close()
	p.await(t, "select count(*) from freshet.watermarks where idle", "0")
}

func TestLateRowsOfPartitionsSuggestAWatermark(t *testing.T) {
	t.Parallel()
	k := startKafka(t, nil, kfake.SeedTopics(2, "t"))
	k.produceTimes(0, 0, 5000, 2)
	k.produceTimes(1, 1, 5000, 2)
	p := spawn(t, serveFile(t, "@source("+k.options+", topic.list = 't')"+countedSeconds))
	p.await(t, "select count(*) from freshet.operators where warning like '%@watermark%'", "1")
}

func timesFile(from, to int) string {
	var text strings.Builder
	text.WriteString("ts\n")
	for ts := from; ts < to; ts++ {
		fmt.Fprintln(&text, ts)
	}
	return text.String()
}

func TestHistoryLeadsIntoLiveRows(t *testing.T) {
	const sources = "@source(type = 'file', file.uri = 'live.csv') @source(type = 'file', file.uri = 'history.csv', tailing = 'false')"
	inDirectoryWith(t, map[string]string{
		"q.sql":       "@watermark(column = 'ts') " + sources + countedSeconds + " insert into S values (1000000);",
		"history.csv": timesFile(0, 50_500), "live.csv": timesFile(50_500, 200_001),
	})
	p := spawn(t, "q.sql --shards 2")
	p.await(t, wholeSeconds, "200")
	p.expect(t, rejectedRows, "0")
	p.expect(t, "select waiting_rows, waiting_for from freshet.operators where operator = 'watermark'", "1 file live.csv")
}

func TestDowntimeIsNoSilence(t *testing.T) {
	t.Parallel()
	flags := serveFile(t, `@watermark(column = 'ts', delay = '1 ms', idle = '100 ms') define stream S (ts long);
		from every a=S -> not S for 2 sec select a.ts insert into Silent;`) + realClock
	p := spawn(t, flags)
	p.rows(t, "insert into S values (7)")
	p.End(os.Kill)
	time.Sleep(2200 * time.Millisecond)
	p = spawn(t, flags)
	p.expect(t, "select count(*) from Silent", "0")
	p.await(t, "select * from Silent", "7")
}

func TestCheckSaysWhatDependsOnPace(t *testing.T) {
	inDirectoryWith(t, map[string]string{"q.sql": `
		@watermark(column = 'ts') define stream A (ts long, sent long, k long);
		define stream B (k long);
		define table T (k long);
		@info(name = 'mixed') from A#window.length(1) as a join B as b on a.k == b.k select a.k insert into O1;
		@info(name = 'looks') from A as a join T as t on a.k == t.k select a.k insert into O2;
		@info(name = 'other') from A#window.tumble(sent, 1 sec) select count() as n insert into O3;`})
	command(t, "check q.sql", 0, "query mixed runs on the server's clock, because stream B has no watermark",
		"query looks reads table T, which can change", "query other goes by A.sent, which does not follow the watermark")
}
