package column

// Heap is a priority queue. Unlike container/heap it allocates nothing per item.
type Heap[T any] struct {
	Less  func(a, b T) bool
	Items []T // in heap order: the least is first
}

// Len returns the number of items.
func (h *Heap[T]) Len() int { return len(h.Items) }

// Push adds an item.
func (h *Heap[T]) Push(item T) {
	h.Items = append(h.Items, item)
	i := len(h.Items) - 1
	for parent := (i - 1) / 2; i > 0 && h.Less(item, h.Items[parent]); parent = (i - 1) / 2 {
		h.Items[i], i = h.Items[parent], parent
	}
	h.Items[i] = item
}

// Pop removes and returns the least item.
func (h *Heap[T]) Pop() T {
	n := len(h.Items) - 1
	least, item := h.Items[0], h.Items[n]
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && h.Less(h.Items[child+1], h.Items[child]) {
			child++
		}
		if !h.Less(h.Items[child], item) {
			break
		}
		h.Items[i], i = h.Items[child], child
	}
	h.Items[i] = item
	h.Items = h.Items[:n]
	return least
}
