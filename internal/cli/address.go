package cli

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"
)

// defaultAddress is where a gateway listens, and is looked for, unless told otherwise.
const defaultAddress = "127.0.0.1:8420"

// gatewayURL returns the address in TOOLGATE_URL, with no slash at its end.
func gatewayURL() (*url.URL, error) {
	address := cmp.Or(strings.TrimSpace(os.Getenv("TOOLGATE_URL")), "http://"+defaultAddress)
	gateway, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || (gateway.Scheme != "http" && gateway.Scheme != "https") || gateway.Hostname() == "" {
		return nil, errors.New("TOOLGATE_URL must be the gateway's http or https address, such as https://toolgate.example.com")
	}
	if gateway.User != nil || gateway.RawQuery != "" || gateway.Fragment != "" {
		return nil, errors.New("TOOLGATE_URL must be the gateway's address alone, with no user, password, ? or #")
	}
	return gateway, nil
}
