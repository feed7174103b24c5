// Package forward is the connector for one HTTP service. It passes the
// gateway's requests on, and lets the gateway reach nothing else.
package forward

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httputil"

	"toolgate/internal/inbound"
	"toolgate/internal/outbound"
	"toolgate/internal/tool"
	"toolgate/internal/tunnel"
)

// New returns the handler that sends each request to the target, and logs those of calls.
func New(target Target, transport *http.Transport, logger *slog.Logger) http.Handler {
	proxy := &httputil.ReverseProxy{
		Rewrite:   func(*httputil.ProxyRequest) {}, // the router aims it
		Transport: &router{target: target, sender: sender{outbound.Direct{Transport: transport}}},
		ModifyResponse: func(response *http.Response) error {
			response.Header.Del(tunnel.HeaderFailure)
			if response.StatusCode >= http.StatusBadRequest {
				logCall(logger, response.Request, slog.LevelWarn, "the service refused or failed a call", slog.Int("http_status", response.StatusCode))
			} else {
				logCall(logger, response.Request, slog.LevelDebug, "the service took a call", slog.Int("http_status", response.StatusCode))
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			logCall(logger, r, slog.LevelWarn, "a call got no answer", slog.Any("error", err))
			tunnel.Fail(w, err)
		},
		// All that it would log is a body cut short, which the gateway reports.
		ErrorLog:   slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		BufferPool: inbound.Buffers,
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect || !outbound.StaysInside(r.URL.Path) {
			tunnel.Fail(w, tool.Mark(errors.New("the request leads outside the address given to --to"), tool.ErrNotSent))
			return
		}
		proxy.ServeHTTP(w, r)
	})
}

// logCall passes over the gateway's probes. It leaves out the address, which may hold arguments.
func logCall(logger *slog.Logger, r *http.Request, level slog.Level, message string, detail slog.Attr) {
	if !logger.Enabled(r.Context(), level) {
		return
	}
	if label := tool.LabelIn(r.Header); label.CallID != "" {
		label.Logger(logger).LogAttrs(r.Context(), level, message, detail)
	}
}
