package web

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"
)

// The limits on the clients of a listener.
const (
	maxHeaderBytes = 64 << 10
	headerTimeout  = 10 * time.Second
	stopTimeout    = 2 * time.Second
	maxKnownLogins = 1000
)

// These limits are variables so that tests can lower them.
var (
	maxConnections = 1000
	requestTimeout = time.Minute // to send a request, and between two
)

// Gate lets into HTTP listeners those whom the Postgres listener lets in.
type Gate struct {
	// Verify checks a password. If it is nil, none is needed.
	Verify func(user, password string) (readOnly, ok bool)
	// AllowNoPassword permits an address other than loopback without Verify.
	AllowNoPassword bool
	ReadOnly        bool
	// Certificate is that of https, which other machines then must use.
	Certificate *tls.Certificate

	mu sync.Mutex
	// known has whether each recent login is read-only. Checking a password is slow by design.
	known map[[sha256.Size]byte]bool
}

// Listen opens an address, if it is safe to.
func (g *Gate) Listen(address string, secure bool) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	switch exposed := !resolved.IP.IsLoopback(); {
	case exposed && g.Verify == nil && !g.AllowNoPassword:
		return nil, errors.New("other machines could connect without a password; set FRESHET_PASSWORD, or give --users or --allow-no-password")
	case exposed && g.Certificate != nil && !secure:
		return nil, errors.New("the server has a certificate, so other machines must use https")
	case secure && g.Certificate == nil:
		return nil, errors.New("https needs --tls-cert and --tls-key")
	}
	socket, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, err
	}
	limited := netutil.LimitListener(socket, maxConnections)
	if secure {
		return tls.NewListener(limited, &tls.Config{Certificates: []tls.Certificate{*g.Certificate}}), nil
	}
	return limited, nil
}

// Allows reports whether a request may go on. If not, it has answered it.
func (g *Gate) Allows(w http.ResponseWriter, r *http.Request, writes bool) bool {
	readOnly, ok := g.Login(r)
	switch {
	case r.Header.Get("Origin") != "": // any page that is open on this machine can reach loopback
		http.Error(w, "requests from web pages are refused", http.StatusForbidden)
	case !ok:
		w.Header().Set("WWW-Authenticate", `Basic realm="freshet"`)
		http.Error(w, "give the user and password that psql would need", http.StatusUnauthorized)
	case writes && (readOnly || g.ReadOnly):
		http.Error(w, "the user is read-only", http.StatusForbidden)
	default:
		return true
	}
	return false
}

// Knows reports whether Allows would let a request read.
func (g *Gate) Knows(r *http.Request) bool {
	_, ok := g.Login(r)
	return ok && r.Header.Get("Origin") == ""
}

// Login checks the user and password of a request.
func (g *Gate) Login(r *http.Request) (readOnly, ok bool) {
	user, password, given := r.BasicAuth()
	if g.Verify == nil || !given {
		return false, g.Verify == nil
	}
	key := sha256.Sum256([]byte(user + ":" + password))
	g.mu.Lock()
	readOnly, ok = g.known[key]
	g.mu.Unlock()
	if ok {
		return readOnly, true
	}
	readOnly, ok = g.Verify(user, password)
	if ok {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.known == nil || len(g.known) >= maxKnownLogins {
			g.known = map[[sha256.Size]byte]bool{}
		}
		g.known[key] = readOnly
	}
	return readOnly, ok
}

// Serve answers the requests of a listener until Shutdown.
func Serve(socket net.Listener, handler http.Handler) *http.Server {
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: maxHeaderBytes, ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout,
		ErrorLog: log.New(io.Discard, "", 0), // it has only the mistakes of strangers
	}
	go func() { _ = server.Serve(socket) }() // it ends when the socket is closed
	return server
}

// Shutdown gives running requests a moment to be answered.
func Shutdown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		server.Close()
	}
}
