package api

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// securityPolicy lets the page use only its own files, and lets no other page frame it.
const securityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guard lets in only the server's users, and only from the console's own page or from no page at all.
func (s *Server) guard(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", securityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")

		if name := (&url.URL{Host: r.Host}).Hostname(); !s.knowsHost(name) {
			refuse(w, errorf(sql.InsufficientPrivilege, "the server does not answer to the name %q", name).
				WithHint("if that is its name, start it with --console-host"))
			return
		}
		if isFromOtherPage(r) {
			refuse(w, errorf(sql.InsufficientPrivilege, "requests from other web pages are refused"))
			return
		}
		if _, ok := s.config.Gate.Login(r); !ok {
			header.Set("WWW-Authenticate", `Basic realm="freshet", charset="UTF-8"`)
			refuse(w, errorf(sql.InvalidPassword, "give the user and password that psql would need"))
			return
		}
		next.ServeHTTP(w, r)
	}
}

// knowsHost reports whether a name is the server's. A stranger's page could otherwise point its own
// name at this address, and would then count as the same origin. It cannot do so with an address.
func (s *Server) knowsHost(name string) bool {
	if _, err := netip.ParseAddr(name); err == nil {
		return true
	}
	if certificate := s.config.Gate.Certificate; certificate != nil && certificate.Leaf != nil && certificate.Leaf.VerifyHostname(name) == nil {
		return true
	}
	listening, _, _ := net.SplitHostPort(s.config.Address)
	known := append([]string{"localhost", listening}, s.config.Hosts...)
	return name != "" && slices.ContainsFunc(known, func(other string) bool { return strings.EqualFold(name, other) })
}

// isFromOtherPage reports whether a browser sent a request for another origin. A link to the page itself is fine.
func isFromOtherPage(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		parsed, err := url.Parse(origin)
		if err != nil || !strings.EqualFold(parsed.Host, r.Host) {
			return true
		}
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return strings.HasPrefix(r.URL.Path, "/api/") && (site == "cross-site" || site == "same-site")
}
