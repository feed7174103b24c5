package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"toolgate/internal/config"
	"toolgate/internal/version"
)

// maxReply is how much of an answer is read, to use its connection again.
const maxReply = 4096

// A webhook is signed as the Standard Webhooks specification says.
type webhook struct {
	config.Webhook
	// transport is used bare: unlike a client, it follows no redirect and
	// quotes no url in its errors.
	transport http.RoundTripper
}

// Host returns as much of a webhook's url as may be shown.
func Host(hook config.Webhook) string {
	address, err := url.Parse(hook.URL)
	if err != nil {
		return ""
	}
	return address.Host
}

func (w webhook) label() Label { return Label{"webhook", Host(w.Webhook)} }

func (webhook) gathers() bool { return false }

func (w webhook) send(ctx context.Context, messages []message) error {
	ctx, cancel := context.WithTimeoutCause(ctx, sendTimeout, fmt.Errorf("it did not answer within %v", sendTimeout))
	defer cancel()
	body, err := json.Marshal(messages[0])
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.URL, bytes.NewReader(body))
	if err != nil {
		return errors.New("its url cannot be read")
	}
	id, now := messages[0].id, strconv.FormatInt(time.Now().Unix(), 10)
	signature := hmac.New(sha256.New, w.Key())
	signature.Write(fmt.Appendf(nil, "%s.%s.%s", id, now, body))
	request.Header = http.Header{
		"Content-Type":      {"application/json"},
		"User-Agent":        {"toolgate/" + version.Number},
		"Webhook-Id":        {id},
		"Webhook-Timestamp": {now},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(signature.Sum(nil))},
	}
	response, err := w.transport.RoundTrip(request)
	if err != nil { // it may quote an answer that echoes the request
		return errors.New(explain(err, strings.Trim(request.URL.EscapedPath(), "/"), request.URL.RawQuery))
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxReply) // the status says it all
	if response.StatusCode/100 == 2 {
		return nil
	}
	return refusal{response.StatusCode, retryAfter(response.Header.Get("Retry-After"))}
}

// A refusal is an answer other than 2xx.
type refusal struct {
	status     int
	retryAfter time.Duration
}

func (r refusal) Error() string {
	if r.status/100 == 3 {
		return fmt.Sprintf("it answered HTTP %d, and redirects are not followed; use the final url", r.status)
	}
	return fmt.Sprintf("it answered HTTP %d", r.status)
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}
