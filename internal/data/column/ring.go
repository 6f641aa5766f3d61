package column

// Ring is a double-ended queue. The zero Ring is empty and holds no memory, so
// one for each of a million keys is cheap.
type Ring[T any] struct {
	items      []T // a power of two long
	head, size int32
}

// Len returns the number of items.
func (r *Ring[T]) Len() int { return int(r.size) }

// At returns the place of the i-th item from the front.
func (r *Ring[T]) At(i int) *T { return &r.items[(int(r.head)+i)&(len(r.items)-1)] }

// Front returns the first item.
func (r *Ring[T]) Front() T { return r.items[r.head] }

// Back returns the last item.
func (r *Ring[T]) Back() T { return *r.At(int(r.size) - 1) }

// PushBack adds an item at the back.
func (r *Ring[T]) PushBack(item T) {
	if int(r.size) == len(r.items) {
		r.grow()
	}
	*r.At(int(r.size)) = item
	r.size++
}

// PushFront adds an item at the front.
func (r *Ring[T]) PushFront(item T) {
	if int(r.size) == len(r.items) {
		r.grow()
	}
	r.head = (r.head - 1) & int32(len(r.items)-1)
	r.items[r.head] = item
	r.size++
}

// PopFront removes and returns the first item.
func (r *Ring[T]) PopFront() T {
	item := r.items[r.head]
	r.head = (r.head + 1) & int32(len(r.items)-1)
	r.size--
	return item
}

// PopBack removes and returns the last item.
func (r *Ring[T]) PopBack() T {
	r.size--
	return *r.At(int(r.size))
}

// Room returns all the ring's places, used or not, to be measured.
func (r *Ring[T]) Room() []T { return r.items }

// Clear removes all items and keeps the memory.
func (r *Ring[T]) Clear() { r.head, r.size = 0, 0 }

func (r *Ring[T]) grow() {
	items := make([]T, max(2, 2*len(r.items)))
	n := copy(items, r.items[r.head:])
	copy(items[n:], r.items[:r.head])
	r.items, r.head = items, 0
}
