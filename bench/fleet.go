package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"toolgate/bench/internal/loopback"
	"toolgate/internal/connector/forward"
	"toolgate/internal/secret"
	"toolgate/internal/tunnel"
)

// fleetSockets are all that a fleet opens to its server, so that the process's other descriptors are left for tunnels.
const fleetSockets = 256

// A fleet is many connectors in this process, each of a server of its own.
type fleet struct {
	tokens []string
	// replica is the address that a load balancer would now lead them to.
	replica atomic.Pointer[string]
}

func (c *fleet) leadTo(g *gateway) { c.replica.Store(new(strings.TrimPrefix(g.url, "http://"))) }

func (c *fleet) register(ctx context.Context, g *gateway, number int) error {
	var servers []string
	for n := range number {
		c.tokens = append(c.tokens, secret.NewToken("tg_"))
		servers = append(servers, fmt.Sprintf(`"server-%d":{"transport":"tunnel","token":%q}`, n, c.tokens[n]))
	}
	return g.request(ctx, g.adminKey, "POST /apply", `{"version":1,"servers":{`+strings.Join(servers, ",")+`}}`, http.StatusOK, &struct{}{})
}

// dial starts every connector, at first towards g. They run until hangUp.
func (c *fleet) dial(ctx context.Context, g *gateway, upstream string) (hangUp func(), _ error) {
	target, err := forward.ParseTarget(upstream, nil)
	if err != nil {
		return nil, err
	}
	log.Printf("connecting %s connectors", whole(len(c.tokens)))
	c.leadTo(g)
	toServer, balancer := loopback.NewTransport(), loopback.NewTransport()
	toServer.MaxConnsPerHost, toServer.MaxIdleConnsPerHost = fleetSockets, fleetSockets
	handler := forward.New(target, toServer, slog.New(slog.DiscardHandler))
	dial := balancer.DialContext
	balancer.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return dial(ctx, network, *c.replica.Load())
	}
	ctx, cancel := context.WithCancel(ctx)
	var running errgroup.Group
	for _, token := range c.tokens {
		running.Go(func() error {
			return (&tunnel.Connector{URL: "http://127.0.0.1", Token: token, Handler: handler, Transport: balancer}).Run(ctx)
		})
	}
	return func() {
		cancel()
		_ = running.Wait() // one that gave up has been missed by await
	}, nil
}

const connected = "connector connected"

// awaitLogged returns once a gateway has logged a message for each connector. That costs it nothing, unlike a scrape.
func (c *fleet) awaitLogged(ctx context.Context, g *gateway, message string) error {
	for strings.Count(g.log(), "msg="+strconv.Quote(message)) < len(c.tokens) {
		if err := errors.Join(g.failure(), sleep(ctx, 10*pollInterval)); err != nil {
			return err
		}
	}
	return nil
}

// await returns once a replica has every server online, with its one connector.
func (c *fleet) await(ctx context.Context, g *gateway) error {
	for ctx.Err() == nil {
		page, err := g.scrape(ctx)
		if err != nil {
			return err
		}
		if len(connectedAndUp.FindAllString(page, -1)) == 2*len(c.tokens) {
			return nil
		}
		time.Sleep(time.Duration(len(c.tokens)) * time.Millisecond / 4) // a scrape costs as much as there are servers
	}
	return ctx.Err()
}

var connectedAndUp = regexp.MustCompile(`(?m)^toolgate_(server_up|connectors)\{.*} 1$`)
