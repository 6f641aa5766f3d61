package connector

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
)

// The options that every connector with TLS has.
const (
	authorityOption   = "tls.ca.file"
	certificateOption = "tls.cert.file"
	keyOption         = "tls.key.file"
)

// TLS names the PEM files of a private authority, and of a client's certificate and its key. Each may be nil.
type TLS struct {
	authority, certificate, key *File
}

// TLS reads those options. encrypted says whether the connection uses TLS, and hint how to make it.
func (s *Settings) TLS(encrypted bool, hint string) TLS {
	t := TLS{authority: s.File(authorityOption), certificate: s.File(certificateOption), key: s.File(keyOption)}
	switch {
	case t.key != nil && t.certificate == nil:
		s.Refuse(keyOption, "%s needs %s", keyOption, certificateOption)
	case t.IsSet() && !encrypted:
		s.Refuse("type", "the options of TLS are given, but the connection does not use it").WithHint("%s", hint)
	case t.key == nil:
		t.key = t.certificate // one file can hold both
	}
	return t
}

// IsSet reports whether any of the options is given.
func (t TLS) IsSet() bool { return t != TLS{} }

// Config reads the files. It is called for each connection, so that a renewed certificate needs no restart.
func (t TLS) Config() (*tls.Config, error) {
	config := &tls.Config{}
	if t.authority != nil {
		text, err := t.authority.Read()
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s has no certificate in PEM", authorityOption)
		}
	}
	if t.certificate != nil {
		pair, err := t.readPair()
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (t TLS) readPair() (tls.Certificate, error) {
	certificate, err := t.certificate.Read()
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := t.key.Read()
	if err != nil {
		return tls.Certificate{}, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return pair, fmt.Errorf("%s and %s must be a certificate and its key, in PEM and without a passphrase: %w", certificateOption, keyOption, err)
	}
	return pair, nil
}
