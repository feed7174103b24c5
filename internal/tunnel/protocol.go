// Package tunnel carries the gateway's HTTP requests to a connector that has
// no open port. [Hub] is the gateway's end and [Connector] the other.
//
// The connector opens a WebSocket at [Path], with its token as a bearer and a
// hello in a header. The gateway either refuses, with a header that no proxy
// would send, or upgrades and sends a welcome. From then on:
//
//   - Binary messages, joined, are one unencrypted HTTP/2 connection on which
//     the gateway is the client. It brings streams, cancellation and flow control.
//   - Text messages are notices about the link itself.
//
// Each end sends a ping notice on the welcome's schedule, asked or not, and
// gives up on a link that brings no bytes at all. HTTP/2's own ping would not
// do: its answer queues behind a large transfer, so a slow line looks dead.
//
// A connector that runs its server announces each [State] of it, so that the
// gateway can pass over a broken connector for one that works.
//
// A connector that is stopping sends a drain notice and goes on serving. The
// gateway starts nothing new, and hangs up after the last answer. So no request
// is ever caught between the two ends' ideas of when the link closed.
//
// A replica that is stopping sends a move notice. The connector dials again, which
// a load balancer takes to another replica, and only then drains the old link.
//
// Both ends ignore members, capabilities and notices that they do not know.
package tunnel

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	"toolgate/internal/tool"
	"toolgate/internal/version"
)

// Path is where a gateway takes connectors.
const Path = "/tunnel/v1"

// protocolVersion changes only if an addition cannot be a capability.
const protocolVersion = 1

const (
	// maxMessage bounds a hello, a notice and the text of a failure.
	maxMessage = 4 << 10
	// frameSize is how much of a large body goes before another call has its
	// turn, and the size of a buffer that an idle link keeps.
	frameSize = 32 << 10
	// resultWindow lets one result flow at 80 MiB/s over a 50 ms round trip,
	// and requestWindow one request at a quarter of that.
	resultWindow  = 4<<20 - 1
	requestWindow = 1 << 20
	// linkWindow is so wide that unread bodies never hold up other calls. A
	// window is a permission, and costs no memory until it is used.
	linkWindow = 1 << 30
	// headerTable holds no header. HTTP/2 would otherwise remember each date and
	// call id, which never come again, in 20 KiB for every link.
	headerTable = 1
)

// headerHello holds a hello as JSON.
const headerHello = "Toolgate-Hello"

// A hello is what a connector says about itself.
type hello struct {
	Protocol     int      `json:"protocol"`
	Version      string   `json:"version"`
	Capabilities []string `json:"capabilities"`
}

// The capabilities are the fields of [tool.Peer], and the promises to send state notices and to heed a move.
const (
	capabilityShared = "shared"
	capabilityCaller = "caller"
	capabilityState  = "state"
	capabilityMove   = "move"
)

func newHello(peer tool.Peer, announces bool) hello {
	h := hello{Protocol: protocolVersion, Version: version.Number, Capabilities: []string{capabilityMove}}
	if peer.Shared {
		h.Capabilities = append(h.Capabilities, capabilityShared)
	}
	if peer.WantsCaller {
		h.Capabilities = append(h.Capabilities, capabilityCaller)
	}
	if announces {
		h.Capabilities = append(h.Capabilities, capabilityState)
	}
	return h
}

// state returns the one that holds until a notice names another.
func (h hello) state() State {
	if slices.Contains(h.Capabilities, capabilityState) {
		return Starting
	}
	return Ready
}

func (h hello) peer() tool.Peer {
	return tool.Peer{
		Shared:      slices.Contains(h.Capabilities, capabilityShared),
		WantsCaller: slices.Contains(h.Capabilities, capabilityCaller),
	}
}

// headerRefusal tells the gateway's own refusal from a proxy's. A connector
// stops at the first two values and dials again after any other.
const (
	headerRefusal = "Toolgate-Refusal"

	refusedToken    = "token"
	refusedProtocol = "protocol"
	refusedForNow   = "retry"
)

// A notice is a text message. Most have only their type.
type notice struct {
	Type          string `json:"type"`
	State         State  `json:"state,omitzero"`
	Moved         bool   `json:"moved,omitzero"` // of a drain: the connector has another link
	Protocol      int    `json:"protocol,omitzero"`
	Server        string `json:"server,omitzero"`
	PingMillis    int64  `json:"ping_ms,omitzero"`
	TimeoutMillis int64  `json:"ping_timeout_ms,omitzero"`
}

const (
	noticeWelcome = "welcome"
	noticePing    = "ping"
	noticeDrain   = "drain"
	noticeState   = "state"
	noticeMove    = "move"
)

// heartbeat returns how often a welcome says to ping, and how long a silence
// it says to bear.
func (n notice) heartbeat() (ping, silence time.Duration) {
	return time.Duration(n.PingMillis) * time.Millisecond, time.Duration(n.PingMillis+n.TimeoutMillis) * time.Millisecond
}

// HeaderFailure marks a response as the connector's report that it has none
// from the server. A handler that relays responses must remove it from them.
const HeaderFailure = "Toolgate-Failure"

const (
	failureUnreachable = "unreachable"
	failureNotSent     = "not-sent"
	failureUnknown     = "unknown"
)

// Fail answers a request so that the gateway's RoundTrip returns an error with
// the text of err, and its marks [tool.ErrNotSent] and [tool.ErrUnreachable].
func Fail(w http.ResponseWriter, err error) {
	failure := failureUnknown
	if errors.Is(err, tool.ErrNotSent) {
		failure = failureNotSent
		if errors.Is(err, tool.ErrUnreachable) {
			failure = failureUnreachable
		}
	}
	failAs(w, failure, err)
}

func failAs(w http.ResponseWriter, failure string, err error) {
	w.Header().Set(HeaderFailure, failure)
	w.WriteHeader(http.StatusBadGateway)
	_, _ = io.WriteString(w, err.Error())
}

// readFailure is the inverse of [Fail].
func readFailure(response *http.Response) error {
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxMessage))
	return markFailure(errors.New("the connector reports: "+string(text)), response.Header.Get(HeaderFailure))
}

func markFailure(err error, failure string) error {
	switch failure {
	case failureUnreachable:
		return tool.Mark(err, tool.ErrNotSent, tool.ErrUnreachable)
	case failureNotSent:
		return tool.Mark(err, tool.ErrNotSent)
	default:
		return err
	}
}

func unencryptedHTTP2() *http.Protocols {
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return &protocols
}
