package telegram

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-telegram/bot/models"

	"toolgate/internal/clock"
	"toolgate/internal/secret"
	"toolgate/internal/tool"
)

const (
	// requestTimeout bounds one request, beyond the time that a poll asks to wait.
	requestTimeout = 20 * time.Second
	// maxReply is far above a full batch of the longest messages.
	maxReply = 16 << 20
	// maxDescription bounds what is quoted of a refusal.
	maxDescription = 300
)

// The Bot API's own types.
type (
	// An Update is a message or a press of a button.
	Update = models.Update
	// A Message is what someone wrote in a chat.
	Message = models.Message
	// A User is a person or a bot.
	User = models.User
	// A Press is a press of a button. Its Data can be forged, and its From cannot.
	Press = models.CallbackQuery
)

// A Bot makes the requests of one token. It is safe for concurrent use, and
// no error of it holds the token.
//
// An error wraps [tool.ErrNotSent] if the request provably had no effect.
// After any other, it may have had.
type Bot struct {
	network  *Network
	token    string
	redactor *secret.Redactor

	mu    sync.Mutex
	state State
	// pauses say until when Telegram has asked not to write to a chat.
	pauses map[int64]time.Time
}

// Bot returns the bot of a token. It contacts nobody.
func (n *Network) Bot(token string) *Bot {
	_, key, _ := strings.Cut(token, ":")
	return &Bot{
		network: n, token: token, redactor: secret.NewRedactor(token, key),
		state: State{Status: Connecting, Since: time.Now()}, pauses: map[int64]time.Time{},
	}
}

// fields are the parameters of a request.
type fields map[string]any

// write makes a request that concerns a chat, and waits out each retry_after
// for as long as ctx allows.
func (b *Bot) write(ctx context.Context, chat int64, method string, parameters fields, result any) error {
	for {
		if err := b.awaitTurn(ctx, chat); err != nil {
			return err
		}
		err := b.request(ctx, b.network.current.Load(), method, parameters, 0, result)
		if !b.heed(chat, err) {
			return err
		}
	}
}

func (b *Bot) awaitTurn(ctx context.Context, chat int64) error {
	for wait := b.pause(chat); wait > 0; wait = b.pause(chat) {
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < wait || !clock.Sleep(ctx, wait) {
			return &Refusal{Code: http.StatusTooManyRequests, RetryAfter: wait}
		}
	}
	if ctx.Err() != nil {
		return tool.Mark(context.Cause(ctx), tool.ErrNotSent)
	}
	return nil
}

func (b *Bot) pause(chat int64) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Until(b.pauses[chat])
}

// heed reports whether err asks for a pause, and notes it.
func (b *Bot) heed(chat int64, err error) bool {
	wait := retryAfter(err)
	if wait == 0 {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(b.pauses, func(_ int64, until time.Time) bool { return until.Before(now) })
	b.pauses[chat] = now.Add(wait)
	return true
}

// request is sent once. It follows no redirect, which would carry the token elsewhere.
func (b *Bot) request(ctx context.Context, by *way, method string, parameters fields, wait time.Duration, result any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, wait+requestTimeout, errors.New("it took too long"))
	defer cancel()
	request, err := b.newRequest(ctx, by, method, parameters)
	if err != nil {
		return tool.Mark(err, tool.ErrNotSent)
	}
	response, err := by.link.RoundTrip(request)
	if err != nil {
		return b.unanswered(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return b.unanswered(err)
	}
	return b.read(response.StatusCode, body, result)
}

func (b *Bot) newRequest(ctx context.Context, by *way, method string, parameters fields) (*http.Request, error) {
	address, err := parseAddress(strings.TrimSuffix(by.URL, "/") + "/bot" + b.token + "/" + method)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(parameters)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"toolgate"}}
	return request, nil
}

// unanswered keeps of an error only its words and whether the request had left.
func (b *Bot) unanswered(cause error) error {
	if errors.Is(cause, tool.ErrNotSent) {
		return tool.Mark(errors.New("Telegram cannot be reached: "+b.redactor.Text(cause.Error())), tool.ErrNotSent)
	}
	return errors.New("Telegram did not answer: " + b.redactor.Text(cause.Error()))
}

func (b *Bot) read(status int, body []byte, result any) error {
	var reply struct {
		OK          bool            `json:"ok"`
		Result      json.RawMessage `json:"result"`
		Code        int             `json:"error_code"`
		Description string          `json:"description"`
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		} `json:"parameters"`
	}
	switch err := json.Unmarshal(body, &reply); {
	case err != nil || !reply.OK && reply.Code == 0:
		if status >= http.StatusInternalServerError {
			return fmt.Errorf("Telegram answered HTTP %d", status)
		}
		return tool.Mark(fmt.Errorf("the answer, HTTP %d, is not the Bot API's; check the url and the proxy in settings.telegram", status), tool.ErrBadReply)
	case !reply.OK:
		refusal := &Refusal{Code: reply.Code, Description: tool.Clip(b.redactor.Text(reply.Description), maxDescription)}
		if reply.Code == http.StatusTooManyRequests {
			refusal.RetryAfter = time.Duration(cmp.Or(max(reply.Parameters.RetryAfter, 0), 1)) * time.Second
		}
		return refusal
	case result != nil && json.Unmarshal(reply.Result, result) != nil:
		return tool.Mark(errors.New("Telegram's answer has an unknown form"), tool.ErrBadReply)
	}
	return nil
}
