package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"toolgate/internal/catalog"
	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/mcpserve"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// A session is a stored conversation whose id also holds the agreed revision:
// mcp_2025-11-25_RANDOM. So it outlives a restart of the gateway.
const sessionPrefix = "mcp_"

func (x *exchange) initialize(m mcpwire.Message) {
	x.revision = mcpserve.Agree(m.Params)
	fixed, err := x.fixedMenu(x.Catalog.Snapshot())
	if err != nil {
		x.refuse(m.ID, err)
		return
	}
	session := sessionPrefix + string(x.revision) + "_" + rand.Text() + inputsSuffix(m.Params)
	c, err := x.openSession(x.request.Context(), session, fixed.Agent)
	if err != nil {
		x.refuse(m.ID, err)
		return
	}
	result := rawjson.Object{}.
		With("protocolVersion", rawjson.Quote(string(x.revision))).
		With("capabilities", x.capabilities()).
		With("serverInfo", mcpwire.Implementation())
	x.w.Header().Set(mcpwire.HeaderSession, session)
	x.reply.Finish(http.StatusOK, x.success(m, instructed(result, fixed, cmp.Or(x.node, c.Node()), c.Context)))
}

// openSession stores a session, and returns the conversation that it is in. That
// is warmed only on a sign that talk will follow: many clients open a session
// to list the tools and never end it, and each would cost every server one.
func (x *exchange) openSession(ctx context.Context, session string, agent *catalog.Agent) (*conversation.Conversation, error) {
	if x.conversation.ID != "" {
		return x.openBeside(ctx, session, agent.Name)
	}
	own := conversation.Ref{ID: session, Context: x.conversation.Context}
	if own.Context != nil || agent.Spec.Flow != nil {
		return x.Gate.Open(ctx, agent.Name, own)
	}
	return x.Conversations.Open(ctx, agent.Name, own)
}

// openBeside opens a session and the conversation that its request names. They share a
// commit, since in a rush of phone calls each is a place in the queue. Near the limit they
// go in turn, so that a refused request costs no other conversation its place.
func (x *exchange) openBeside(ctx context.Context, session, agent string) (*conversation.Conversation, error) {
	store := func() error {
		_, err := x.Conversations.Open(ctx, agent, conversation.Ref{ID: session})
		return err
	}
	if !x.Conversations.HasRoomToSpare(agent) {
		c, err := x.Gate.Open(ctx, agent, x.conversation)
		if err != nil {
			return nil, err
		}
		return c, store()
	}
	var storing errgroup.Group
	storing.Go(store)
	c, err := x.Gate.Open(ctx, agent, x.conversation)
	unstored := storing.Wait()
	if err != nil && unstored == nil {
		_ = x.Conversations.End(context.WithoutCancel(ctx), agent, session) // or else it expires
	}
	return c, cmp.Or(err, unstored)
}

// joinSession finds the request's session, or answers and returns false.
func (x *exchange) joinSession(id jsontext.Value) bool {
	if revision := x.headerRevision(); revision != "" && !revision.Supported() {
		x.reject(http.StatusBadRequest, id, mcpserve.Unsupported(revision, mcpwire.Revisions()))
		return false
	}
	if x.session = x.request.Header.Get(mcpwire.HeaderSession); x.session == "" {
		x.refuse(id, fault.New(fault.Malformed, "The header %s is missing. Send initialize first, and then the id that it returns.", mcpwire.HeaderSession))
		return false
	}
	revision, _, _ := strings.Cut(strings.TrimPrefix(x.session, sessionPrefix), "_")
	x.revision = mcpwire.Revision(revision)
	_, err := x.Conversations.Find(x.request.Context(), x.key.Owner, x.session)
	if fault.Is(err, fault.NotFound) || !x.revision.Supported() || x.revision.Modern() {
		err = fault.New(fault.NotFound, "The session has ended. Send initialize again.")
	}
	if err != nil {
		x.refuse(id, err)
		return false
	}
	if x.conversation.ID == "" {
		x.conversation.ID = x.session
	}
	return true
}

func (x *exchange) endSession() {
	if !x.joinSession(nil) {
		return
	}
	if err := x.Conversations.End(x.request.Context(), x.key.Owner, x.session); err != nil {
		x.refuse(nil, err)
		return
	}
	x.errands.Cancel(x.errand(nil))
	x.w.WriteHeader(http.StatusNoContent)
}

func (x *exchange) serveLegacy(m mcpwire.Message) {
	if !x.joinSession(m.ID) {
		return
	}
	switch response, due := x.answerLegacy(m); {
	case due:
		x.reply.Finish(statusOf(response.Error), response)
	case m.IsRequest():
		x.reply.Abandon()
	default:
		x.reply.Accept()
	}
}

// answerLegacy reports whether the message is due a response.
func (x *exchange) answerLegacy(m mcpwire.Message) (mcpwire.Message, bool) {
	switch {
	case m.Method == mcpwire.MethodCancelled:
		if id := m.Params.Get("requestId"); mcpwire.IsIdentifier(id) {
			x.errands.Cancel(x.errand(id))
		}
		return mcpwire.Message{}, false
	case m.IsResponse():
		x.takeResponse(m)
		return mcpwire.Message{}, false
	case !m.IsRequest():
		return mcpwire.Message{}, false
	case m.Method == mcpwire.MethodPing:
		return x.success(m, nil), true
	}
	return x.answer(m)
}

// serveBatch serves what one revision, and no later one, requires.
func (x *exchange) serveBatch(body []byte) {
	batch := mcpserve.Batch(body)
	if batch == nil {
		x.reject(http.StatusBadRequest, nil, mcpserve.Unreadable(body, x.Catalog.Limits().JSONDepth))
		return
	}
	if !x.joinSession(nil) {
		return
	}
	if invalid := mcpserve.CheckBatch(x.revision, len(batch)); invalid != nil {
		x.reject(http.StatusBadRequest, nil, invalid)
		return
	}
	responses, due := make([]mcpwire.Message, len(batch)), make([]bool, len(batch))
	var serving sync.WaitGroup
	for i, element := range batch {
		if m, invalid := mcpwire.DecodeStrict(element, x.Catalog.Limits().JSONDepth); invalid != nil {
			responses[i], due[i] = failure(m, invalid), true
		} else {
			serving.Go(func() { responses[i], due[i] = x.answerLegacy(m) })
		}
	}
	serving.Wait()
	var answered []mcpwire.Message
	for i, response := range responses {
		if due[i] {
			answered = append(answered, response)
		}
	}
	x.reply.FinishBatch(answered)
}
