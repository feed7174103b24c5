package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"toolgate/internal/secret"
)

// gatewayConfig gives one agent all of one server, under the server's own names.
const gatewayConfig = `version: 1
servers:
  peer: {%s, prefix: "", sampling: true}
agents:
  suite:
    key: %s
    grants: {peer/*: allow}
    prompts: [peer]
    resources: [peer]
`

var listening = regexp.MustCompile(`listening url=(\S+)\s`)

// A gateway is a real `toolgate serve`, with a database of its own.
type gateway struct {
	*process
	url, adminKey string
	// endpoint is its /mcp, for a client that has no key.
	endpoint string
}

// startReference returns the endpoint of the Go SDK's reference server. A
// stateless one speaks 2026-07-28, and the other only the revisions before it.
func (r *rig) startReference(ctx context.Context, stateless bool) (string, error) {
	// It cannot say which port it was given, so one is found for it.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	address := listener.Addr().String()
	_ = listener.Close()
	p, err := r.start(ctx, nil, "everything-server", "-http="+address, fmt.Sprint("-stateless=", stateless))
	if err != nil {
		return "", err
	}
	return "http://" + address + "/mcp", p.await(ctx, func() error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// serve returns a gateway once it listens.
func (r *rig) serve(ctx context.Context, flags ...string) (_ *gateway, err error) {
	g := &gateway{adminKey: secret.NewToken("tg_admin_")}
	args := append([]string{"serve", "--listen", "127.0.0.1:0", "--data", filepath.Join(r.folder, "data")}, flags...)
	if g.process, err = r.start(ctx, []string{"TOOLGATE_ADMIN_KEY=" + g.adminKey}, "toolgate", args...); err != nil {
		return nil, err
	}
	return g, g.await(ctx, func() error {
		match := listening.FindSubmatch(g.log())
		if match == nil {
			return errors.New("it does not listen")
		}
		g.url = string(match[1])
		return nil
	})
}

// startGateway puts a gateway before a server, and waits until it has read the catalog.
func (r *rig) startGateway(ctx context.Context, server, route string) (*gateway, error) {
	key, token := secret.NewToken("tg_"), secret.NewToken("tg_")
	reach := fmt.Sprintf("url: %q", server)
	if route == tunnel {
		reach = "transport: tunnel, token: " + token
	}
	file := filepath.Join(r.folder, "toolgate.yaml")
	if err := os.WriteFile(file, fmt.Appendf(nil, gatewayConfig, reach, key), 0o600); err != nil {
		return nil, err
	}
	g, err := r.serve(ctx, "--config", file)
	if err != nil {
		return nil, err
	}
	if route == tunnel {
		if _, err := r.start(ctx, []string{"TOOLGATE_URL=" + g.url, "TOOLGATE_TOKEN=" + token}, "toolgate", "tunnel", "--to", server); err != nil {
			return nil, err
		}
	}
	if err := g.await(ctx, func() error { return g.serverIsOnline(ctx) }); err != nil {
		return nil, err
	}
	g.endpoint, err = r.startKeyProxy(g.url, key)
	return g, err
}

func (g *gateway) serverIsOnline(ctx context.Context) error {
	var view struct {
		Status string `json:"status"`
		Reason string `json:"reason"`
	}
	if err := g.manage(ctx, "GET /servers/peer", nil, &view); err != nil {
		return err
	}
	if view.Status != "online" {
		return fmt.Errorf("its server is %s: %s", view.Status, view.Reason)
	}
	return nil
}

func (g *gateway) manage(ctx context.Context, route string, body, into any) error {
	method, path, _ := strings.Cut(route, " ")
	var sent strings.Builder
	if body != nil {
		if err := json.MarshalWrite(&sent, body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, g.url+"/api/v1"+path, strings.NewReader(sent.String()))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + g.adminKey}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		said, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s answered %s: %s", route, response.Status, said)
	}
	return json.UnmarshalRead(response.Body, into)
}

// startKeyProxy adds the key that the suite has no option for. Host and Origin
// pass unchanged, so it is the gateway that answers for them.
func (r *rig) startKeyProxy(gateway, key string) (string, error) {
	target, err := url.Parse(gateway)
	if err != nil {
		return "", err
	}
	errorLog, err := os.Create(filepath.Join(r.folder, "proxy.log"))
	if err != nil {
		return "", err
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) {
			request.SetURL(target)
			request.Out.Host = request.In.Host
			request.Out.Header.Set("Authorization", "Bearer "+key)
			// Go's server closes a body once the answer begins, which would break off a quick stream.
			body, _ := io.ReadAll(request.In.Body) // the gateway refuses one that is cut
			if len(body) > 0 {
				request.Out.Body = io.NopCloser(bytes.NewReader(body))
			}
		},
		FlushInterval: -1,
		ErrorLog:      log.New(errorLog, "", log.LstdFlags),
	})
	r.stops = append(r.stops, func() error {
		proxy.CloseClientConnections()
		proxy.Close()
		return errorLog.Close()
	})
	return proxy.URL + "/mcp", nil
}
