//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
)

// asNATS makes the test binary a nats-server. Its value is a natsSettings.
const asNATS = "FRESHET_TEST_AS_NATS"

const natsToken = "a token for tests"

type natsSettings struct {
	Dir, Name       string
	Port, RoutePort int
	Peers           []string
}

func init() {
	var s natsSettings
	if json.Unmarshal([]byte(os.Getenv(asNATS)), &s) != nil {
		return
	}
	options := &natsd.Options{
		ServerName: s.Name, Host: "127.0.0.1", Port: s.Port, Authorization: natsToken, JetStream: true, StoreDir: s.Dir,
		SyncAlways: true, Logtime: true,
		Cluster: natsd.ClusterOpts{Name: "own", Host: "127.0.0.1", Port: s.RoutePort, Advertise: s.Name, NoAdvertise: true},
	}
	for _, peer := range s.Peers {
		options.Routes = append(options.Routes, &url.URL{Scheme: "nats", Host: peer})
	}
	server := natsd.New(options)
	server.ConfigureLogger()
	server.Start()
	server.WaitForShutdown()
	os.Exit(0)
}

// machine is a node and, in a cluster on the user's own NATS, the nats-server beside it.
type machine struct {
	name  string // the address of its proxy, through which all routes to it go
	flags string
	dir   string
	nats  *natsSettings

	node   atomic.Pointer[process]
	server *exec.Cmd
}

// site is three machines, and the network between them.
type site struct {
	t        *testing.T
	machines []*machine
	env      []string

	mu     sync.Mutex
	cut    string // the name of a machine that no route reaches
	broken []net.Conn
}

var portsTaken sync.Map

// ownPort returns a free port below those that the system hands out, so it stays free while its process is down.
func ownPort() int {
	for port := 20000 + os.Getpid()%100*100; ; port++ {
		if _, taken := portsTaken.LoadOrStore(port, true); !taken {
			if socket, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil && socket.Close() == nil {
				return port
			}
		}
	}
}

func newSite(t *testing.T, external bool, flags string, env ...string) *site {
	s := &site{t: t, env: env}
	var names []string
	var ports []int
	for range 3 {
		socket, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		t.Cleanup(func() { socket.Close() })
		m, port := &machine{name: socket.Addr().String(), dir: t.TempDir()}, ownPort()
		s.machines, names, ports = append(s.machines, m), append(names, m.name), append(ports, port)
		go s.proxy(socket, m.name, port)
	}
	for i, m := range s.machines {
		where := fmt.Sprintf("--cluster %s --cluster-listen 127.0.0.1:%d", strings.Join(names, ","), ports[i])
		if external {
			m.nats = &natsSettings{Dir: filepath.Join(m.dir, "server"), Name: m.name, Port: ownPort(), RoutePort: ports[i],
				Peers: names}
			where, s.env = fmt.Sprint("--cluster nats://127.0.0.1:", m.nats.Port), []string{secretVariable + "=" + natsToken}
		}
		m.flags = fmt.Sprintf("%s --node %s --data %s %s", where, m.name, filepath.Join(m.dir, "data"), flags)
	}
	return s
}

func (s *site) launch(m *machine) {
	if m.nats != nil {
		settings, err := json.Marshal(m.nats)
		must(s.t, err)
		self, err := os.Executable()
		must(s.t, err)
		server := exec.Command(self)
		server.Env, m.server = append(os.Environ(), asNATS+"="+string(settings)), server
		var said strings.Builder
		server.Stderr = &said
		must(s.t, server.Start())
		s.t.Cleanup(func() {
			_, _ = server.Process.Kill(), server.Wait() // it may have ended already
			s.quote("the nats-server of "+m.name, said.String())
		})
		eventually(s.t, "nats-server listens", func() bool {
			conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", m.nats.Port))
			return err == nil && conn.Close() == nil
		})
	}
	p := spawn(s.t, m.flags, s.env...)
	m.node.Store(p)
	s.t.Cleanup(func() { s.quote(m.name, p.End(os.Kill)) })
}

func (s *site) quote(who, said string) {
	if s.t.Failed() {
		s.t.Logf("%s said:\n%s", who, said[max(len(said)-5000, 0):])
	}
}

// start returns when the machines take clients.
func (s *site) start(machines ...*machine) {
	s.t.Helper()
	for _, m := range machines {
		s.launch(m)
	}
	for _, m := range machines {
		select {
		case <-m.node.Load().Ready:
			m.node.Load().rows(s.t, "select 1")
		case <-time.After(2 * patience):
			s.t.Fatalf("%s does not take clients", m.name)
		}
	}
}

func (m *machine) signal(signal syscall.Signal) {
	_ = m.node.Load().Cmd.Process.Signal(signal) // a process that has ended shows in what follows
	if m.server != nil {
		_ = m.server.Process.Signal(signal)
	}
}

func (m *machine) kill() {
	m.signal(syscall.SIGKILL)
	if m.node.Load().End(os.Kill); m.server != nil {
		_ = m.server.Wait() // it reports the signal
	}
}

// ask gives up after a time, as a client would.
func (m *machine) ask(timeout time.Duration, text string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	select {
	case <-m.node.Load().Ready:
		return m.node.Load().ask(ctx, text)
	default:
		return "", fmt.Errorf("%s is starting", m.name)
	}
}

// await asks until the rows are as wanted.
func (s *site) await(m *machine, text, want string) {
	s.t.Helper()
	var got string
	var err error
	defer func() {
		if got != want {
			state, _ := m.ask(patience, "select * from freshet.nodes; select * from freshet.shards")
			s.t.Logf("got %q, %v\n%s", got, err, state)
		}
	}()
	eventually(s.t, text+" gives "+want, func() bool {
		got, err = m.ask(patience, text)
		return got == want
	})
}

// leader returns the machine that leads, as one of them sees it, and the others.
func (s *site) leader(witness *machine) (leader *machine, others []*machine) {
	s.t.Helper()
	eventually(s.t, "there is one leader", func() bool {
		name, _ := witness.ask(patience, "select node from freshet.nodes where leader")
		leader, others = nil, nil
		for _, m := range s.machines {
			if m.name == name {
				leader = m
			} else {
				others = append(others, m)
			}
		}
		return leader != nil
	})
	return leader, others
}

// cutOff has the routes of a machine carry nothing, without closing them. With nil it mends the network.
func (s *site) cutOff(m *machine) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cut = ""; m != nil {
		s.cut = m.name
	}
	for _, conn := range s.broken {
		conn.Close()
	}
	s.broken = nil
}

func (s *site) proxy(socket net.Listener, name string, port int) {
	for {
		from, err := socket.Accept()
		if err != nil {
			return
		}
		to, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		if err != nil {
			from.Close()
			continue
		}
		r := &route{site: s, callee: name}
		go r.carry(to, from, true)
		go r.carry(from, to, false)
	}
}

// route is a connection between two servers. The caller names itself in its first lines.
type route struct {
	*site
	caller, callee string
}

var serverName = regexp.MustCompile(`"server_name":"([^"]+)"`)

func (r *route) carry(to, from net.Conn, fromCaller bool) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		r.mu.Lock()
		if fromCaller && r.caller == "" {
			if found := serverName.FindSubmatch(buffer[:n]); found != nil {
				r.caller = string(found[1])
			}
		}
		if r.cut != "" && (r.cut == r.caller || r.cut == r.callee) {
			r.broken = append(r.broken, from, to)
			r.mu.Unlock()
			_, _ = io.Copy(io.Discard, from) // until the network is mended
			return
		}
		r.mu.Unlock()
		if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
			from.Close()
			to.Close()
			return
		}
	}
}
