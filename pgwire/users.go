package pgwire

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/xdg-go/scram"
)

const (
	scramIterations = 4096
	saltBytes       = 16
)

// Users says who may log in. It keeps SCRAM verifiers, not passwords.
type Users struct {
	named  map[string]account
	others *account // for any name that is not listed
	secret string   // from which salts are made
}

type account struct {
	credentials scram.StoredCredentials
	readOnly    bool
}

var (
	userLine = regexp.MustCompile(`^(\S+)\s+(read-only|read-write)\s+(.+)$`)
	// verifierForm is how PostgreSQL stores a password: iterations, salt, stored key and server key.
	verifierForm = regexp.MustCompile(`^SCRAM-SHA-256\$([1-9]\d{0,8}):([^$]+)\$([^:]+):(.+)$`)
)

// NewUsers returns a list that lets nobody in.
func NewUsers() *Users { return &Users{named: map[string]account{}, secret: rand.Text()} }

// Read adds the users of a file. Each line has a name, read-only or read-write, and a
// password or its verifier. Empty lines and those that start with # are skipped.
func (u *Users) Read(file, text string) error {
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if err := u.addLine(line); err != nil {
			return fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
	}
	if len(u.named) == 0 {
		return fmt.Errorf("%s lists no user", file)
	}
	return nil
}

func (u *Users) addLine(line string) error {
	fields := userLine.FindStringSubmatch(line)
	if fields == nil {
		return errors.New("expected a name, read-only or read-write, and a password")
	}
	name, access, password := fields[1], fields[2], fields[3]
	if _, taken := u.named[name]; taken {
		return fmt.Errorf("user %q is listed twice", name)
	}
	credentials, err := u.credentials(name, password)
	if err == nil {
		u.named[name] = account{credentials, access == "read-only"}
	}
	return err
}

// AllowOthers lets in, with all rights, any name that is not listed and comes with this password.
func (u *Users) AllowOthers(password string) error {
	credentials, err := u.credentials("", password)
	if err == nil {
		u.others = &account{credentials: credentials}
	}
	return err
}

// find returns the account of a name. For a stranger it makes one up that no password
// fits, so that the exchange does not show which names exist.
func (u *Users) find(name string) account {
	if a, ok := u.named[name]; ok {
		return a
	}
	if u.others != nil {
		return *u.others
	}
	key := make([]byte, sha256.Size)
	rand.Read(key)
	return account{credentials: scram.StoredCredentials{KeyFactors: u.factors(name), StoredKey: key, ServerKey: key}}
}

// Verify checks a password that came as it is, not through an exchange.
func (u *Users) Verify(name, password string) (readOnly, ok bool) {
	a := u.find(name)
	given, err := derive(password, a.credentials.KeyFactors)
	return a.readOnly, err == nil && hmac.Equal(given.StoredKey, a.credentials.StoredKey)
}

func (u *Users) factors(name string) scram.KeyFactors {
	mac := hmac.New(sha256.New, []byte(u.secret))
	mac.Write([]byte(name))
	return scram.KeyFactors{Salt: string(mac.Sum(nil)[:saltBytes]), Iters: scramIterations}
}

func (u *Users) credentials(name, password string) (scram.StoredCredentials, error) {
	if strings.HasPrefix(password, mechanism+"$") {
		return parseVerifier(password)
	}
	return derive(password, u.factors(name))
}

func derive(password string, factors scram.KeyFactors) (scram.StoredCredentials, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil { // clients too use a password as it is if it cannot be normalized
		client, err = scram.SHA256.NewClientUnprepped("", password, "")
	}
	if err != nil {
		return scram.StoredCredentials{}, err
	}
	return client.GetStoredCredentialsWithError(factors)
}

func parseVerifier(verifier string) (scram.StoredCredentials, error) {
	if fields := verifierForm.FindStringSubmatch(verifier); fields != nil {
		iterations, err1 := strconv.Atoi(fields[1])
		salt, err2 := base64.StdEncoding.DecodeString(fields[2])
		stored, err3 := base64.StdEncoding.DecodeString(fields[3])
		server, err4 := base64.StdEncoding.DecodeString(fields[4])
		if errors.Join(err1, err2, err3, err4) == nil && len(stored) == sha256.Size && len(server) == sha256.Size {
			factors := scram.KeyFactors{Salt: string(salt), Iters: iterations}
			return scram.StoredCredentials{KeyFactors: factors, StoredKey: stored, ServerKey: server}, nil
		}
	}
	return scram.StoredCredentials{}, errors.New("the verifier is not of the form SCRAM-SHA-256$iterations:salt$key:key")
}
