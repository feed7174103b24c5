package replica

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"

	"github.com/go-json-experiment/json"

	"toolgate/internal/fault"
	"toolgate/internal/inbound"
	"toolgate/internal/tool"
)

const (
	serviceForward = "forward"
	// headerOrigin holds an origin as JSON. It is read only from another replica.
	headerOrigin = "Toolgate-Replica-Origin"
	// maxHops allows for a wrong hint, and for a hand-over that crosses the request.
	maxHops = 3
)

// An origin is what only the first replica can know of a request.
type origin struct {
	Address string `json:"address"`
	TLS     bool   `json:"tls,omitzero"`
	Hops    int    `json:"hops"`
	Vouched string `json:"vouched,omitzero"`
}

type originKey struct{}

func originOf(r *http.Request) origin {
	if o, known := r.Context().Value(originKey{}).(origin); known {
		return o
	}
	return origin{Address: r.RemoteAddr, TLS: r.TLS != nil}
}

// Vouch adds this replica's word to a request, which the one that serves it reads with [Vouched].
func Vouch(r *http.Request, word string) *http.Request {
	o := originOf(r)
	o.Vouched = word
	return r.WithContext(context.WithValue(r.Context(), originKey{}, o))
}

// Vouched returns what was given to [Vouch], or "". No client can set it.
func Vouched(r *http.Request) string { return originOf(r).Vouched }

// Receive has the gateway's handler take forwarded requests as if their clients had
// come here. Use it before [Set.Join].
func (s *Set) Receive(handler http.Handler) {
	s.Handle(serviceForward, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var o origin
		_ = json.Unmarshal([]byte(r.Header.Get(headerOrigin)), &o) // a replica wrote it
		delete(r.Header, headerOrigin)
		r = r.WithContext(context.WithValue(r.Context(), originKey{}, o))
		if r.RemoteAddr, r.TLS = o.Address, nil; o.TLS {
			r.TLS = &tls.ConnectionState{HandshakeComplete: true}
		}
		handler.ServeHTTP(w, r)
	}))
}

// Route has a request served by the replica that has a name. If none has, this one
// takes it for as long as here runs.
func (s *Set) Route(w http.ResponseWriter, r *http.Request, name string, here http.Handler) {
	serve := func() error {
		here.ServeHTTP(w, r)
		return nil
	}
	hops := originOf(r).Hops
	if s == nil || hops == maxHops {
		_ = serve()
		return
	}
	s.refuse(w, r, s.atOwner(r.Context(), name, hops == 0, serve, func(owner string) error { return s.forward(w, r, owner) }))
}

// Forward has another replica serve a request. It reports false, and has read and
// written nothing, if the id is this replica's or nobody's.
func (s *Set) Forward(w http.ResponseWriter, r *http.Request, id string) bool {
	if !s.Has(id) || originOf(r).Hops == maxHops {
		return false
	}
	err := s.forward(w, r, id)
	if errors.Is(err, ErrGone) {
		return false
	}
	s.refuse(w, r, err)
	return true
}

// forward has written nothing if it fails.
func (s *Set) forward(w http.ResponseWriter, r *http.Request, id string) (failure error) {
	o := originOf(r)
	o.Hops++
	described, _ := json.Marshal(o) // text and numbers always encode
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host, p.Out.URL.RawQuery = "https", "replica", p.In.URL.RawQuery
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values := p.In.Header[name]; values != nil { // they are a proxy's in front of us, and ReverseProxy drops them
					p.Out.Header[name] = values
				}
			}
			p.Out.Header.Set(headerOrigin, string(described))
		},
		Transport:    roundTripper(func(out *http.Request) (*http.Response, error) { return s.Send(id, serviceForward, out) }),
		BufferPool:   inbound.Buffers,
		ErrorLog:     s.server.ErrorLog,
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) { failure = err },
	}
	unclosed := *r
	unclosed.Body = io.NopCloser(r.Body)
	proxy.ServeHTTP(inbound.Patient(w), &unclosed)
	return failure
}

// refuse answers a request that could not be forwarded, and says whether it may have been served.
func (s *Set) refuse(w http.ResponseWriter, r *http.Request, err error) {
	if err == nil || r.Context().Err() != nil {
		return
	}
	s.logger.Warn("could not forward a request to its replica", "path", r.URL.Path, "reason", err)
	problem := errMayHaveRun.Problem()
	if errors.Is(err, tool.ErrNotSent) {
		problem = fault.New(fault.Unavailable, "The replica that has this conversation or page cannot be reached, so nothing ran. Try again shortly.").Problem()
	}
	body, _ := json.Marshal(problem) // text and numbers always encode
	inbound.Write(w, problem.Status, fault.ProblemType, body)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (send roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return send(r) }
