package tunnel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"

	"toolgate/internal/clock"
)

const (
	// maxQueued is how many bytes may wait for the socket before writers do.
	maxQueued = 64 << 10
	// maxRead makes a slow line show life often: the WebSocket library fills
	// the whole buffer before it returns.
	maxRead = 16 << 10
)

var (
	errSilent = errors.New("stopped answering pings")
	errHungUp = errors.New("the other end hung up")
)

// batches lends buffers to busy wires, so that an idle one holds none.
var batches = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// A wire is the connection that HTTP/2 runs on, at either end. It takes the
// notices out of the WebSocket, and joins small writes into one message: a call
// is several frames, and a busy link has many calls.
type wire struct {
	socket   *websocket.Conn
	life     context.Context // ends with the wire, and says why
	end      context.CancelCauseFunc
	onNotice func(notice)

	pinging, listening clock.Chore

	opened  time.Time
	heard   atomic.Int64 // when bytes last came, as a time.Duration after opened
	message io.Reader    // the binary message being read, or nil

	mu       sync.Mutex
	progress sync.Cond // the queue was taken, the sender left or the wire ended
	queued   *bytes.Buffer
	notices  []notice
	sending  bool
}

func newWire(life context.Context, socket *websocket.Conn, onNotice func(notice)) *wire {
	socket.SetReadLimit(-1) // messages are streamed, and HTTP/2 bounds what is in them
	w := &wire{socket: socket, onNotice: onNotice, opened: time.Now()}
	w.life, w.end = context.WithCancelCause(life)
	w.progress.L = &w.mu
	return w
}

// keepAlive begins to ping, and ends the wire if it falls silent.
func (w *wire) keepAlive(ping, silence time.Duration) {
	w.pinging.Start(ping, func(bool) time.Duration {
		w.notify(notice{Type: noticePing})
		return ping
	})
	w.listening.Start(silence, func(bool) time.Duration {
		quiet := time.Since(w.opened) - time.Duration(w.heard.Load())
		if quiet < silence {
			return silence - quiet
		}
		w.end(errSilent)
		return clock.Never
	})
}

// Read returns the bytes of binary messages, and acts on the notices between them.
func (w *wire) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 {
		if w.message == nil {
			err = w.nextMessage()
		} else if n, err = w.message.Read(p[:min(len(p), maxRead)]); err == io.EOF { //nolint:errorlint // A wrapped EOF is the socket's, not the message's.
			w.message, err = nil, nil
		}
		if err != nil {
			return n, w.broke(err)
		}
		w.heard.Store(int64(time.Since(w.opened)))
	}
	return n, nil
}

func (w *wire) nextMessage() error {
	kind, message, err := w.socket.Reader(context.Background())
	if err != nil {
		return err
	}
	if kind == websocket.MessageBinary {
		w.message = message
		return nil
	}
	var n notice
	if err := json.UnmarshalRead(io.LimitReader(message, maxMessage), &n); err != nil {
		return fmt.Errorf("read a notice: %w", err)
	}
	w.onNotice(n)
	return nil
}

// Write queues p, and waits only while the queue is full.
func (w *wire) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.life.Err() == nil && w.queued != nil && w.queued.Len() >= maxQueued {
		w.progress.Wait()
	}
	if w.life.Err() != nil {
		return 0, net.ErrClosed
	}
	if w.queued == nil {
		w.queued = batches.Get().(*bytes.Buffer)
	}
	w.startSenderLocked()
	return w.queued.Write(p)
}

// notify queues a notice ahead of the bytes that wait, in place of any unsent
// one of its type. It never blocks.
func (w *wire) notify(n notice) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.life.Err() == nil {
		w.notices = append(slices.DeleteFunc(w.notices, func(old notice) bool { return old.Type == n.Type }), n)
		w.startSenderLocked()
	}
}

func (w *wire) startSenderLocked() {
	if !w.sending {
		w.sending = true
		go w.sendQueued()
	}
}

// sendQueued runs only while there is something to send. hangUp waits for it.
func (w *wire) sendQueued() {
	for {
		runtime.Gosched() // frames that are nearly ready share this system call
		w.mu.Lock()
		notices, batch := w.notices, w.queued
		w.notices, w.queued = nil, nil
		more := w.life.Err() == nil && (notices != nil || batch != nil)
		w.sending = more
		w.progress.Broadcast()
		w.mu.Unlock()
		if !more {
			return
		}
		if err := w.send(notices, batch); err != nil {
			_ = w.broke(err)
		}
	}
}

func (w *wire) send(notices []notice, batch *bytes.Buffer) error {
	for _, n := range notices {
		text, err := json.Marshal(n)
		if err != nil {
			return err
		}
		if err := w.socket.Write(context.Background(), websocket.MessageText, text); err != nil {
			return err
		}
	}
	if batch == nil {
		return nil
	}
	defer batches.Put(batch)
	defer batch.Reset()
	return w.socket.Write(context.Background(), websocket.MessageBinary, batch.Bytes())
}

// broke ends the wire with the socket's error, less the library's wrapping.
func (w *wire) broke(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network.Err
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || websocket.CloseStatus(err) != -1 {
		err = errHungUp
	}
	w.end(err)
	return net.ErrClosed
}

// Close ends the wire without blocking. Its owner then calls hangUp.
func (w *wire) Close() error {
	w.end(errors.New("HTTP/2 closed the connection"))
	return nil
}

// hangUp closes the socket of a wire that has ended, and waits for its sender.
func (w *wire) hangUp() {
	w.pinging.Stop()
	w.listening.Stop()
	_ = w.socket.CloseNow()
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.sending {
		w.progress.Wait()
	}
}

// The rest of [net.Conn]. A wire needs no deadlines, as keepAlive bounds every wait.

func (*wire) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*wire) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*wire) SetDeadline(time.Time) error      { return nil }
func (*wire) SetReadDeadline(time.Time) error  { return nil }
func (*wire) SetWriteDeadline(time.Time) error { return nil }
