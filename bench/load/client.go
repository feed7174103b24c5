package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"toolgate/bench/internal/loopback"
)

const (
	requestTimeout = time.Minute
	sessionHeader  = "Mcp-Session-Id"

	// A tag begins each text, and tells the call from all others.
	tagFormat = "c%04d-%010d"
	tagLength = 16
	filler    = " lorem ipsum" // needs no escape in JSON

	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":` +
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"load","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	callFormat  = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"text":"%s"}}}`
)

// A client is one agent: one connection, one session, one call at a time.
type client struct {
	url, tool string
	number    int
	http      *http.Client
	header    http.Header

	// Of the latest request:
	id   int
	text []byte
	body bytes.Buffer

	latencies []time.Duration
}

func newClient(p plan, number int) *client {
	transport := loopback.NewTransport()
	transport.DisableCompression = true
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if p.key != "" {
		header.Set("Authorization", "Bearer "+p.key)
	}
	return &client{
		url: cmp.Or(p.openAt, p.url), tool: p.tool, number: number, http: &http.Client{Transport: transport}, header: header,
		text: bytes.Repeat([]byte(filler), p.payload/len(filler)+1)[:p.payload],
	}
}

func (c *client) initialize(ctx context.Context) error {
	header, err := c.send(ctx, http.MethodPost, []byte(initialize))
	if err != nil {
		return err
	}
	greeting, err := findResult(header, c.body.Bytes(), c.id)
	if err != nil {
		return err
	}
	if session := header.Get(sessionHeader); session != "" {
		c.header.Set(sessionHeader, session)
	}
	c.header.Set("Mcp-Protocol-Version", greeting.ProtocolVersion)
	_, err = c.send(ctx, http.MethodPost, []byte(initialized))
	return err
}

func (c *client) close(ctx context.Context) {
	if c.header.Get(sessionHeader) != "" {
		_, _ = c.send(ctx, http.MethodDelete, nil) // a server may refuse this
	}
	c.http.CloseIdleConnections()
}

// callUntil makes at least one call, and abandons none at the deadline.
func (c *client) callUntil(ctx context.Context, deadline time.Time) error {
	for {
		if err := c.call(ctx); err != nil || time.Now().After(deadline) {
			return err
		}
	}
}

// call stops its clock at the reply's last byte, before it checks the reply.
func (c *client) call(ctx context.Context) error {
	c.id++
	copy(c.text, fmt.Sprintf(tagFormat, c.number, c.id))
	message := fmt.Appendf(nil, callFormat, c.id, c.tool, c.text)

	start := time.Now()
	header, err := c.send(ctx, http.MethodPost, message)
	if err != nil {
		return err
	}
	c.latencies = append(c.latencies, time.Since(start))

	result, err := findResult(header, c.body.Bytes(), c.id)
	if err != nil {
		return err
	}
	if len(result.Content) == 0 || result.Content[0].Text != string(c.text) {
		return fmt.Errorf("the reply does not echo %s: %.200s", c.text[:tagLength], c.body.Bytes())
	}
	return nil
}

// send returns the reply's header, and leaves its body in c.body.
func (c *client) send(ctx context.Context, method string, message []byte) (http.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, c.url, bytes.NewReader(message))
	if err != nil {
		return nil, err
	}
	req.Header = c.header.Clone()
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	c.body.Reset()
	if _, err := c.body.ReadFrom(resp.Body); err != nil {
		return nil, err
	}
	if resp.StatusCode/100 != 2 {
		return nil, fmt.Errorf("%s: %.200s", resp.Status, c.body.Bytes())
	}
	return resp.Header, nil
}
