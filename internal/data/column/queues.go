package column

// Queues lists handles or slots in numbered queues, by the time at which they
// were added. Times never go back. An item can leave from anywhere.
type Queues struct {
	lists Lists
	items []queued
}

type queued struct {
	since  int64
	listed bool
}

// Has reports whether an item is in a queue.
func (q *Queues) Has(item int32) bool { return int(item) < len(q.items) && q.items[item].listed }

// Add puts an item at the back of a queue, also if it is in it already.
func (q *Queues) Add(id, item int32, now int64) {
	q.Remove(id, item)
	*At(&q.items, item) = queued{since: now, listed: true}
	q.lists.PushBack(id, item)
}

// Remove takes an item out of its queue, if it is there.
func (q *Queues) Remove(id, item int32) {
	if q.Has(item) {
		q.items[item].listed = false
		q.lists.Remove(id, item)
	}
}

// First returns the item that has been in a queue longest, or NoRow.
func (q *Queues) First(id int32) int32 { return q.lists.First(id) }

// Next returns the item after one, or NoRow.
func (q *Queues) Next(item int32) int32 { return q.lists.Next(item) }

// Since returns when an item was added.
func (q *Queues) Since(item int32) int64 { return q.items[item].since }

// AppendTo appends the items of a queue to dst, front first.
func (q *Queues) AppendTo(dst []int32, id int32) []int32 { return q.lists.AppendTo(dst, id) }

// Bytes returns the memory of the queues.
func (q *Queues) Bytes() int { return q.lists.Bytes() + SliceBytes(q.items) }
