//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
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

	"github.com/jackc/pgx/v5/pgconn"
	natsd "github.com/nats-io/nats-server/v2/server"

	"github.com/freshet-sql/freshet/internal/testkit/spawned"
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
	name string // the address of its proxy, through which all routes to it go
	dir  string

	routePort, natsPort, monitorPort int

	node   atomic.Pointer[process]
	server *exec.Cmd
}

// site is the machines of a cluster, and the network between them.
type site struct {
	t        *testing.T
	machines []*machine
	external bool // whether the machines have a nats-server
	flags    string
	env      []string

	mu     sync.Mutex
	cut    string // the name of a machine that no route reaches
	broken []net.Conn
}

func newSite(t *testing.T, external bool, flags string, env ...string) *site {
	s := &site{t: t, external: external, flags: flags, env: env}
	if external {
		s.env = []string{secretVariable + "=" + natsToken}
	}
	for range 3 {
		s.grow()
	}
	return s
}

// grow adds a machine, which those that run do not know of.
func (s *site) grow() *machine {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	must(s.t, err)
	s.t.Cleanup(func() { socket.Close() })
	m := &machine{name: socket.Addr().String(), dir: s.t.TempDir(),
		routePort: spawned.ReservePort(s.t), natsPort: spawned.ReservePort(s.t), monitorPort: spawned.ReservePort(s.t)}
	s.machines = append(s.machines, m)
	go s.proxy(socket, m.name, m.routePort)
	return m
}

func (s *site) launch(m *machine) {
	var names []string
	for _, peer := range s.machines {
		names = append(names, peer.name)
	}
	where := fmt.Sprintf("--cluster %s --cluster-listen 127.0.0.1:%d", strings.Join(names, ","), m.routePort)
	if s.external {
		where = fmt.Sprint("--cluster nats://127.0.0.1:", m.natsPort)
		s.launchNATS(m, natsSettings{filepath.Join(m.dir, "server"), m.name, m.natsPort, m.routePort, names})
	}
	p := spawn(s.t, fmt.Sprintf("%s --node %s --data %s --monitor 127.0.0.1:%d --log-level debug %s",
		where, m.name, filepath.Join(m.dir, "data"), m.monitorPort, s.flags), s.env...)
	m.node.Store(p)
	s.t.Cleanup(func() { s.quote(m.name, p.End(os.Kill)) })
}

func (s *site) launchNATS(m *machine, settings natsSettings) {
	text, err := json.Marshal(settings)
	must(s.t, err)
	self, err := os.Executable()
	must(s.t, err)
	server := exec.Command(self)
	server.Env = append(os.Environ(), asNATS+"="+string(text))
	m.server = server
	var said strings.Builder
	server.Stderr = &said
	must(s.t, server.Start())
	s.t.Cleanup(func() {
		// It may have ended already.
		_ = server.Process.Kill()
		_ = server.Wait()
		s.quote("the nats-server of "+m.name, said.String())
	})
	eventually(s.t, "nats-server listens", func() bool {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", m.natsPort))
		return err == nil && conn.Close() == nil
	})
}

func (s *site) quote(who, said string) {
	if s.t.Failed() {
		s.t.Logf("%s said:\n%s", who, said)
	}
}

// start returns when the machines take clients.
func (s *site) start(machines ...*machine) {
	s.t.Helper()
	for _, m := range machines {
		s.launch(m)
	}
	s.awaitStart(machines...)
}

func (s *site) awaitStart(machines ...*machine) {
	s.t.Helper()
	for _, m := range machines {
		select {
		case <-m.node.Load().Ready:
			_, err := m.node.Load().Await()
			must(s.t, err)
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
	m.node.Load().End(os.Kill)
	if m.server != nil {
		_ = m.server.Wait() // it reports the signal
	}
}

// ask gives up after a time, as a client would.
func (m *machine) ask(text string) (string, error) { return m.askWith(text, nil) }

// askSure takes a warning for an error.
func (m *machine) askSure(text string) (string, error) {
	var warning error
	rows, err := m.askWith(text, func(_ *pgconn.PgConn, notice *pgconn.Notice) { warning = errors.New(notice.Message) })
	return rows, errors.Join(err, warning)
}

func (m *machine) askWith(text string, notify pgconn.NoticeHandler) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	p := m.node.Load()
	select {
	case <-p.Ready:
		return p.askWith(ctx, text, notify)
	default:
		return "", fmt.Errorf("%s is starting", m.name)
	}
}

// awaitPage waits until the status and body of a page of the monitor have a text.
func (m *machine) awaitPage(t *testing.T, path, want string) {
	t.Helper()
	eventually(t, path+" has "+want, func() bool {
		status, body := fetch(http.MethodGet, fmt.Sprint("http://127.0.0.1:", m.monitorPort, path), "")
		return strings.Contains(fmt.Sprint(status, " ", body), want)
	})
}

// await asks until the rows are as wanted.
func (s *site) await(m *machine, text, want string) {
	s.t.Helper()
	var got string
	var err error
	defer func() {
		if got != want {
			state, _ := m.ask("select * from freshet.nodes; select * from freshet.shards")
			s.t.Logf("got %q, %v\n%s", got, err, state)
		}
	}()
	eventually(s.t, text+" gives "+want, func() bool {
		got, err = m.ask(text)
		if got != want {
			time.Sleep(100 * time.Millisecond) // the cluster needs the processor
		}
		return got == want
	})
}

// leader returns the machine that leads, as one of them sees it, and the others.
func (s *site) leader(witness *machine) (leader *machine, others []*machine) {
	s.t.Helper()
	eventually(s.t, "there is one leader", func() bool {
		name, _ := witness.ask("select node from freshet.nodes where leader")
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
	s.cut = ""
	if m != nil {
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
