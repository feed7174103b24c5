// Package demo is the clinic of `toolgate serve --demo`. It has no way into
// the gateway that a user lacks: it applies a toolgate.yaml, its schedule dials
// in through a tunnel, and its printer, its price list and its robot share a port.
package demo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/clock"
	"toolgate/internal/config"
	"toolgate/internal/secret"
	"toolgate/internal/tunnel"
)

const (
	// Agent is the agent that sees every tool, whose key the tour shows.
	Agent = "reception"
	// hallmark is the credential by which a demo knows its own data folder.
	hallmark = "demo-printer"
	// visitor is the owner whom the demo's link signs in.
	visitor = "demo@example.com"

	onlineTimeout = 20 * time.Second
	onlinePoll    = 20 * time.Millisecond
	headerTimeout = 10 * time.Second
)

//go:embed toolgate.yaml
var document []byte

// A Clinic is the demo's servers, running.
type Clinic struct {
	// Key is a new key of [Agent]. Those of earlier starts stay good.
	Key string

	admin   *admin.Service
	servers []string
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open sets the clinic up in the gateway that is about to serve at gatewayURL,
// and starts its servers. The caller must call [Clinic.Close].
func Open(ctx context.Context, service *admin.Service, gatewayURL string, logger *slog.Logger) (*Clinic, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open the demo's port: %w", err)
	}
	printerToken, scheduleToken := secret.NewToken("demo_"), secret.NewToken("tg_connector_")

	// The servers outlive ctx, for the calls that the gateway drains.
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	c := &Clinic{admin: service, stop: stop}
	mux := http.NewServeMux()
	mux.Handle("/mcp", newPrinter(printerToken))
	routePrices(mux)
	routeRobot(mux, time.Now)
	office := &http.Server{Handler: mux, ReadHeaderTimeout: headerTimeout}
	c.running.Go(func() { _ = office.Serve(listener) }) // if it fails, the gateway shows it offline
	c.running.Go(func() {
		<-life.Done()
		_ = office.Close()
	})

	err = c.setUp(admin.As(ctx, "serve --demo"), map[string]string{
		"OFFICE_URL": "http://" + listener.Addr().String(), "PRINTER_TOKEN": printerToken, "SCHEDULE_TOKEN": scheduleToken,
	})
	if err != nil {
		c.Close()
		return nil, err
	}
	connector := &tunnel.Connector{URL: gatewayURL, Token: scheduleToken, Handler: newSchedule(time.Now)}
	c.running.Go(func() {
		if err := connector.Run(life); err != nil {
			logger.Warn("the demo's schedule has stopped", "reason", err)
		}
	})
	return c, nil
}

// setUp applies the document. A later start renews the servers, whose port and
// tokens are new, and leaves the agents as the user has made them.
func (c *Clinic) setUp(ctx context.Context, variables map[string]string) error {
	file, err := config.Parse("the demo's toolgate.yaml", document, func(name string) (string, bool) {
		value, ok := variables[name]
		return value, ok
	})
	if err != nil {
		return err
	}
	stored, err := c.admin.Export(ctx, struct{}{})
	if err != nil {
		return err
	}
	if _, ours := stored.Credentials[hallmark]; !ours && len(stored.Servers)+len(stored.Models)+len(stored.Agents) > 0 {
		return errors.New("the data folder holds a gateway that is not the demo; leave out --data and TOOLGATE_DATA, or name a new folder")
	}
	for name := range stored.Agents {
		delete(file.Document.Agents, name)
	}
	if _, err := c.admin.Apply(ctx, admin.ApplyRequest{Body: file.Document}); err != nil {
		return fmt.Errorf("set up the demo: %w", err)
	}
	key, err := c.admin.CreateKey(ctx, admin.Post[admin.NewKey]{Body: admin.NewKey{Agent: Agent, Name: "demo"}})
	c.Key, c.servers = key.Key, slices.Sorted(maps.Keys(file.Document.Servers))
	return err
}

// Online returns once no server of the clinic is offline.
func (c *Clinic) Online(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(admin.As(ctx, "serve --demo"), onlineTimeout)
	defer cancel()
	for waiting := c.servers; len(waiting) > 0; {
		server, err := c.admin.Server(ctx, admin.Named{Name: waiting[0]})
		if err != nil {
			return err
		}
		if server.Status != admin.Offline {
			waiting = waiting[1:]
			continue
		}
		if !clock.Sleep(ctx, onlinePoll) {
			return fmt.Errorf("%s is offline: %s", server.Name, server.Reason)
		}
	}
	return nil
}

// Link returns an address that signs its holder in, and leads to what needs a
// decision. A gateway voids such links as it starts, so ask once it serves.
func (c *Clinic) Link(ctx context.Context) (string, error) {
	link, err := c.admin.VisitLink(admin.As(ctx, "serve --demo"), visitor)
	return link.URL + "?next=/approvals", err
}

// Close stops the clinic's servers, and waits for them.
func (c *Clinic) Close() {
	c.stop()
	c.running.Wait()
}
