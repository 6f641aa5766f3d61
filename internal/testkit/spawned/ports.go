package spawned

import (
	"fmt"
	"net"
	"testing"
	"time"
)

// These ports lie below those that the system hands out, so nothing takes one by chance while its server is down.
const (
	firstPort = 20000
	lastPort  = 30000
)

// ReservePort returns a TCP port of the loopback address that no other test gets until this one ends,
// whichever process it runs in.
func ReservePort(t testing.TB) int {
	t.Helper()
	for port := firstPort; port <= lastPort; port++ {
		if reserve(t, port) {
			return port
		}
	}
	t.Fatalf("the ports from %d to %d are all taken", firstPort, lastPort)
	return 0
}

// AwaitPort reserves a given port, for a server whose address is part of stored data.
func AwaitPort(t testing.TB, port int) {
	t.Helper()
	deadline := time.Now().Add(5 * time.Minute)
	for !reserve(t, port) {
		if time.Now().After(deadline) {
			t.Fatalf("port %d stays taken", port)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// reserve holds the UDP port of the same number as a lock, which the system frees even if the test is killed.
func reserve(t testing.TB, port int) bool {
	address := fmt.Sprint("127.0.0.1:", port)
	lock, err := net.ListenPacket("udp", address)
	if err != nil {
		return false
	}
	if !isFree(address) {
		lock.Close()
		return false
	}
	t.Cleanup(func() { lock.Close() })
	return true
}

// isFree reports whether a server could listen on an address.
func isFree(address string) bool {
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return false
	}
	socket.Close()
	return true
}
