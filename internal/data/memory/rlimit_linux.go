package memory

import "syscall"

// fromResourceLimit returns the memory that ulimit -d leaves. That counts all addresses that the
// heap has ever had, and a third of them may be gaps that are too small for a growing slice.
func fromResourceLimit() (uint64, error) {
	var data syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_DATA, &data)
	return data.Cur / 3 * 2, err
}
