package stdio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/connector/process"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// maxAsides bounds the cancellations, probes and answers that wait for a child to read.
const maxAsides = maxCalls

// A Child is one run of the server's process, shared by every caller.
type Child struct {
	// Identity is what the child said about itself when it started.
	Identity Identity

	options Options
	notices *Notices
	process *process.Process
	output  *output
	leases  sync.WaitGroup // who was handed the child by its supervisor

	requests chan *Call             // unbuffered, so that a caller can withdraw until its turn
	asides   chan mcpwire.Message   // never blocks, so that reading never waits for writing
	ended    chan struct{}          // closed when the child can say nothing more
	ending   string                 // why; set before ended is closed
	endedFor atomic.Pointer[string] // the ending, if we brought it about
	workers  sync.WaitGroup

	mu         sync.Mutex
	lastID     int64
	calls      map[string]*Call
	orphans    map[string]time.Time // until when each cancelled call may still be at work
	answers    int64
	answeredAt int64 // lastID when the latest answer came
}

func startChild(options Options, notices *Notices) (*Child, error) {
	c := &Child{
		options: options, notices: notices, output: newOutput(options.Output),
		requests: make(chan *Call), asides: make(chan mcpwire.Message, maxAsides),
		ended: make(chan struct{}), calls: map[string]*Call{}, orphans: map[string]time.Time{},
	}
	command, err := options.Command()
	if err != nil {
		return nil, err
	}
	c.process, err = process.Start(command, c.readLines, func(stderr io.Reader) { _, _ = io.Copy(c.output, stderr) })
	if err != nil {
		return nil, err
	}
	c.workers.Go(c.writeLines)
	c.workers.Go(func() {
		c.ending = c.process.Wait()
		if cause := c.endedFor.Load(); cause != nil {
			c.ending = *cause
		}
		close(c.ended)
		c.process.CloseInput()
	})
	return c, nil
}

// Release returns a child that [Supervisor.Acquire] handed out.
func (c *Child) Release() { c.leases.Done() }

func (c *Child) stop() {
	c.process.Stop()
	c.workers.Wait()
	c.output.flush()
}

func (c *Child) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// readLines gives up on a line without end. The child can then say nothing more, and so is replaced.
func (c *Child) readLines(stdout io.Reader) {
	if err := ReadLines(stdout, c.options.MaxMessage, c.receive); errors.Is(err, errEndless) {
		c.endedFor.Store(new(fmt.Sprintf("was ended for writing %v", err)))
	}
}

func (c *Child) writeLines() {
	for {
		select {
		case call := <-c.requests:
			delivered := c.write(call.request)
			call.delivered <- delivered
			if !delivered {
				c.process.Stop() // one that has closed its stdin is of no more use
			}
		case aside := <-c.asides:
			c.write(aside)
		case <-c.ended:
			return
		}
	}
}

// write reports whether the child may have got the whole message.
func (c *Child) write(m mcpwire.Message) bool {
	data := m.Encode()
	n, _ := c.process.Write(append(data, '\n')) // the count says all that matters
	return n >= len(data)
}

// tell sends a message that awaits no reply.
func (c *Child) tell(m mcpwire.Message) {
	select {
	case c.asides <- m:
	default: // the child is not reading, and the watchdog deals with that
	}
}

func (c *Child) receive(line Line) {
	data := line.Data
	if !utf8.Valid(data) {
		c.options.Log.Warn("the server wrote bytes that are not UTF-8, and they were replaced; set it to write UTF-8")
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	// A structured log line can have an id and an error too.
	m, err := mcpwire.Decode(data)
	if err != nil || !bytes.Contains(data, []byte(`"jsonrpc"`)) {
		_, _ = fmt.Fprintf(c.output, "[stdout, not MCP] %s\n", data)
		return
	}
	if line.TooLong {
		m.Result, m.Error = nil, mcpwire.Errorf(mcpwire.CodeInternal,
			"The server's reply is larger than the connector's limit of %d bytes. Ask for less, or raise --max-message.",
			c.options.MaxMessage)
		c.options.Log.Warn("the server wrote a message past --max-message", "limit", c.options.MaxMessage)
	}
	if m.IsResponse() {
		c.noteAnswer()
	}
	switch {
	case m.IsRequest():
		c.question(m)
	case m.IsResponse() && m.ID != nil:
		c.settle(m)
	case m.Method == mcpwire.MethodProgress:
		c.report(m)
	case m.IsResponse(), m.Method == mcpwire.MethodLogMessage:
		// Neither names a call, so no one caller of a shared child may see it.
		_, _ = fmt.Fprintf(c.output, "%s\n", data)
	case m.Method == mcpwire.MethodCancelled:
		c.withdrawQuestion(m)
	case c.passToListener(m):
	case m.Method == mcpwire.MethodResourceUpdated:
		c.notices.updated(m.Params)
	default:
		c.notices.announce(m.Method)
	}
}

func emptyObject() jsontext.Value { return rawjson.Object{}.JSON() }
