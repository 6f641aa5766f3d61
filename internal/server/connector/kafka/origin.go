package kafka

import (
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/server/connector"
)

// origin is what a record carries beside its value.
type origin struct{ *kgo.Record }

func (o origin) Place() string {
	return fmt.Sprintf("topic %s, partition %d, offset %d", o.Topic, o.Partition, o.Offset)
}

func (o origin) Property(p connector.Property) column.Value {
	switch p.Name {
	case connector.Topic:
		return column.StringValue(o.Topic)
	case connector.Key:
		return textOrNull(o.Key)
	case connector.Partition:
		return column.IntValue(o.Partition)
	case connector.Offset:
		return column.LongValue(o.Offset)
	case connector.Timestamp:
		return connector.TimeProperty(o.Timestamp)
	case connector.Headers:
		headers := map[string]string{}
		for _, header := range o.Headers {
			headers[header.Key] = string(header.Value)
		}
		return connector.HeadersProperty(headers)
	}
	for _, header := range slices.Backward(o.Headers) {
		if header.Key == p.Header {
			return textOrNull(header.Value)
		}
	}
	return connector.Absent
}

func textOrNull(text []byte) column.Value {
	if text == nil {
		return connector.Absent
	}
	return column.StringValue(string(text))
}
