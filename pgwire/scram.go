package pgwire

import (
	"crypto/tls"
	"crypto/x509"
	"slices"

	"github.com/jackc/pgproto3/v2"
	"github.com/xdg-go/scram"

	"github.com/freshet-sql/freshet/sql"
)

const (
	mechanism      = "SCRAM-SHA-256"
	boundMechanism = mechanism + "-PLUS" // also proves that both ends see the same certificate
)

// authenticate has the client prove that it knows the account's password.
func (c *conn) authenticate(user string, a account) error {
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return a.credentials, nil })
	if err != nil {
		return err
	}
	offered, conversation := []string{mechanism}, server.NewConversation()
	if binding, ok := c.channelBinding(); ok {
		offered = []string{boundMechanism, mechanism}
		conversation = server.NewConversationWithChannelBinding(binding)
	}
	denied := errorf(sql.InvalidPassword, "password authentication failed for user %q", user)

	first, err := ask[*pgproto3.SASLInitialResponse](c, &pgproto3.AuthenticationSASL{AuthMechanisms: offered}, pgproto3.AuthTypeSASL)
	if err != nil {
		return err
	}
	challenge, err := conversation.Step(string(first.Data))
	if err != nil || !slices.Contains(offered, first.AuthMechanism) {
		return denied
	}
	proof, err := ask[*pgproto3.SASLResponse](c,
		&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}, pgproto3.AuthTypeSASLContinue)
	if err != nil {
		return err
	}
	signature, err := conversation.Step(string(proof.Data))
	if err != nil || !conversation.Valid() {
		return denied
	}
	c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	return nil
}

// channelBinding returns the hash of the server's certificate, if the connection uses one that has any.
func (c *conn) channelBinding() (scram.ChannelBinding, bool) {
	if !c.isEncrypted() {
		return scram.ChannelBinding{}, false
	}
	leaf, err := x509.ParseCertificate(c.server.config.Certificate.Certificate[0])
	if err != nil {
		return scram.ChannelBinding{}, false
	}
	binding, err := scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{leaf}})
	return binding, err == nil
}

// ask sends one step of the exchange and returns the client's answer.
func ask[Answer pgproto3.FrontendMessage](c *conn, question pgproto3.BackendMessage, step uint32) (answer Answer, err error) {
	c.send(question)
	if err := c.flush(); err != nil {
		return answer, err
	}
	if err := c.backend.SetAuthType(step); err != nil {
		return answer, err
	}
	message, err := c.receive()
	if err != nil {
		return answer, err
	}
	answer, ok := message.(Answer)
	if !ok {
		return answer, errorf(sql.ProtocolViolation, "expected the answer to a password request")
	}
	return answer, nil
}
