package join

import "github.com/freshet-sql/freshet/internal/column"

// queue lists handles or slots in each partition by the clock time at which they
// were added. An item can leave from anywhere.
type queue struct {
	lists column.Lists
	items []queued
}

type queued struct {
	since  int64
	listed bool
}

func (q *queue) has(item int32) bool { return int(item) < len(q.items) && q.items[item].listed }

func (q *queue) add(part, item int32, now int64) {
	*column.At(&q.items, item) = queued{since: now, listed: true}
	q.lists.PushBack(part, item)
}

func (q *queue) remove(part, item int32) {
	if q.has(item) {
		q.items[item].listed = false
		q.lists.Remove(part, item)
	}
}

// due returns the first item of a partition, and when it will have waited for a
// period. That is Never if there is no item or the period is 0.
func (q *queue) due(part int32, period int64) (item int32, at int64) {
	item = q.lists.First(part)
	if item == column.NoRow || period == 0 {
		return item, Never
	}
	return item, plus(q.items[item].since, period)
}

func (q *queue) bytes() int { return q.lists.Bytes() + 16*len(q.items) }
