package tunnel

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"strconv"
	"time"

	"toolgate/internal/inbound"
	"toolgate/internal/replica"
	"toolgate/internal/tool"
)

// A request for a link at another replica goes there with these headers.
const (
	serviceLink = "link"

	headerLink = "Toolgate-Link"
	// headerPatience is the milliseconds to the request's deadline, by which its link drains.
	headerPatience = "Toolgate-Link-Patience"
	headerSequel   = "Toolgate-Link-Sequel"

	// These join the values of [HeaderFailure]. With either, the request was not sent.
	failureRetired = "retired"
	failureMoved   = "moved"
)

// A farLink is one term of a link that another replica has. The hub's mutex guards its State and known.
type farLink struct {
	listed
	hub             *Hub
	server, replica string
	known           bool // its replica has been among the members

	taking context.Context
	retire context.CancelCauseFunc
}

func (h *Hub) newFarLink(server, replica string, l listed) *farLink {
	l.Info.TokenHash = l.TokenHash
	far := &farLink{listed: l, hub: h, server: server, replica: replica, known: h.options.Replicas.Has(replica)}
	far.taking, far.retire = context.WithCancelCause(context.Background())
	return far
}

// isSameTerm lets no older listing bring back a link that was found retired. But a
// replica that was taken for gone may return, with its links.
func (f *farLink) isSameTerm(other *farLink) bool {
	return f.ID == other.ID && f.Term == other.Term && !errors.Is(context.Cause(other.taking), errReplicaGone)
}

func (f *farLink) Retired() <-chan struct{} { return f.taking.Done() }

func (f *farLink) Peer() tool.Peer { return f.listed.Peer }

// RoundTrip sends the request at most once.
func (f *farLink) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	request = request.Clone(ctx)
	request.Host, request.URL.Scheme = cmp.Or(request.Host, request.URL.Host), "https"
	request.Header.Set(headerLink, f.ID)
	if deadline, ok := ctx.Deadline(); ok {
		request.Header.Set(headerPatience, strconv.FormatInt(time.Until(deadline).Milliseconds(), 10))
	}
	if tool.IsSequel(ctx) {
		request.Header.Set(headerSequel, "1")
	}
	response, err := f.hub.options.Replicas.Send(f.replica, serviceLink, request)
	switch {
	case errors.Is(err, replica.ErrGone):
		return nil, f.lose(errReplicaGone)
	case err != nil || response.Header.Get(HeaderFailure) == "":
		return response, err
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 2*maxMessage))
	switch failure := response.Header.Get(HeaderFailure); failure {
	case failureMoved:
		return nil, f.lose(errMoved)
	case failureRetired:
		return nil, f.lose(errors.New(string(text)))
	default:
		return nil, markFailure(errors.New(string(text)), failure)
	}
}

// lose retires the link ahead of its listing, and returns the error of a request that found it so.
func (f *farLink) lose(reason error) error {
	f.hub.mu.Lock()
	defer f.hub.mu.Unlock()
	f.hub.roster[f.server].lose(f, reason)
	return tool.Mark(reason, tool.ErrNotSent)
}

// newRelay returns the other end of every [farLink] that leads to this replica.
func (h *Hub) newRelay() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.RLock()
		l := h.links[r.Header.Get(headerLink)]
		h.mu.RUnlock()
		if l == nil {
			failAs(w, failureMoved, errMoved)
			return
		}
		ctx := r.Context()
		if patience, err := strconv.ParseInt(r.Header.Get(headerPatience), 10, 64); err == nil {
			l.expect(time.Now().Add(time.Duration(patience) * time.Millisecond))
		}
		if r.Header.Get(headerSequel) != "" {
			ctx = tool.AsSequel(ctx)
		}
		proxy := httputil.ReverseProxy{
			Rewrite: func(p *httputil.ProxyRequest) {
				p.Out.URL.Scheme, p.Out.URL.Host, p.Out.URL.RawQuery, p.Out.Header = "http", p.In.Host, p.In.URL.RawQuery, p.In.Header
				for _, name := range []string{headerLink, headerPatience, headerSequel} {
					delete(p.Out.Header, name)
				}
			},
			Transport: l, BufferPool: inbound.Buffers, ErrorLog: h.quiet,
			ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { failFor(w, l, err) },
		}
		w.Header()["Content-Type"] = nil // or Go would guess one
		proxy.ServeHTTP(w, r.WithContext(ctx))
	})
}

func failFor(w http.ResponseWriter, l *link, err error) {
	switch reason := context.Cause(l.taking); {
	case reason == nil || !errors.Is(err, tool.ErrNotSent):
		Fail(w, err)
	case errors.Is(reason, errMoved):
		failAs(w, failureMoved, reason)
	default:
		failAs(w, failureRetired, reason)
	}
}
