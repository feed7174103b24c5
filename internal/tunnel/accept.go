package tunnel

import (
	"bufio"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"

	"toolgate/internal/inbound"
	"toolgate/internal/version"
)

// ServeHTTP takes one connector. It returns after the upgrade, and the hub
// owns the link from then on.
func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.serveTrial(w, r) {
		return
	}
	l := h.greet(w, r)
	if l == nil {
		return
	}
	if err := h.admit(l); err != nil {
		h.refuse(w, r, http.StatusServiceUnavailable, refusedForNow, err.Error())
		return
	}
	h.recheck(l) // a Recheck just before admit did not see this link

	socket, err := websocket.Accept(smallBuffers{w}, r, nil)
	if err == nil {
		err = l.open(socket, func() { h.changed(l.server) })
	}
	if err != nil {
		h.options.Logger.Warn("connector could not open a WebSocket", "server", l.server, "address", r.RemoteAddr, "error", err)
		h.forget(l)
		return
	}
	h.offer(l)
}

// greet returns the link that the request asks for, or refuses it and returns nil.
func (h *Hub) greet(w http.ResponseWriter, r *http.Request) *link {
	token := inbound.Bearer(r)
	if token == "" {
		h.refuse(w, r, http.StatusUnauthorized, refusedForNow,
			"no connector token came; a proxy in front of the gateway must pass the Authorization header")
		return nil
	}
	server, ok := h.options.Authenticate(token)
	if !ok {
		reason := "this token is wrong or was replaced, or its server was disconnected"
		if h.options.Lapsed(token) {
			reason = "this token was rotated, and its overlap has ended"
		}
		h.refuse(w, r, http.StatusUnauthorized, refusedToken, reason)
		return nil
	}
	var greeting hello
	if text := r.Header.Get(headerHello); len(text) > maxMessage || json.Unmarshal([]byte(text), &greeting) != nil {
		h.refuse(w, r, http.StatusBadRequest, refusedForNow,
			"no valid hello came; a proxy in front of the gateway must pass the "+headerHello+" header")
		return nil
	}
	if greeting.Protocol != protocolVersion {
		h.refuse(w, r, http.StatusBadRequest, refusedProtocol, fmt.Sprintf(
			"the gateway (Toolgate %s) speaks tunnel protocol %d, and the connector %d", version.Number, protocolVersion, greeting.Protocol))
		return nil
	}
	return newLink(server, token, r.RemoteAddr, greeting, h.options.Limits())
}

func (h *Hub) refuse(w http.ResponseWriter, r *http.Request, status int, refusal, reason string) {
	level := slog.LevelDebug
	if reason != errHubClosed.Error() && h.refusals.Allow() {
		level = slog.LevelWarn
	}
	h.options.Logger.Log(r.Context(), level, "connector refused", "address", r.RemoteAddr, "reason", reason)
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set(headerRefusal, refusal)
	http.Error(w, reason, status)
}

// smallBuffers spares each link 6 KiB. HTTP/2 and the wire have buffers of their
// own, and what does not fit in these passes them by.
type smallBuffers struct{ http.ResponseWriter }

func (w smallBuffers) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	const size = 1 << 10
	conn, usual, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil || usual.Reader.Buffered() > 0 {
		return conn, usual, err
	}
	return conn, bufio.NewReadWriter(bufio.NewReaderSize(conn, size), bufio.NewWriterSize(conn, size)), nil
}
