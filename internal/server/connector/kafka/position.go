package kafka

import (
	"encoding/json"
	"maps"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

const noEpoch = -1

// position is how far a source has read each topic. Topics are known by a hash, since their names may be secret.
// Its stored place is the offsets, and its detail the rest.
type position map[string]*topicPosition

type topicPosition struct {
	next map[int32]int64 // offset, by partition
	// ID tells the topic from others that have had its name. It is empty if the brokers have no ids.
	ID string `json:"id,omitempty"`
	// Epochs has the leader epoch of each partition's last record read, by which a broker can tell where its log was cut.
	Epochs map[int32]int32 `json:"epochs"`
}

func newTopicPosition() *topicPosition {
	return &topicPosition{next: map[int32]int64{}, Epochs: map[int32]int32{}}
}

// topic returns the position in a topic, which it adds if there is none.
func (p position) topic(name string) *topicPosition {
	key := strconv.FormatUint(xxhash.Sum64String(name), 36)
	if p[key] == nil {
		p[key] = newTopicPosition()
	}
	return p[key]
}

func (t *topicPosition) moveTo(partition int32, next int64, epoch int32) {
	t.next[partition] = next
	if epoch == noEpoch {
		delete(t.Epochs, partition)
	} else {
		t.Epochs[partition] = epoch
	}
}

func (p position) String() string {
	offsets := map[string]map[int32]int64{}
	for key, t := range p {
		offsets[key] = t.next
	}
	place, _ := json.Marshal(offsets) // numbers always can be
	return connector.JoinPosition(string(place), p)
}

func parsePosition(text string) (position, error) {
	p := position{}
	place, detail, err := connector.SplitPosition[map[string]topicPosition](text)
	if err != nil || place == "" {
		return p, err
	}
	var offsets map[string]map[int32]int64
	if err := json.Unmarshal([]byte(place), &offsets); err != nil {
		return nil, err
	}
	for key, next := range offsets {
		p[key] = newTopicPosition()
		maps.Copy(p[key].next, next)
		if detail != nil {
			p[key].ID = (*detail)[key].ID
			maps.Copy(p[key].Epochs, (*detail)[key].Epochs)
		}
	}
	return p, nil
}
