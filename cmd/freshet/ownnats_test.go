package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
)

// saveCertificate writes NAME.pem and NAME.key for the loopback address. The certificate is its own authority.
func saveCertificate(t *testing.T, name string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	save(t, name+".pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	save(t, name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
}

// ownNATS starts one server, and returns the flags of a node that uses it.
func ownNATS(t *testing.T, scheme string, options *natsd.Options) (flags string) {
	options.Host = "127.0.0.1"
	options.Port = natsd.RANDOM_PORT
	options.NoSigs = true
	options.NoLog = true
	options.JetStream = true
	options.StoreDir = t.TempDir()
	options.AuthTimeout = patience.Seconds()
	options.TLSTimeout = patience.Seconds()
	server, err := natsd.NewServer(options)
	must(t, err)
	server.Start()
	t.Cleanup(func() {
		server.Shutdown()
		server.WaitForShutdown()
	})
	server.ReadyForConnections(patience)
	return fmt.Sprintf("--cluster %s://%s --node a --replicas 1 --data %s", scheme, server.Addr(), t.TempDir())
}

func expectWrites(t *testing.T, flags string, env ...string) {
	t.Helper()
	p := spawn(t, flags, env...)
	p.expect(t, "define stream S (n long); insert into S values (7); select n from S", "7")
	p.End(os.Kill)
}

func TestOwnNATSWithTLSAndAPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	saveCertificate(t, "nats")
	saveCertificate(t, "node")
	config, err := natsd.GenTLSConfig(&natsd.TLSConfigOpts{CertFile: "nats.pem", KeyFile: "nats.key", CaFile: "node.pem",
		Verify: true, MinVersion: tls.VersionTLS12})
	must(t, err)
	flags := ownNATS(t, "tls", &natsd.Options{TLSConfig: config, TLSVerify: true, Username: "freshet", Password: "a:b"})
	const trusting, known = " --cluster-ca nats.pem", " --cluster-cert node.pem --cluster-key node.key"

	serve := "serve --listen 127.0.0.1:0 " + flags
	t.Setenv(secretVariable, "freshet:a:b")
	command(t, serve+known+" --cluster-ca node.pem", exitFailure, "cannot connect to NATS", "certificate")
	command(t, serve+trusting, exitFailure, "cannot connect to NATS")
	t.Setenv(secretVariable, "freshet:wrong")
	command(t, serve+trusting+known, exitFailure, "Authorization Violation")
	expectWrites(t, flags+trusting+known, secretVariable+"=freshet:a:b")
}

func TestOwnNATSWithACredentialsFile(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(secretVariable, "")
	newKey := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		pair, err := create()
		must(t, err)
		public, err := pair.PublicKey()
		must(t, err)
		return pair, public
	}
	sign := func(claims jwt.Claims, by nkeys.KeyPair) string {
		token, err := claims.Encode(by)
		must(t, err)
		return token
	}
	operator, operatorID := newKey(nkeys.CreateOperator)
	account, accountID := newKey(nkeys.CreateAccount)
	_, systemID := newKey(nkeys.CreateAccount)
	user, userID := newKey(nkeys.CreateUser)

	accounts := &natsd.MemAccResolver{}
	storing := jwt.NewAccountClaims(accountID)
	storing.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit}
	must(t, accounts.Store(accountID, sign(storing, operator)))
	must(t, accounts.Store(systemID, sign(jwt.NewAccountClaims(systemID), operator)))
	flags := ownNATS(t, "nats", &natsd.Options{TrustedKeys: []string{operatorID}, AccountResolver: accounts, SystemAccount: systemID})

	limited := jwt.NewUserClaims(userID) // to the subjects that the manual lists
	limited.Pub.Allow.Add("freshet.>", "_INBOX.>", "$JS.API.STREAM.>", "$JS.API.DIRECT.GET.>")
	limited.Sub.Allow.Add("freshet.>", "_INBOX.>")
	seed, err := user.Seed()
	must(t, err)
	file, err := jwt.FormatUserConfig(sign(limited, account), seed)
	must(t, err)
	save(t, "user.creds", string(file))

	command(t, "serve --listen 127.0.0.1:0 "+flags, exitFailure, "Authorization Violation")
	command(t, "serve --listen 127.0.0.1:0 --cluster-creds none.creds "+flags, exitFailure, "none.creds")
	expectWrites(t, flags+" --shards 2 --cluster-creds user.creds")
}
