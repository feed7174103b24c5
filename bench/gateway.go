package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"toolgate/bench/internal/loopback"
	"toolgate/internal/secret"
)

// A gateway is a real `toolgate serve`, with a database of its own.
type gateway struct {
	*process
	adminKey string
	database string // its file
	client   *http.Client
}

// startGateway serves the given toolgate.yaml, with any more flags.
func (r *rig) startGateway(ctx context.Context, config string, flags ...string) (*gateway, error) {
	return r.startGatewayWith(ctx, config, nil, flags...)
}

func (r *rig) startGatewayWith(ctx context.Context, config string, variables []string, flags ...string) (*gateway, error) {
	folder, err := os.MkdirTemp(r.folder, "gateway")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(folder, "toolgate.yaml")
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		return nil, err
	}
	transport := loopback.NewTransport()
	transport.MaxIdleConnsPerHost = fillers
	g := &gateway{
		adminKey: secret.NewToken("tg_admin_"),
		database: filepath.Join(folder, "data", "toolgate.db"),
		client:   &http.Client{Transport: transport}, // with no timeout, which would judge the machine's speed
	}
	cmd := r.command(ctx, "toolgate", "serve", "--listen", "127.0.0.1:0", "--data", filepath.Join(folder, "data"), "--config", file)
	cmd.Args, cmd.Env = append(cmd.Args, flags...), slices.Concat(cmd.Env, variables, []string{"TOOLGATE_ADMIN_KEY=" + g.adminKey})
	g.process, err = r.serve(ctx, cmd)
	return g, err
}

// restart stops the gateway and starts it on its data alone, at another port. It returns how long the start took.
func (g *gateway) restart(ctx context.Context, r *rig) (took time.Duration, _ error) {
	r.retire(g.process)
	cmd := r.command(ctx, "toolgate", "serve", "--listen", "127.0.0.1:0", "--data", filepath.Dir(g.database))
	cmd.Env = g.cmd.Env
	return timed(func() (err error) {
		if g.process, err = r.serve(ctx, cmd); err != nil {
			return err
		}
		return g.get(ctx, "/settings", &struct{}{})
	})
}

// startConnector runs `toolgate tunnel` between a gateway and a target.
func (r *rig) startConnector(ctx context.Context, url, token, target string) (*process, error) {
	cmd := r.command(ctx, "toolgate", "tunnel", "--to", target)
	cmd.Env = append(cmd.Env, "TOOLGATE_URL="+url, "TOOLGATE_TOKEN="+token)
	return r.start(cmd)
}

type serverView struct {
	Status string `json:"status"`
	Reason string `json:"reason"`
	Tools  []struct {
		Function string `json:"function"`
		Calls    int    `json:"calls_7d"`
	} `json:"tools"`
}

// awaitTools waits until a server is online and its catalog has been read.
func (g *gateway) awaitTools(ctx context.Context, server string) error {
	return g.await(ctx, func() error {
		var view serverView
		if err := g.get(ctx, "/servers/"+server, &view); err != nil {
			return err
		}
		if view.Status != "online" || len(view.Tools) == 0 {
			return fmt.Errorf("server %s is %s with %d tools: %s", server, view.Status, len(view.Tools), view.Reason)
		}
		return nil
	})
}

// loggedCalls counts the log's calls by function, for each that has any.
func (g *gateway) loggedCalls(ctx context.Context, servers ...string) (map[string]int, error) {
	calls := map[string]int{}
	for _, server := range servers {
		var view serverView
		if err := g.get(ctx, "/servers/"+server, &view); err != nil {
			return nil, err
		}
		for _, tool := range view.Tools {
			if tool.Calls > 0 {
				calls[tool.Function] = tool.Calls
			}
		}
	}
	return calls, nil
}

// get reads a route of the management API.
func (g *gateway) get(ctx context.Context, route string, into any) error {
	return g.request(ctx, g.adminKey, "GET "+route, "", http.StatusOK, into)
}

// request fails unless the REST API answers with the wanted code.
func (g *gateway) request(ctx context.Context, key, route, body string, want int, into any) error {
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(ctx, method, g.url+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+key)
	req.Header.Set("Content-Type", "application/json")
	resp, err := g.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != want {
		return fmt.Errorf("%s: %s", route, resp.Status)
	}
	return json.UnmarshalRead(resp.Body, into)
}
