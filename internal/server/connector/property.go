package connector

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// propertyPrefix marks an attribute as a property of the transport, as in Siddhi.
const propertyPrefix = "trp:"

// The properties that a Type can list.
const (
	Topic      = "topic"
	TopicLevel = "topic[N]"
	Key        = "key"
	Partition  = "partition"
	Offset     = "offset"
	Timestamp  = "timestamp"
	Header     = "header.NAME"
	Headers    = "headers"
)

// propertyAliases are the names that Siddhi and NATS have for some.
var propertyAliases = map[string]string{
	"time": Timestamp, "record.timestamp": Timestamp, "event.timestamp": Timestamp,
	"subject": Topic, "subject[N]": TopicLevel, "sequence": Offset,
}

var indexed = regexp.MustCompile(`^(\w+)\[(-?\d{1,5})\]$`)

// Property is something that a message carries beside its payload.
type Property struct {
	Name   string
	Header string // of Header
	level  int    // of TopicLevel: from 0, or from -1 at the end
}

// Origin is where a message came from.
type Origin interface {
	// Place describes it for an error.
	Place() string
	// Property returns one of those that the source's Type lists, or a null.
	Property(Property) column.Value
}

// Absent is the value of a property that a message lacks.
var Absent = column.NullOf(column.String)

// TimeProperty returns the property Timestamp. A producer may give no time, or any.
func TimeProperty(t time.Time) column.Value {
	if millis := t.UnixMilli(); millis < 0 || millis > calendar.Millis(calendar.LastInstant) {
		return Absent
	}
	return column.TimestampValue(t.UnixMicro())
}

// HeadersProperty returns the property Headers, which is an object.
func HeadersProperty(headers map[string]string) column.Value {
	object := []byte{'{'}
	for i, name := range slices.Sorted(maps.Keys(headers)) {
		if i > 0 {
			object = append(object, ',')
		}
		object = column.AppendJSONString(object, strings.ToValidUTF8(name, "\uFFFD"))
		object = append(object, ':')
		object = column.AppendJSONString(object, strings.ToValidUTF8(headers[name], "\uFFFD"))
	}
	return column.Value{Type: column.Object, Text: string(object) + "}"}
}

// OfTopic returns the property Topic or TopicLevel, for a topic whose levels a separator parts.
func (p Property) OfTopic(topic, separator string) column.Value {
	if p.Name == Topic {
		return column.StringValue(topic)
	}
	skip := p.level
	if skip < 0 {
		skip += strings.Count(topic, separator) + 1
	}
	for level := range strings.SplitSeq(topic, separator) {
		if skip == 0 {
			return column.StringValue(level)
		}
		skip--
	}
	return Absent
}

// readProperty reads what follows trp: in an attribute.
func (c *Spec) readProperty(pos sql.Pos, text string) Property {
	p := Property{Name: sql.Fold(text)}
	if match := indexed.FindStringSubmatch(p.Name); match != nil {
		p.Name = match[1] + "[N]"
		p.level, _ = strconv.Atoi(match[2])
	} else if prefix, name, _ := strings.Cut(text, "."); sql.Fold(prefix) == "header" && name != "" {
		p.Name = Header
		p.Header = name
	}
	if name, ok := propertyAliases[p.Name]; ok {
		p.Name = name
	}
	switch known := c.Type.Properties; {
	case len(known) == 0:
		c.fail(pos, sql.FeatureNotSupported, "a %s source has no transport properties", c.Type.Name)
	case !slices.Contains(known, p.Name):
		c.fail(pos, sql.UndefinedObject, "a %s source has no property %q", c.Type.Name, text).
			WithHint("its properties are %s", strings.Join(known, ", ")).Suggest(text, known)
	case slices.ContainsFunc(c.Type.SecretHeaders, func(name string) bool { return strings.EqualFold(name, p.Header) }):
		c.fail(pos, sql.InsufficientPrivilege, "permission denied: the header %s holds a password", p.Header)
	}
	c.requireLevel2(pos, "a transport property")
	return p
}

// convertProperty gives a property its column's type. A time in a long is epoch milliseconds.
func convertProperty(value column.Value, to column.Field) (column.Value, error) {
	switch {
	case value.Null:
		return column.NullOf(to.Type), nil
	case !utf8.ValidString(value.Text) || strings.Contains(value.Text, "\x00"):
		return value, fmt.Errorf("column %s: the property is not UTF-8 text", to.Name)
	case value.Type == to.Type:
		return value, nil
	case value.Type == column.Timestamp && to.Type == column.Long:
		return column.LongValue(calendar.Millis(value.Word)), nil
	}
	converted, err := column.Parse(to.Type, value.String())
	if err != nil {
		return value, fmt.Errorf("column %s: %w", to.Name, err)
	}
	return converted, nil
}
