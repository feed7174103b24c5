// Package llm talks to language models, through OpenAI's Chat Completions or
// Anthropic's Messages. The providers' SDKs make the requests and split the
// streams; the bodies stay raw JSON, so that no digit or unknown field is lost.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/clock"
	"toolgate/internal/config"
	"toolgate/internal/function"
	"toolgate/internal/rawjson"
)

// replyTimeout ends a reply that trickles on for ever.
const replyTimeout = 15 * time.Minute

// A dialect is one provider's way to ask and to answer.
type dialect interface {
	format() function.Format
	// define writes the definition of a function.
	define(name, description string, parameters jsontext.Value) jsontext.Value
	// body returns what to send, ready to be encoded.
	body(question) any
	post(ctx context.Context, body []byte) (*http.Response, error)
	// read fills the draft from a response, streamed or not.
	read(*http.Response, *draft) error
}

// A question is a request whose history has been tidied.
type question struct {
	Request
	model       string
	replyTokens int // zero leaves it to the provider
	concessions concession
}

// A Client talks to one model. It is safe for concurrent use.
type Client struct {
	spec    config.Model
	line    *line
	dialect dialect
	// learnt holds the concessions that this server has asked for.
	learnt atomic.Uint32
}

// New returns a client whose connections are made by base. It starts nothing,
// and takes no key or address from the environment.
func New(spec config.Model, credential config.Credential, base *http.Transport) (*Client, error) {
	c := &Client{spec: spec}
	var err error
	switch spec.Provider {
	case config.ProviderOpenAI:
		if c.line, err = newLine(withYandexFolder(spec), openAIURL, credential, base); err == nil {
			c.dialect = newOpenAI(c.line)
		}
	case config.ProviderAnthropic:
		if c.line, err = newLine(spec, anthropicURL, asAPIKey(credential), base); err == nil {
			c.dialect = newAnthropic(c.line)
		}
	default:
		err = fmt.Errorf("there is no provider %q; use openai or anthropic", spec.Provider)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Format returns the format in which the model takes its functions.
func (c *Client) Format() function.Format { return c.dialect.format() }

// Reply asks for the next message, and gives its text to onText, which may be
// nil, as it comes. It tries again while the provider is busy, but never once
// onText has been called. With an error, the reply holds the text given so far.
//
// An error is either ctx's own, or safe to show and one of this package's kinds.
func (c *Client) Reply(ctx context.Context, request Request, onText func(delta string)) (Reply, error) {
	return c.reply(ctx, request, c.spec.ReplyTokens, onText)
}

func (c *Client) reply(ctx context.Context, request Request, replyTokens int, onText func(string)) (Reply, error) {
	q := question{request, c.spec.Model, replyTokens, concession(c.learnt.Load())}
	q.Messages = tidy(request.Messages, c.spec)
	for failures := 0; ; {
		d := &draft{onText: onText, redactor: c.line.redactor}
		failed := c.attempt(ctx, q, d)
		if failed == nil {
			c.learnt.Or(uint32(q.concessions & lasting))
			return d.finish(request, c.spec), nil
		}
		partial := Reply{Message: Message{Role: Assistant, Text: d.text.String()}}
		if ctx.Err() != nil {
			return partial, ctx.Err()
		}
		if onText != nil && partial.Text != "" {
			return partial, c.explain(failed)
		}
		if wanted := failed.wants() &^ q.concessions; wanted != 0 {
			q.concessions |= wanted
			continue
		}
		failures++
		pause, worthIt := failed.pause(failures)
		if !worthIt {
			return Reply{}, c.explain(failed)
		}
		if !clock.Sleep(ctx, pause) {
			return Reply{}, ctx.Err()
		}
	}
}

// attempt sends the question once.
func (c *Client) attempt(ctx context.Context, q question, d *draft) *failure {
	body, err := json.Marshal(c.dialect.body(q), rawjson.Tolerant)
	if err != nil {
		return &failure{kind: ErrRefused, what: "cannot be sent this request", said: err.Error()}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, replyTimeout, endless())
	defer cancel()
	response, err := c.dialect.post(ctx, body)
	if err == nil {
		defer response.Body.Close()
		err = c.dialect.read(response, d)
	}
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*failure](cmp.Or(context.Cause(ctx), err)); ok {
		return failed
	}
	return brokenOff(err)
}
