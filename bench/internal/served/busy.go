//go:build unix

package served

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Busy returns the processor time so far of a running server and its children, or 0 without Linux's /proc.
func (s *Server) Busy() (busy time.Duration) {
	// The places in /proc/PID/stat count from the field after the command's name.
	const parentAt, timesFrom, timesTo = 1, 11, 15
	const tick = 10 * time.Millisecond
	pid := strconv.Itoa(s.process.Cmd.Process.Pid)
	paths, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is sound
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // a process that has ended has no fields
		fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
		if len(fields) < timesTo {
			continue
		}
		isServer, isChild := path == "/proc/"+pid+"/stat", fields[parentAt] == pid
		if !isServer && !isChild {
			continue
		}
		for _, field := range fields[timesFrom:timesTo] {
			ticks, _ := strconv.Atoi(field) // the kernel writes numbers here
			busy += time.Duration(ticks) * tick
		}
	}
	return busy
}
