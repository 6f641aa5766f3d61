package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/freshet-sql/freshet/internal/testkit/spawned"
)

// privateAuthority writes cert.pem and key.pem, which serve as an authority and as the certificate
// of both sides. It returns the configuration of a side that asks for that certificate.
func privateAuthority(t *testing.T, dir string) *tls.Config {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "tests"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	save(t, dir+"/cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	save(t, dir+"/key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	pair, err := tls.LoadX509KeyPair(dir+"/cert.pem", dir+"/key.pem")
	must(t, err)
	pool := x509.NewCertPool()
	pool.AddCert(pair.Leaf)
	return &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: pool, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert}
}

// securedNATS starts a server with a stream, and returns the options of a sink.
func securedNATS(t *testing.T, options *natsd.Options, login nats.Option) string {
	options.Host = "127.0.0.1"
	options.Port = natsd.RANDOM_PORT
	options.JetStream = true
	options.StoreDir = t.TempDir()
	options.NoSigs = true
	server, err := natsd.NewServer(options)
	must(t, err)
	server.Start()
	t.Cleanup(server.Shutdown)
	if !server.ReadyForConnections(patience) {
		t.Fatal("nats-server has not started")
	}
	conn, err := nats.Connect(server.ClientURL(), login)
	must(t, err)
	defer conn.Close()
	client, err := jetstream.New(conn)
	must(t, err)
	_, err = client.CreateStream(t.Context(), jetstream.StreamConfig{Name: "OUT", Subjects: []string{"out"}})
	must(t, err)
	return "type = 'nats', destination = 'out', server.urls = '" + server.ClientURL() + "'"
}

// checkDelivery expects a sink to deliver a row with the last of some further options, and with none before it.
func checkDelivery(t *testing.T, p *process, sink string, further ...string) {
	for i, options := range further {
		p.rows(t, fmt.Sprintf("@sink(%s%s) define stream S%d (n long); insert into S%[3]d values (1)", sink, options, i))
		want := "0 t"
		if i == len(further)-1 {
			want = "1 f"
		}
		p.await(t, fmt.Sprintf("select rows, failures > 0 from freshet.connectors where stream = 'S%d'", i), want)
	}
}

func TestClientCertificates(t *testing.T) {
	for name, start := range map[string]func(t *testing.T, dir string, config *tls.Config) (sink string){
		"http": func(t *testing.T, _ string, config *tls.Config) string {
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
			server.TLS = config
			server.Config.ErrorLog = log.New(io.Discard, "", 0)
			server.StartTLS()
			t.Cleanup(server.Close)
			return "type = 'http', publisher.url = '" + server.URL + "'"
		},
		"kafka": func(t *testing.T, _ string, config *tls.Config) string {
			return startKafka(t, nil, kfake.TLS(config)).options + ", topic = 't', security.protocol = 'SSL'"
		},
		"mqtt": func(t *testing.T, dir string, _ *tls.Config) string {
			port := spawned.ReservePort(t)
			startMosquitto(t, fmt.Sprintf("listener %d 127.0.0.1\nrequire_certificate true\n"+
				"cafile %s/cert.pem\ncertfile %[2]s/cert.pem\nkeyfile %[2]s/key.pem\n", port, dir))
			return fmt.Sprintf("type = 'mqtt', url = 'ssl://127.0.0.1:%d', topic = 'a'", port)
		},
		"nats": func(t *testing.T, _ string, config *tls.Config) string {
			return securedNATS(t, &natsd.Options{TLSConfig: config, TLSVerify: true}, nats.Secure(config.Clone()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			sink := start(t, dir, privateAuthority(t, dir))
			const authority, certificate = ", tls.ca.file = 'cert.pem'", ", tls.cert.file = 'cert.pem', tls.key.file = 'key.pem'"
			p := spawn(t, "--allow-network --files "+dir)
			p.refuses(t, "@sink("+sink+", tls.ca.file = '../cert.pem') define stream S (n long)", "outside the folder")
			checkDelivery(t, p, sink, authority, certificate, authority+certificate)
		})
	}
}

func newNKey(t *testing.T, kind nkeys.PrefixByte) (pair nkeys.KeyPair, public string, seed []byte) {
	pair, err := nkeys.CreatePair(kind)
	must(t, err)
	public, err = pair.PublicKey()
	must(t, err)
	seed, err = pair.Seed()
	must(t, err)
	return pair, public, seed
}

func TestNATSKeys(t *testing.T) {
	t.Parallel()
	user, public, seed := newNKey(t, nkeys.PrefixByteUser)
	sink := securedNATS(t, &natsd.Options{Nkeys: []*natsd.NkeyUser{{Nkey: public}}}, nats.Nkey(public, user.Sign))
	checkDelivery(t, spawn(t, "--allow-network", "FRESHET_SHARED_SEED="+string(seed)), sink, "", ", nkey.seed = '${FRESHET_SHARED_SEED}'")
}

func TestNATSCredentialsFile(t *testing.T) {
	t.Parallel()
	operator, operatorKey, _ := newNKey(t, nkeys.PrefixByteOperator)
	resolver := &natsd.MemAccResolver{}
	addAccount := func(limits jwt.JetStreamLimits) (nkeys.KeyPair, string) {
		account, key, _ := newNKey(t, nkeys.PrefixByteAccount)
		claims := jwt.NewAccountClaims(key)
		claims.Limits.JetStreamLimits = limits
		token, err := claims.Encode(operator)
		must(t, err)
		must(t, resolver.Store(key, token))
		return account, key
	}
	_, system := addAccount(jwt.JetStreamLimits{})
	account, _ := addAccount(jwt.JetStreamLimits{DiskStorage: jwt.NoLimit})
	_, userKey, seed := newNKey(t, nkeys.PrefixByteUser)
	token, err := jwt.NewUserClaims(userKey).Encode(account)
	must(t, err)
	credentials, err := jwt.FormatUserConfig(token, seed)
	must(t, err)
	dir := t.TempDir()
	save(t, dir+"/user.creds", string(credentials))
	sink := securedNATS(t, &natsd.Options{TrustedKeys: []string{operatorKey}, AccountResolver: resolver, SystemAccount: system},
		nats.UserCredentials(dir+"/user.creds"))
	checkDelivery(t, spawn(t, "--allow-network --files "+dir), sink, "", ", credentials.file = 'user.creds'")
}
