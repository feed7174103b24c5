package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"toolgate/internal/app"
	"toolgate/internal/certificate"
	"toolgate/internal/inbound"
)

const httpsPort = "443"

// The ports are where a gateway listens, and the addresses that it goes by.
type ports struct {
	// gateway gives every connection that the gateway serves.
	gateway inbound.Listener
	// public is what people and other machines use, and local what this machine's commands do.
	public, local *url.URL

	certificate certificateSource // nil without TLS
	redirects   net.Listener      // or nil
}

// openPorts listens as the flags say. The caller must call [ports.close].
func (f *serveFlags) openPorts(ctx context.Context, options app.Options) (_ *ports, err error) {
	p := &ports{}
	if f.tls.on() {
		err = p.openTLS(ctx, &f.tls, cmp.Or(f.listen, ":"+httpsPort), options)
	} else if p.gateway, err = listenOn(ctx, "--listen", cmp.Or(f.listen, defaultAddress)); err == nil {
		p.local = plainURL(p.gateway)
		p.public = p.local
	}
	if err == nil && options.PublicURL != "" {
		p.public, err = url.Parse(options.PublicURL)
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *ports) openTLS(ctx context.Context, flags *tlsFlags, address string, options app.Options) (err error) {
	if strings.HasPrefix(strings.ToLower(options.PublicURL), "http:") {
		return usagef("with TLS, --public-url must start with https://")
	}
	listenHost, listenPort, _ := net.SplitHostPort(address) // listenOn refuses a malformed one
	var host string
	if p.certificate, host, err = flags.source(options, listenHost); err != nil {
		return err
	}
	if host == "" && options.PublicURL == "" {
		return usagef("the certificate in %s names no single host; say where people reach the gateway with --public-url", flags.cert)
	}
	if p.gateway, err = listenOn(ctx, "--listen", address); err != nil {
		return err
	}
	p.public = secureURL(host, p.gateway.Addr().(*net.TCPAddr).Port)

	local, err := listenOn(ctx, "--local-listen", cmp.Or(flags.localListen, defaultAddress))
	if err != nil && flags.localListen == "" {
		local, err = listenOn(ctx, "--local-listen", "127.0.0.1:0")
	}
	if err != nil {
		return err
	}
	p.gateway, p.local = joinListeners(p.gateway, p.certificate.Config(), local), plainURL(local)
	if flags.localListen == "" && p.local.Host != defaultAddress && localAddress(p.gateway.Addr()) != defaultAddress {
		options.Logger.Warn(defaultAddress+" is taken, so commands on this machine need TOOLGATE_URL; fix its port with --local-listen", "url", p.local.String())
	}

	if address := flags.redirectAddress(listenHost, listenPort); address != "" {
		if p.redirects, err = listenOn(ctx, "--http-listen", address); err != nil && flags.httpListen == "" {
			options.Logger.Warn("http:// is not redirected, and the CA can check the domain on port 443 only", "error", err)
			return nil
		}
	}
	return err
}

// run starts what serves beside the gateway.
func (p *ports) run(ctx context.Context, running *errgroup.Group) {
	if p.redirects != nil {
		handler := redirectTo(p.public.String())
		if acme, ok := p.certificate.(*certificate.ACME); ok {
			handler = acme.Challenges(handler)
		}
		running.Go(func() error { return serveRedirects(ctx, p.redirects, handler) })
	}
	if p.certificate != nil {
		running.Go(func() error {
			p.certificate.Run(ctx)
			return nil
		})
	}
}

func (p *ports) announce(logger *slog.Logger, data string) {
	if p.certificate == nil {
		logger.Info("listening", "url", p.local.String(), "data", data)
		return
	}
	logger.Info("listening", "url", p.public.String(), "address", p.gateway.Addr().String(), "local", p.local.String(), "data", data)
}

func (p *ports) close() {
	for _, listener := range []net.Listener{p.gateway, p.redirects} {
		if listener != nil {
			_ = listener.Close() // its server may have done so
		}
	}
}

// listenOn opens the address that a flag gave.
func listenOn(ctx context.Context, flag, address string) (inbound.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, usagef("write the address to listen on as HOST:PORT, such as %s %s, not as %q", flag, defaultAddress, address)
	}
	listener, err := inbound.Listen(ctx, address)
	switch {
	case errors.Is(err, os.ErrPermission):
		return nil, fmt.Errorf("%w; a port below 1024 takes a privilege: run 'sudo setcap cap_net_bind_service=+ep' on this program, "+
			"give its service AmbientCapabilities=CAP_NET_BIND_SERVICE, or name a higher port with %s", err, flag)
	case err != nil:
		return nil, fmt.Errorf("%w; name a free port and an address of this machine with %s", err, flag)
	}
	return listener, nil
}

func plainURL(listener net.Listener) *url.URL {
	return &url.URL{Scheme: "http", Host: localAddress(listener.Addr())}
}

func secureURL(host string, port int) *url.URL {
	return &url.URL{Scheme: "https", Host: strings.TrimSuffix(net.JoinHostPort(host, strconv.Itoa(port)), ":"+httpsPort)}
}
