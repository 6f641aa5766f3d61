package cluster

import (
	"cmp"
	"crypto/ed25519"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/big"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// The limits of a cluster.
const (
	MinPeers       = 3
	MaxPeers       = 100
	MinSecretBytes = 16
)

const (
	keyRounds = 100_000
	peerName  = "freshet" // in the certificate that a secret gives, and as the user of a route
	pingEvery = 2 * time.Second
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
	case len(t.Peers) < MinPeers || len(t.Peers) > MaxPeers:
		return fmt.Errorf("a cluster has from %d to %d nodes, not %d", MinPeers, MaxPeers, len(t.Peers))
	case len(slices.Compact(slices.Sorted(slices.Values(t.Peers)))) < len(t.Peers):
		return errors.New("the list of nodes has an address twice")
	case !slices.Contains(t.Peers, t.Node):
		return fmt.Errorf("the node %q is not one of %s", t.Node, strings.Join(t.Peers, ", "))
	case t.Secret != "" && len(t.Secret) < MinSecretBytes:
		return fmt.Errorf("the cluster's secret needs at least %d characters", MinSecretBytes)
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
	if port, err = strconv.Atoi(digits); err != nil || port < 1 || port > math.MaxUint16 {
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
		if conn, err = nats.Connect(strings.Join(t.Peers, ","), append(options, t.clientOptions()...)...); err != nil {
			return nil, nil, fmt.Errorf("cannot connect to NATS: %w", err)
		}
		return conn, conn.Close, nil
	}
	token := rand.Text()
	embedded, err := t.embed(name, dir, token, log)
	if err != nil {
		return nil, nil, err
	}
	stop := func() { embedded.Shutdown(); embedded.WaitForShutdown() }
	options = append(options, nats.InProcessServer(embedded), nats.Token(token), nats.Timeout(writeTime))
	if conn, err = nats.Connect("", options...); err != nil {
		stop()
		return nil, nil, err
	}
	return conn, func() { conn.Close(); stop() }, nil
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

// embed starts a server for the other nodes. It makes no routes unless it also listens
// for clients, so it does that on loopback, for a token that only this process knows.
func (t Transport) embed(name, dir, token string, log *slog.Logger) (*server.Server, error) {
	host, port, _ := splitAddress(cmp.Or(t.Listen, t.Node)) // Check has seen it
	options := &server.Options{
		ServerName: t.Node, Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: token, AuthTimeout: writeTime.Seconds(),
		NoSigs: true, MaxPayload: maxPieceBytes + envelopeBytes,
		JetStream: true, StoreDir: filepath.Join(dir, "nats"), SyncAlways: true, DisableJetStreamBanner: true,
		ReconnectErrorReports: server.DEFAULT_CONNECT_ERROR_REPORTS, // not a line a second while a node is down
		Cluster: server.ClusterOpts{
			Name: name, Host: host, Port: port, Advertise: t.Node, NoAdvertise: true, PingInterval: pingEvery, MaxPingsOut: 3,
		},
	}
	var login *url.Userinfo
	if t.Secret != "" {
		if err := t.protect(&options.Cluster); err != nil {
			return nil, err
		}
		login = url.UserPassword(options.Cluster.Username, options.Cluster.Password)
	}
	for _, peer := range t.Peers {
		if peer != t.Node {
			options.Routes = append(options.Routes, &url.URL{Scheme: "nats", Host: peer, User: login})
		}
	}
	embedded, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	logger := serverLog{log, make(chan error, 1)}
	embedded.SetLogger(logger, false, false)
	embedded.Start()
	for !embedded.ReadyForConnections(retryPause) {
		if len(logger.fatal) > 0 {
			embedded.Shutdown()
			return nil, fmt.Errorf("cannot start the node: %w", <-logger.fatal)
		}
	}
	return embedded, nil
}

// protect has both ends of every route show a certificate, and then a password made from the secret.
// Without the user's own certificates, the secret also gives the key of one that all nodes share.
func (t Transport) protect(route *server.ClusterOpts) error {
	seed, err := pbkdf2.Key(sha256.New, t.Secret, []byte("freshet cluster "+route.Name), keyRounds, 2*ed25519.SeedSize)
	if err != nil {
		return err
	}
	route.Username, route.Password = peerName, hex.EncodeToString(seed[ed25519.SeedSize:])
	config := t.TLS.Clone()
	if config == nil {
		if config, err = sharedCertificate(ed25519.NewKeyFromSeed(seed[:ed25519.SeedSize])); err != nil {
			return err
		}
	}
	config.ClientAuth, config.ClientCAs, config.MinVersion = tls.RequireAndVerifyClientCert, config.RootCAs, tls.VersionTLS13
	route.TLSConfig, route.TLSTimeout, route.AuthTimeout = config, leaseTime.Seconds(), 2*leaseTime.Seconds()
	return nil
}

func sharedCertificate(key ed25519.PrivateKey) (*tls.Config, error) {
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), DNSNames: []string{peerName}, NotBefore: time.Unix(0, 0),
		NotAfter: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{ServerName: peerName, RootCAs: x509.NewCertPool(),
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	config.RootCAs.AddCert(leaf)
	return config, nil
}

// serverLog passes on the errors of the embedded server. It warns of much that is routine in an election.
type serverLog struct {
	log   *slog.Logger
	fatal chan error
}

func (serverLog) Noticef(string, ...any) {}
func (serverLog) Debugf(string, ...any)  {}
func (serverLog) Tracef(string, ...any)  {}

func (s serverLog) Warnf(format string, args ...any) {
	s.log.Debug("nats: " + fmt.Sprintf(format, args...))
}

func (s serverLog) Errorf(format string, args ...any) {
	s.log.Warn("nats: " + fmt.Sprintf(format, args...))
}

func (s serverLog) Fatalf(format string, args ...any) {
	s.log.Error("nats: " + fmt.Sprintf(format, args...))
	select {
	case s.fatal <- fmt.Errorf(format, args...):
	default:
	}
}
