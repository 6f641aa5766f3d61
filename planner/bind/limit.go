package bind

import (
	"math"

	"github.com/dustin/go-humanize"

	"github.com/freshet-sql/freshet/sql"
)

// limitState reads @limit(state = '1 GiB'). The queries of a partition share the lowest of their limits.
func limitState(b *queryBinder, list sql.Annotations) error {
	limit := list.Find("limit")
	// The first release passed over @limit, except on a let, which refuses the setting itself.
	if limit == nil || limit.Level() < sql.Level2 {
		return nil
	}
	if err := checkKeys(limit, limitKeys(limit)...); err != nil {
		return err
	}
	value := limit.Value("state")
	if value == nil {
		return nil
	}
	bytes, err := humanize.ParseBytes(value.Text)
	if err != nil || bytes == 0 || bytes > math.MaxInt {
		return wrongArgument(value, "state of @limit", "a size above zero, such as '1 GiB'")
	}
	if b.def.MaxStateBytes == 0 || int(bytes) < b.def.MaxStateBytes {
		b.def.MaxStateBytes = int(bytes)
	}
	return nil
}

func limitKeys(limit *sql.Annotation) []string {
	if limit.Level() < sql.Level2 {
		return []string{"waiting"}
	}
	return []string{"waiting", "state"}
}
