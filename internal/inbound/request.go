// Package inbound holds what every HTTP server of Toolgate does alike, in the
// gateway and in a connector: reading who calls, and writing to a caller that
// may be slow.
package inbound

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Bearer returns the request's bearer token, or "".
func Bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// FromForeignPage reports whether a web page sent the request, other than one
// on the caller's own machine. Programs send no Origin. A name could be rebound
// to this server, so an Origin that equals the Host proves nothing.
func FromForeignPage(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin != "" && !IsLocal(origin)
}

// IsLocal reports whether a URL, whose scheme may be left out, names loopback.
func IsLocal(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}
