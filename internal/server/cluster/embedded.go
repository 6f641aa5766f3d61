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
	"fmt"
	"log/slog"
	"math/big"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	keyRounds = 100_000
	peerName  = "freshet" // in the certificate that a secret gives, and as the user of a route
)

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
	if t.Secret != "" || t.TLS != nil {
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
	logger := &serverLog{log: log, fatal: make(chan error, 1)}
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
	route.Username = peerName
	route.Password = hex.EncodeToString(seed[ed25519.SeedSize:])
	config := t.TLS.Clone()
	if config == nil {
		config, err = sharedCertificate(ed25519.NewKeyFromSeed(seed[:ed25519.SeedSize]))
		if err != nil {
			return err
		}
	}
	config.ClientAuth = tls.RequireAndVerifyClientCert
	config.ClientCAs = config.RootCAs
	config.MinVersion = tls.VersionTLS13
	route.TLSConfig = config
	route.TLSTimeout = leaseTime.Seconds()
	route.AuthTimeout = 2 * leaseTime.Seconds()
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

	mu    sync.Mutex
	said  map[string]bool // errors, less their numbers
	since time.Time
}

func (*serverLog) Debugf(string, ...any) {}
func (*serverLog) Tracef(string, ...any) {}

func (s *serverLog) Noticef(format string, args ...any) { s.Warnf(format, args...) }

func (s *serverLog) Warnf(format string, args ...any) {
	s.log.Debug("nats: " + fmt.Sprintf(format, args...))
}

// Errorf holds back repeats: a peer with the wrong secret causes ten a second.
func (s *serverLog) Errorf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	gist := strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.since) > waitNote {
		s.said = map[string]bool{}
		s.since = time.Now()
	}
	if !s.said[gist] {
		s.said[gist] = true
		s.log.Warn("nats: " + text)
	}
}

func (s *serverLog) Fatalf(format string, args ...any) {
	s.log.Error("nats: " + fmt.Sprintf(format, args...))
	select {
	case s.fatal <- fmt.Errorf(format, args...):
	default:
	}
}
