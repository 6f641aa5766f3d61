package kafka

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

const (
	maxPartition = 1 << 20
	pollRecords  = 4096
	fetchBytes   = 4 << 20
	// surveyEvery is how often a source looks for new partitions, which also shows that the brokers are there.
	surveyEvery = 2 * time.Second
)

type source struct {
	options    []kgo.Opt
	topics     []string
	partitions []int32 // nil for all
	group      string
	latest     bool
}

func newSource(s *connector.Settings) connector.Source {
	k := &source{
		options: append(clientOptions(s), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
			kgo.FetchMaxBytes(fetchBytes), kgo.MaxConcurrentFetches(4)),
		topics: connector.List(s.Address("topic.list")),
		group:  s.Text("group.id"),
		latest: s.Choice("auto.offset.reset", "earliest", "latest") == "latest",
	}
	if len(k.topics) == 0 {
		s.Refuse("topic.list", "topic.list names no topic")
	}
	for _, item := range connector.List(s.Text("partition.no.list")) {
		partition, err := strconv.Atoi(item)
		if err != nil || partition < 0 || partition > maxPartition {
			s.Refuse("partition.no.list", "partition.no.list is a list like '0,1'")
		}
		k.partitions = append(k.partitions, int32(partition))
	}
	s.Ignore("threading.option", "seq.enabled", "enable.offsets.commit", "enable.async.commit")
	return k
}

// offsets has the next offset of each partition. Topics are known by a hash, since their names may be secret.
type offsets map[string]map[int32]int64

func topicKey(topic string) string { return strconv.FormatUint(xxhash.Sum64String(topic), 36) }

// reader is one connection of a source.
type reader struct {
	*source
	in        *connector.Inlet
	client    *kgo.Client
	admin     *kadm.Client
	next      offsets
	assigned  kadm.Offsets
	hasWarned bool
}

func (k *source) Read(ctx context.Context, in *connector.Inlet) (err error) {
	r := &reader{source: k, in: in, next: offsets{}}
	if position := in.Position(); position != "" {
		if err := json.Unmarshal([]byte(position), &r.next); err != nil {
			return err
		}
	}
	// Naming no partition yet makes a client to which some can be added.
	if r.client, err = connect(ctx, append(slices.Clip(k.options), kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{}))); err != nil {
		return err
	}
	defer r.client.Close()
	r.admin = kadm.NewClient(r.client)
	defer r.tellGroup(context.WithoutCancel(ctx))
	for {
		if err := r.survey(ctx); err != nil {
			return err
		}
		in.Connected()
		for until := time.Now().Add(surveyEvery); time.Now().Before(until); {
			if err := r.poll(ctx, until); err != nil {
				return err
			}
		}
		r.tellGroup(ctx)
	}
}

// survey starts to read the partitions that are not being read.
func (r *reader) survey(ctx context.Context) error {
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	starts, err := r.starts(asking)
	if err != nil || len(starts) == 0 {
		return err
	}
	added := map[string]map[int32]kgo.Offset{}
	starts.Each(func(start kadm.Offset) {
		key := topicKey(start.Topic)
		if r.next[key] == nil {
			r.next[key] = map[int32]int64{}
		}
		if _, known := r.next[key][start.Partition]; !known {
			r.next[key][start.Partition] = start.At
		}
		if added[start.Topic] == nil {
			added[start.Topic] = map[int32]kgo.Offset{}
		}
		added[start.Topic][start.Partition] = kgo.NewOffset().At(r.next[key][start.Partition])
		r.assigned.Add(start)
	})
	r.client.AddConsumePartitions(added)
	return r.commit(ctx)
}

// starts returns where each partition that is not being read begins, if the position lacks it.
func (r *reader) starts(ctx context.Context) (starts kadm.Offsets, err error) {
	list := r.admin.ListStartOffsets
	if r.latest && len(r.next) == 0 {
		list = r.admin.ListEndOffsets
	}
	listed, err := list(ctx, r.topics...)
	if err != nil {
		return nil, err
	}
	listed.Each(func(o kadm.ListedOffset) {
		_, assigned := r.assigned.Lookup(o.Topic, o.Partition)
		if o.Err != nil {
			err = fmt.Errorf("topic %s: %w", o.Topic, o.Err)
		} else if !assigned && (r.partitions == nil || slices.Contains(r.partitions, o.Partition)) {
			starts.AddOffset(o.Topic, o.Partition, o.Offset, -1)
		}
	})
	if err != nil || r.group == "" || len(starts) == 0 || len(r.next) > 0 {
		return starts, err
	}
	return starts, r.continueGroup(ctx, starts)
}

func (r *reader) continueGroup(ctx context.Context, starts kadm.Offsets) error {
	committed, err := r.admin.FetchOffsets(ctx, r.group)
	if errors.Is(err, kerr.GroupIDNotFound) {
		return nil
	}
	committed.Each(func(o kadm.OffsetResponse) {
		if _, wanted := starts.Lookup(o.Topic, o.Partition); wanted && o.Err == nil && o.At >= 0 {
			starts[o.Topic][o.Partition] = o.Offset
		}
	})
	return err
}

func (r *reader) poll(ctx context.Context, until time.Time) error {
	waiting, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	fetches := r.client.PollRecords(waiting, pollRecords)
	var failure error
	fetches.EachError(func(topic string, partition int32, err error) {
		if _, lost := errors.AsType[*kgo.ErrDataLoss](err); lost {
			r.in.Warn("%v", err)
		} else if !errors.Is(err, waiting.Err()) {
			failure = fmt.Errorf("topic %s, partition %d: %w", topic, partition, err)
		}
	})
	if err := cmp.Or(ctx.Err(), failure); err != nil || fetches.NumRecords() == 0 {
		return err
	}
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		next := r.next[topicKey(p.Topic)]
		if len(p.Records) > 0 && p.LogStartOffset > next[p.Partition] && p.Records[0].Offset >= p.LogStartOffset {
			r.in.Warn("topic %s, partition %d: the broker has deleted offsets %d to %d",
				p.Topic, p.Partition, next[p.Partition], p.LogStartOffset-1)
		}
		for _, record := range p.Records {
			r.in.Add(record.Value, func() string {
				return fmt.Sprintf("topic %s, partition %d, offset %d", p.Topic, p.Partition, record.Offset)
			})
			next[p.Partition] = record.Offset + 1
		}
	})
	return r.commit(ctx)
}

func (r *reader) commit(ctx context.Context) error {
	position, err := json.Marshal(r.next)
	if err == nil {
		err = r.in.Commit(ctx, string(position))
	}
	if err != nil {
		r.assigned = nil // the group must not learn of offsets that the engine lacks
	}
	return err
}

// tellGroup commits the offsets to the group, for tools that show lag and for a start without a position.
func (r *reader) tellGroup(ctx context.Context) {
	if r.group == "" || len(r.assigned) == 0 {
		return
	}
	var offsets kadm.Offsets
	r.assigned.Each(func(o kadm.Offset) {
		offsets.AddOffset(o.Topic, o.Partition, r.next[topicKey(o.Topic)][o.Partition], -1)
	})
	ctx, cancel := context.WithTimeout(ctx, surveyEvery)
	defer cancel()
	// A stop may cancel this one, and another then follows it.
	if err := r.admin.CommitAllOffsets(ctx, r.group, offsets); err != nil && !errors.Is(ctx.Err(), context.Canceled) && !r.hasWarned {
		r.hasWarned = true
		r.in.Warn("cannot commit offsets to group %s: %v", r.group, err)
	}
}
