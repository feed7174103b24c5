//go:build unix

package e2e

import (
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/mcptest"
	"toolgate/internal/tool"
)

// A route is one way out of a company's network.
type route struct {
	host, noProxy    string
	proxied, trusted bool
}

// onEachRoute needs a name that is proxied by default, and that is found with no
// DNS when it is exempt. Go spares "localhost" the proxy only in small letters.
func onEachRoute(t *testing.T, test func(*testing.T, route)) {
	for name, r := range map[string]route{
		"through the proxy":       {host: "clinic.test", proxied: true, trusted: true},
		"NO_PROXY names another":  {host: "LOCALHOST", noProxy: "clinic.test", proxied: true, trusted: true},
		"NO_PROXY names the host": {host: "LOCALHOST", noProxy: "clinic.test,localhost", trusted: true},
		"without the CA":          {host: "clinic.test", proxied: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}

// lay puts a proxy and a private CA between a new machine and a server. The
// test fails at its end if the proxy was used other than as the route says.
func (r route) lay(t *testing.T, server string) (m *machine, url string, flags []string) {
	t.Helper()
	front := startTLSFront(t, server, "clinic.test", "localhost")
	proxy, address := startProxy(t, front), r.host+":"+front.port
	t.Cleanup(func() {
		if r.proxied {
			contains(t, proxy.hosts.String(), "CONNECT "+address)
		} else {
			equal(t, "requests to the proxy", proxy.hosts.String(), "")
		}
	})
	m = newMachine(t).with("HTTPS_PROXY="+proxy.url, "NO_PROXY="+r.noProxy)
	if r.trusted {
		m.write("ca.pem", front.ca)
		flags = []string{"--ca-file", "ca.pem"}
	}
	return m, "https://" + address, flags
}

func TestGatewayHonoursTheProxyAndAPrivateCA(t *testing.T) {
	t.Parallel()
	onEachRoute(t, func(t *testing.T, r route) {
		m, url, flags := r.lay(t, mcptest.NewServer(t, mcptest.Options{Tools: []mcptest.Tool{{Name: "find"}}}).URL)
		g := startGatewayOn(m, flags...)
		g.addServer("crm", object{"url": url + "/mcp"})
		if !r.trusted {
			contains(t, g.awaitStatus("crm", admin.Offline).Reason, "certificate")
			return
		}
		g.addAgent("reception", "crm/*").call("crm__find", object{}, tool.OK)
	})
}

func TestConnectorHonoursTheProxyAndAPrivateCA(t *testing.T) {
	t.Parallel()
	onEachRoute(t, func(t *testing.T, r route) {
		server := mcptest.NewServer(t, mcptest.Options{Tools: []mcptest.Tool{{Name: "find"}}})
		g := startGateway(t)
		m, url, flags := r.lay(t, g.url)
		connector := m.dialling(url, g.addTunnel("crm")).start(append([]string{"tunnel", "--to", server.URL}, flags...)...)
		if !r.trusted {
			connector.await("certificate.*--ca-file")
			return
		}
		g.awaitStatus("crm", admin.Online)
		g.addAgent("reception", "crm/*").call("crm__find", object{}, tool.OK)
	})
}
