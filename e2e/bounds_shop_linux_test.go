package e2e

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"toolgate/internal/mcpwire"
)

// A shop is a server with the one tool "order", whose results a test can replace with text of any length.
type shop struct {
	replaced sync.Map     // method → result
	ended    atomic.Int64 // sessions
}

// A result is made anew for each request.
type result = func() io.Reader

// instead marks a result that is sent in place of the whole reply.
type instead struct{ io.Reader }

func (s *shop) answers(method string, with result) { s.replaced.Store(method, with) }

// reply returns nil for a notification.
func (s *shop) reply(request []byte) io.Reader {
	m, _ := mcpwire.Decode(request) // what is no message gets no reply
	if !m.IsRequest() {
		return nil
	}
	text := s.result(m.Method)
	if _, whole := text.(instead); whole {
		return text
	}
	return within(`{"jsonrpc":"2.0","id":`+string(m.ID)+`,"result":…}`, text)
}

func (s *shop) result(method string) io.Reader {
	if with, replaced := s.replaced.Load(method); replaced {
		return with.(result)()
	}
	return usual(method)()
}

func usual(method string) result {
	text := `{"content":[{"type":"text","text":"done"}]}`
	switch method {
	case mcpwire.MethodInitialize:
		text = `{"protocolVersion":"` + legacy + `","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"1"}}`
	case mcpwire.MethodListTools:
		text = `{"tools":[{"name":"order","inputSchema":{"type":"object"}}]}`
	}
	return func() io.Reader { return strings.NewReader(text) }
}

// streamable serves Streamable HTTP. It sends no length, so only reading tells the size of a reply.
func (s *shop) streamable(send func(http.ResponseWriter, io.Reader)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		switch reply := s.reply(request); {
		case r.Method == http.MethodDelete:
			s.ended.Add(1)
		case r.Method == http.MethodGet:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case reply == nil:
			w.WriteHeader(http.StatusAccepted)
		default:
			w.Header().Set(mcpwire.HeaderSession, "session")
			send(w, reply)
		}
	}
}

func asJSON(w http.ResponseWriter, reply io.Reader) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.Copy(w, reply) // until the reader has had enough
}

func asEvent(w http.ResponseWriter, reply io.Reader) {
	w.Header().Set("Content-Type", mcpwire.EventStream)
	_, _ = io.Copy(w, within("data: …\n\n", reply))
	w.(http.Flusher).Flush()
}

func asGzip(w http.ResponseWriter, reply io.Reader) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Encoding", "gzip")
	packer, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
	_, _ = io.Copy(packer, reply)
	_ = packer.Close()
}

// oldSSE serves the transport of 2024-11-05.
func (s *shop) oldSSE() http.Handler {
	var streams sync.Map // path → chan io.Reader
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			path, replies := "/"+r.RemoteAddr, make(chan io.Reader, 16)
			streams.Store(path, replies)
			for asEvent(w, strings.NewReader(path+"\nevent: endpoint")); r.Context().Err() == nil; {
				select {
				case reply := <-replies:
					asEvent(w, reply)
				case <-r.Context().Done():
				}
			}
			return
		}
		request, _ := io.ReadAll(r.Body)
		if replies, open := streams.Load(r.URL.Path); !open {
			w.WriteHeader(http.StatusMethodNotAllowed)
		} else if reply := s.reply(request); reply != nil {
			replies.(chan io.Reader) <- reply
		}
	})
}

// A way is how the gateway reaches the shop. It returns the server's keys.
type way struct {
	name string
	open func(*trial) object
}

var (
	inJSON   = way{"JSON", func(tr *trial) object { return tr.serve(tr.shop.streamable(asJSON)) }}
	inEvents = way{"events", func(tr *trial) object { return tr.serve(tr.shop.streamable(asEvent)) }}
	inGzip   = way{"gzip", func(tr *trial) object { return tr.serve(tr.shop.streamable(asGzip)) }}
	inOldSSE = way{"old SSE", func(tr *trial) object { return tr.serve(tr.shop.oldSSE()) }}
	asAPI    = way{"API", func(tr *trial) object {
		keys := tr.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { asGzip(w, tr.shop.result(mcpwire.MethodCallTool)) }))
		keys["kind"], keys["tools"] = "api", object{"order": object{"path": "/order"}}
		return keys
	}}
	as1C = way{"1C", func(tr *trial) object {
		methods := map[string]string{"/tools": mcpwire.MethodListTools, "/call": mcpwire.MethodCallTool}
		keys := tr.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { asJSON(w, tr.shop.result(methods[r.URL.Path])) }))
		keys["kind"] = "1c"
		return keys
	}}
	onStdio = way{"stdio", func(tr *trial) object { return tr.dialIn(append([]string{"mcp"}, tr.pipe()...)...) }}
)

func (w way) String() string { return w.name }

func (w way) tunnelled() way {
	return way{w.name + " by tunnel", func(tr *trial) object {
		keys := w.open(tr)
		keys["transport"], keys["token"] = "tunnel", tr.dialIn("tunnel", "--to", fmt.Sprint(keys["url"]))["token"]
		delete(keys, "url")
		return keys
	}}
}

func (tr *trial) serve(handler http.Handler) object {
	server := httptest.NewServer(handler)
	tr.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return object{"url": server.URL}
}

// pipe serves the shop on two named pipes, and returns the arguments that make them a connector's stdio server.
func (tr *trial) pipe() []string {
	open := func(name string) *os.File {
		check(tr.t, syscall.Mkfifo(tr.machine.path(name), 0o600))
		pipe, err := os.OpenFile(tr.machine.path(name), os.O_RDWR, 0)
		check(tr.t, err)
		tr.t.Cleanup(func() { _ = pipe.Close() })
		return pipe
	}
	requests, replies := bufio.NewScanner(open("requests")), open("replies")
	go func() {
		for requests.Scan() {
			if reply := tr.shop.reply(requests.Bytes()); reply != nil {
				_, _ = io.Copy(replies, within("…\n", reply)) // until the pipe is closed
			}
		}
	}()
	return []string{"--", "sh", "-c", "cat replies & exec cat >requests"}
}

// endless is more than a test has the time to send.
const endless = 1 << 50

// within puts text in the place of a frame's "…".
func within(frame string, text ...io.Reader) io.Reader {
	before, after, _ := strings.Cut(frame, "…")
	return io.MultiReader(strings.NewReader(before), io.MultiReader(text...), strings.NewReader(after))
}

// padded is a frame that is filled up to a size.
func padded(frame string, size int) io.Reader {
	return within(frame, repeated("x", size-len(frame)+len("…")))
}

// nested is an object so many levels deep.
func nested(depth int) io.Reader {
	return within(`{"a":…}`, repeated("[", depth-1), repeated("]", depth-1))
}

// repeated is [strings.Repeat] in constant memory.
func repeated(unit string, times int) io.Reader {
	return io.LimitReader(&loop{text: strings.Repeat(unit, 1+32<<10/len(unit))}, int64(len(unit)*times))
}

type loop struct {
	text string
	at   int
}

func (l *loop) Read(to []byte) (int, error) {
	n := copy(to, l.text[l.at:])
	l.at = (l.at + n) % len(l.text)
	return n, nil
}
