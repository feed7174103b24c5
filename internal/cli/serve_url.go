package cli

import (
	"net/url"
	"strings"
)

// readPublicURL returns --public-url as the start of a link, or "" if it is not given.
func readPublicURL(flag string) (string, error) {
	address := strings.TrimSpace(flag)
	if address == "" {
		return "", nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(address, "?# ") {
		return "", usagef("--public-url must be the gateway's http or https address alone, such as https://toolgate.example.com")
	}
	return strings.TrimRight(address, "/"), nil
}
