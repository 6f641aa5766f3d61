package cluster

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// MinPeers is the fewest nodes that can lose one.
const MinPeers = 3

const (
	maxPeers       = 100
	minSecretBytes = 16
	pingEvery      = 2 * time.Second
)

// ErrUnprotected refuses a cluster that other machines could join without a secret.
var ErrUnprotected = errors.New("a cluster beyond this machine needs a secret")

// Transport says how a node reaches NATS.
type Transport struct {
	// Peers is the host:port of every node, each of which then runs a NATS server, or else URLs of the user's servers.
	Peers []string
	// Node is this node's item of Peers, or with URLs any name.
	Node string
	// Listen, if set, is the address to bind in place of Node.
	Listen string
	// Secret is what all nodes share. With URLs it is a token, or user:password.
	Secret string
	// TLS, if set, has the user's own certificate and authority.
	TLS *tls.Config
	// Credentials is a NATS credentials file, for URLs.
	Credentials string
}

func isURL(peer string) bool { return strings.Contains(peer, "://") }

// IsEmbedded reports whether the node runs a NATS server of its own.
func (t Transport) IsEmbedded() bool { return !slices.ContainsFunc(t.Peers, isURL) }

// Check finds the mistakes that need no network to find.
func (t Transport) Check() error {
	switch {
	case !t.IsEmbedded():
		return t.checkURLs()
	case len(t.Peers) < MinPeers || len(t.Peers) > maxPeers:
		return fmt.Errorf("a cluster has from %d to %d nodes, not %d", MinPeers, maxPeers, len(t.Peers))
	case len(slices.Compact(slices.Sorted(slices.Values(t.Peers)))) < len(t.Peers):
		return errors.New("the list of nodes has an address twice")
	case !slices.Contains(t.Peers, t.Node):
		return fmt.Errorf("the node %q is not one of %s", t.Node, strings.Join(t.Peers, ", "))
	case t.Secret != "" && len(t.Secret) < minSecretBytes:
		return fmt.Errorf("the cluster's secret needs at least %d characters", minSecretBytes)
	case t.Credentials != "":
		return errors.New("a credentials file is for your own NATS servers")
	case t.TLS != nil && (t.TLS.RootCAs == nil || len(t.TLS.Certificates) == 0):
		return errors.New("nodes that use their own certificates need the certificate, its key and the authority")
	}
	for _, address := range append(slices.Clone(t.Peers), cmp.Or(t.Listen, t.Node)) {
		host, _, err := splitAddress(address)
		if err != nil {
			return err
		}
		if t.Secret == "" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
			return fmt.Errorf("refusing to use %s: %w", address, ErrUnprotected)
		}
	}
	return nil
}

func (t Transport) checkURLs() error {
	for _, peer := range t.Peers {
		if u, err := url.Parse(peer); err != nil || u.Scheme != "nats" && u.Scheme != "tls" || u.Host == "" {
			return errors.New("a cluster is a list of host:port, or a list of URLs like nats://host:4222 or tls://host:4222")
		}
	}
	if t.Listen != "" {
		return errors.New("a node on your own NATS servers does not listen for other nodes")
	}
	return nil
}

func splitAddress(address string) (host string, port int, err error) {
	host, digits, _ := net.SplitHostPort(address)
	port, err = strconv.Atoi(digits)
	if err != nil || port < 1 || port > math.MaxUint16 {
		return "", 0, fmt.Errorf("a node's address is a host and a port, like 10.0.0.1:6222, not %q", address)
	}
	return host, port, nil
}

// connect returns a connection that never gives up, and what closes it and the embedded server.
func (t Transport) connect(name, dir string, log *slog.Logger) (conn *nats.Conn, disconnect func(), err error) {
	options := []nats.Option{
		nats.Name("freshet " + t.Node), nats.MaxReconnects(-1), nats.ReconnectWait(retryPause), nats.ReconnectBufSize(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if !errors.Is(err, nats.ErrSlowConsumer) { // a reader fetches what it has missed
				log.Warn("NATS reports an error", "error", err)
			}
		}),
	}
	if !t.IsEmbedded() {
		conn, err = nats.Connect(strings.Join(t.Peers, ","), append(options, t.clientOptions()...)...)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot connect to NATS: %w", err)
		}
		if err := checkVersion(conn.ConnectedServerVersion()); err != nil {
			conn.Close()
			return nil, nil, err
		}
		return conn, conn.Close, nil
	}
	token := rand.Text()
	embedded, err := t.embed(name, dir, token, log)
	if err != nil {
		return nil, nil, err
	}
	stop := func() {
		embedded.Shutdown()
		embedded.WaitForShutdown()
	}
	options = append(options, nats.InProcessServer(embedded), nats.Token(token), nats.Timeout(writeTime))
	conn, err = nats.Connect("", options...)
	if err != nil {
		stop()
		return nil, nil, err
	}
	disconnect = func() {
		conn.Close()
		stop()
	}
	return conn, disconnect, nil
}

// checkVersion refuses servers that do not say whether it is a stream's leader that answers.
func checkVersion(version string) error {
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && major == 2 && minor < 12 {
		return fmt.Errorf("a cluster needs nats-server 2.12 or later, not %s", version)
	}
	return nil
}

func (t Transport) clientOptions() []nats.Option {
	options := []nats.Option{nats.PingInterval(pingEvery / 2), nats.MaxPingsOutstanding(3)}
	if user, password, paired := strings.Cut(t.Secret, ":"); paired {
		options = append(options, nats.UserInfo(user, password))
	} else if t.Secret != "" {
		options = append(options, nats.Token(t.Secret))
	}
	if t.Credentials != "" {
		options = append(options, nats.UserCredentials(t.Credentials))
	}
	if t.TLS != nil {
		options = append(options, nats.Secure(t.TLS))
	}
	return options
}
