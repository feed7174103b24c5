package certificate

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"toolgate/internal/clock"
)

// LetsEncrypt is the directory of the default CA.
const LetsEncrypt = autocert.DefaultACMEDirectory

const (
	// firstRetry outlasts the minute for which autocert remembers a failure.
	// It doubles up to checkEvery, since CAs allow few failures an hour.
	firstRetry = 2 * time.Minute
	checkEvery = time.Hour
	// visitorPatience is how long a handshake waits for the first order.
	visitorPatience = 10 * time.Second
	requestTimeout  = 30 * time.Second
	requestRetries  = 5
)

// ACMEOptions say which certificate to get, and from whom.
type ACMEOptions struct {
	// Domain is in ASCII and in lower case.
	Domain string
	// Directory is the CA's address, and Transport leads there.
	Directory string
	Transport http.RoundTripper
	// Email is where the CA may write, or "".
	Email string
	// Folder keeps accounts and certificates.
	Folder string
	Logger *slog.Logger
}

// An ACME is the certificate of one domain, which a CA issues and renews.
type ACME struct {
	domain  string
	manager *autocert.Manager
	witness *witness
	logger  *slog.Logger

	tried chan struct{} // closed when the first try has ended, either way
	held  atomic.Bool   // the manager has a certificate, so asking it places no order
}

// NewACME accepts the CA's terms. It asks nothing of the CA before [ACME.Run], or after it.
func NewACME(options ACMEOptions) *ACME {
	a := &ACME{domain: options.Domain, witness: newWitness(options.Transport), logger: options.Logger, tried: make(chan struct{})}
	// Each CA has its own folder, or a staging certificate would outlive the trial.
	ca := regexp.MustCompile(`[^\w.-]+`).ReplaceAllString(strings.TrimPrefix(options.Directory, "https://"), "_")
	// It needs no HostPolicy, since no visitor's name reaches it: see certificateFor.
	a.manager = &autocert.Manager{
		Prompt: autocert.AcceptTOS,
		Email:  options.Email,
		Cache:  loudCache{autocert.DirCache(filepath.Join(options.Folder, ca)), options.Logger},
		Client: &acme.Client{
			DirectoryURL: options.Directory, UserAgent: "toolgate", RetryBackoff: retryBriefly,
			HTTPClient: &http.Client{Transport: a.witness, Timeout: requestTimeout},
		},
	}
	return a
}

// Config serves the certificate, and answers the CA's TLS-ALPN-01 challenges.
func (a *ACME) Config() *tls.Config {
	config := serverConfig(a.certificateFor)
	config.NextProtos = append(config.NextProtos, acme.ALPNProto)
	return config
}

// Challenges answers the CA's HTTP-01 challenges, and passes other requests on.
// They are tried after TLS-ALPN-01, and only if this was called before [ACME.Run].
func (a *ACME) Challenges(next http.Handler) http.Handler { return a.manager.HTTPHandler(next) }

// certificateFor never places an order, so visitors cannot use up the CA's limits.
func (a *ACME) certificateFor(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if slices.Equal(hello.SupportedProtos, []string{acme.ALPNProto}) {
		return a.manager.GetCertificate(hello)
	}
	select {
	case <-a.tried:
	case <-time.After(visitorPatience):
	}
	if !a.held.Load() {
		return nil, errors.New("there is no certificate yet")
	}
	return a.get()
}

// get returns the certificate from memory, from the folder, or else from the CA.
func (a *ACME) get() (*tls.Certificate, error) {
	return a.manager.GetCertificate(&tls.ClientHelloInfo{ServerName: a.domain, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}})
}

// Run gets the certificate, and then reports on its renewals until ctx ends.
// The gateway must be listening, since the CA calls back.
func (a *ACME) Run(ctx context.Context) {
	context.AfterFunc(ctx, a.witness.hangUp)
	tried := sync.OnceFunc(func() { close(a.tried) })
	var known *x509.Certificate
	for wait := firstRetry; ; wait = min(2*wait, checkEvery) {
		current, err := a.get()
		a.held.Store(err == nil || a.held.Load())
		tried()
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			cause, advice := a.witness.explain(err)
			a.logger.Error("no certificate, so https does not work yet", "domain", a.domain, "cause", cause, "advice", advice, "retry_in", wait)
		case !current.Leaf.Equal(known):
			known = current.Leaf
			a.witness.forget()
			a.logger.Info("certificate ready", "domain", a.domain, "issuer", known.Issuer.CommonName, "expires", known.NotAfter)
		case overdue(known):
			cause, advice := a.witness.explain(errors.New("no renewal has been completed"))
			a.logger.Error("the certificate has not been renewed", "domain", a.domain, "expires", known.NotAfter, "cause", cause, "advice", advice)
		}
		if !clock.Sleep(ctx, wait) {
			return
		}
	}
}

// retryBriefly leaves long waits to [ACME.Run], which says what it waits for.
func retryBriefly(attempt int, _ *http.Request, response *http.Response) time.Duration {
	if attempt > requestRetries || response.StatusCode == http.StatusTooManyRequests {
		return 0
	}
	return time.Duration(attempt) * 200 * time.Millisecond
}

// A loudCache logs a failed write, which autocert passes over.
type loudCache struct {
	autocert.DirCache
	logger *slog.Logger
}

func (c loudCache) Put(ctx context.Context, name string, data []byte) error {
	err := c.DirCache.Put(ctx, name, data)
	if err != nil {
		c.logger.Error("what the CA issues cannot be kept; check the data folder's space and owner", "error", err)
	}
	return err
}
