package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// survey holds the position against what the brokers have, and starts to read the partitions that are not being read.
func (r *reader) survey(ctx context.Context) error {
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	isNew := len(r.position) == 0
	if err := r.checkTopics(asking); err != nil {
		return err
	}
	starts, err := r.unassigned(asking)
	if err != nil || len(starts) == 0 {
		return err
	}
	ends, err := r.admin.ListEndOffsets(asking, r.topics...)
	if err := errors.Join(err, ends.Error()); err != nil {
		return err
	}
	if isNew {
		if err := r.begin(asking, starts, ends); err != nil {
			return err
		}
	}
	cuts := r.findCuts(asking, starts)
	added := map[string]map[int32]kgo.Offset{}
	for _, start := range starts {
		r.settle(start, ends[start.Topic][start.Partition], cuts)
		if added[start.Topic] == nil {
			added[start.Topic] = map[int32]kgo.Offset{}
		}
		next := r.position.topic(start.Topic).next[start.Partition]
		added[start.Topic][start.Partition] = kgo.NewOffset().At(next)
		r.assigned.AddOffset(start.Topic, start.Partition, next, noEpoch)
	}
	if err := r.divide(starts); err != nil {
		return err
	}
	r.client.AddConsumePartitions(added)
	return r.commit(ctx)
}

// checkTopics forgets the offsets of a topic that was deleted and made again, and finds a missing partition.
func (r *reader) checkTopics(ctx context.Context) error {
	metadata, err := r.admin.Metadata(ctx, r.topics...)
	if err != nil {
		return err
	}
	missing := slices.Clone(r.partitions)
	for _, topic := range metadata.Topics.Sorted() {
		if topic.Err != nil {
			return fmt.Errorf("topic %s: %w", topic.Topic, topic.Err)
		}
		missing = slices.DeleteFunc(missing, func(partition int32) bool { return int(partition) < len(topic.Partitions) })
		t := r.position.topic(topic.Topic)
		switch id := topic.ID.String(); {
		case topic.ID == kadm.TopicID{} || t.ID == id:
		case t.ID == "":
			t.ID = id
		case r.assigned[topic.Topic] != nil:
			r.assigned = nil // its offsets mean nothing to the group
			return fmt.Errorf("topic %s was deleted and made again", topic.Topic)
		default:
			r.in.Warn("topic %s was deleted and made again; reading it from its start", topic.Topic)
			*t = *newTopicPosition()
			t.ID = id
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("no topic of topic.list has a partition %d; they are numbered from 0", missing[0])
	}
	return nil
}

// unassigned returns the first offset of each partition that should be read and is not.
func (r *reader) unassigned(ctx context.Context) (starts []kadm.ListedOffset, _ error) {
	listed, err := r.admin.ListStartOffsets(ctx, r.topics...)
	listed.Each(func(o kadm.ListedOffset) {
		_, assigned := r.assigned.Lookup(o.Topic, o.Partition)
		if o.Err != nil {
			err = fmt.Errorf("topic %s: %w", o.Topic, o.Err)
		} else if !assigned && (r.partitions == nil || slices.Contains(r.partitions, o.Partition)) {
			starts = append(starts, o)
		}
	})
	return starts, err
}

// begin places a source without a position: where its group is, or else as auto.offset.reset says.
func (r *reader) begin(ctx context.Context, starts []kadm.ListedOffset, ends kadm.ListedOffsets) error {
	var committed kadm.OffsetResponses
	if r.group != "" {
		var err error
		committed, err = r.admin.FetchOffsets(ctx, r.group)
		if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
			return err
		}
	}
	for _, start := range starts {
		t := r.position.topic(start.Topic)
		if o, ok := committed.Lookup(start.Topic, start.Partition); ok && o.Err == nil && o.At >= 0 {
			t.moveTo(start.Partition, o.At, noEpoch)
		} else if r.latest {
			t.moveTo(start.Partition, ends[start.Topic][start.Partition].Offset, noEpoch)
		}
	}
	return nil
}

// findCuts asks where the epochs of the last records read now end. Brokers that cannot say are left out.
func (r *reader) findCuts(ctx context.Context, starts []kadm.ListedOffset) kadm.OffsetsForLeaderEpochs {
	var request kadm.OffsetForLeaderEpochRequest
	for _, start := range starts {
		if epoch, ok := r.position.topic(start.Topic).Epochs[start.Partition]; ok {
			request.Add(start.Topic, start.Partition, epoch)
		}
	}
	if request == nil {
		return nil
	}
	cuts, _ := r.admin.OffsetForLeaderEpoch(ctx, request)
	return cuts
}

// settle brings the position in a partition within its log, and warns of what that means.
func (r *reader) settle(start, end kadm.ListedOffset, cuts kadm.OffsetsForLeaderEpochs) {
	t := r.position.topic(start.Topic)
	next, known := t.next[start.Partition]
	intact := end.Offset // up to here, the log has what was read
	if cut, ok := cuts[start.Topic][start.Partition]; ok && cut.Err == nil && cut.EndOffset >= 0 {
		intact = max(min(intact, cut.EndOffset), start.Offset)
	}
	switch {
	case !known:
		t.moveTo(start.Partition, start.Offset, noEpoch)
	case next < start.Offset:
		r.in.Warn("topic %s, partition %d: the broker has deleted offsets %d to %d", start.Topic, start.Partition, next, start.Offset-1)
		t.moveTo(start.Partition, start.Offset, noEpoch)
	case next > intact:
		r.in.Warn("topic %s, partition %d: the broker has lost offsets %d to %d, which were read; going on from there",
			start.Topic, start.Partition, intact, next-1)
		t.moveTo(start.Partition, intact, noEpoch)
	}
}
