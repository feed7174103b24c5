package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"toolgate/internal/secret"
)

const (
	toolsPerServer = 50
	consoleAgents  = 40
	// serversPerAgent is how many servers an agent may use, besides the first.
	serversPerAgent = 5
	consoleWaiting  = 200
	visitsPerRound  = 2
)

// consoleScenario times each page of the console in a large installation.
func consoleScenario() scenario {
	return scenario{cases: []string{"console"}, measure: measureConsole}
}

func measureConsole(ctx context.Context, r *rig, o options) (string, error) {
	upstream, err := r.serve(ctx, r.command(ctx, "upstream", "-tools", fmt.Sprint(toolsPerServer)))
	if err != nil {
		return "", err
	}
	c := largeInstallation(upstream.url+"/mcp", o.servers)
	if c.gateway, err = c.startGateway(ctx, r); err != nil {
		return "", err
	}
	for n := range o.servers {
		if err := c.gateway.awaitTools(ctx, fmt.Sprint("server-", n)); err != nil {
			return "", err
		}
	}
	seeded, err := seedLog(ctx, c.gateway.database, o)
	if err != nil {
		return "", err
	}
	waiting := min(o.waiting, consoleWaiting)
	if err := c.gather(ctx, waiting); err != nil {
		return "", err
	}
	owner, err := c.gateway.signIn(ctx)
	if err != nil {
		return "", err
	}
	rows, err := owner.timePages(ctx, o.rounds*visitsPerRound)
	return fmt.Sprintf("The console, with %s servers of %d tools, %d agents, %d waiting calls and %s logged calls:\n\n%s\n%s\n",
		whole(o.servers), toolsPerServer, consoleAgents, waiting, whole(o.logged),
		table([]string{"Page", "Median ms", "Worst ms", "KiB"}, rows), seeded), err
}

// largeInstallation has one server more, direct, for which the calls wait.
func largeInstallation(upstream string, servers int) (c crowd) {
	var config strings.Builder
	fmt.Fprintf(&config, "version: 1\nservers:\n  direct: {url: %q, only: [write]}\n", upstream)
	for n := range servers {
		fmt.Fprintf(&config, "  server-%d: {url: %q}\n", n, upstream)
	}
	config.WriteString("agents:\n")
	for n := range consoleAgents {
		c.keys = append(c.keys, secret.NewToken("tg_"))
		fmt.Fprintf(&config, "  agent-%d:\n    key: %q\n    hold: 0s\n    grants:\n      direct/write: confirm\n", n, c.keys[n])
		for i := range min(serversPerAgent, servers) {
			fmt.Fprintf(&config, "      server-%d/*: allow\n", (n*serversPerAgent+i)%servers)
		}
	}
	c.config = config.String()
	return c
}

// A visitor has signed in to a gateway's console.
type visitor struct {
	url    string
	client http.Client
}

func (g *gateway) signIn(ctx context.Context) (*visitor, error) {
	const email = "owner@example.com"
	password := secret.NewToken("")
	user := fmt.Sprintf(`{"email":%q,"role":"owner","password":%q}`, email, password)
	if err := g.request(ctx, g.adminKey, "POST /users", user, http.StatusCreated, &struct{}{}); err != nil {
		return nil, err
	}
	v := &visitor{url: g.url, client: *g.client}
	v.client.Jar, _ = cookiejar.New(nil) // it has no way to fail
	_, err := v.send(ctx, http.MethodPost, "/login", url.Values{"email": {email}, "password": {password}})
	return v, err
}

// send fails unless it ends at a page that is shown to someone signed in.
func (v *visitor) send(ctx context.Context, method, path string, form url.Values) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, v.url+path, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := v.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK || resp.Request.URL.Path == "/login" {
		return nil, fmt.Errorf("%s %s: %s at %s", method, path, resp.Status, resp.Request.URL.Path)
	}
	return io.ReadAll(resp.Body)
}

// pages lists what is timed. A call and the tabs are found by their links, from the page before.
func pages() []page {
	return []page{
		{path: "/tools"},
		{path: "/tools/server-0"},
		{path: "/agents"},
		{path: "/agents/agent-0", links: `/agents/agent-0/\w+`, most: 5},
		{path: "/approvals"},
		{path: "/settings", links: `/settings/\w+`, most: 10},
		{path: "/calls", links: `/calls/call_\w+`, most: 1},
		{path: "/calls?period=24h"},
		{path: "/calls?status=error&period=7d"},
		{path: "/calls?agent=agent-0"},
		{path: "/calls?server=server-0"},
		{path: "/calls?server=server-0&tool=tool_7"},
		{path: "/calls?conversation=chat-1"},
		{path: "/calls?conversation=none"},
		{path: "/calls?tool=none"},
		{path: "/calls?server=server-0&agent=none"},
		{path: "/calls?server=server-0&tool=tool_7&agent=none"},
		{path: "/calls?status=error&agent=none"},
	}
}

// A page is timed, and then the first few of its links that match a pattern.
type page struct {
	path, links string
	most        int
}

func (v *visitor) timePages(ctx context.Context, visits int) (rows [][]string, _ error) {
	log.Print("timing the console's pages")
	for _, p := range pages() {
		row, body, err := v.timePage(ctx, p.path, visits)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
		if p.links == "" {
			continue
		}
		var links []string
		for _, match := range regexp.MustCompile(`href="(`+p.links+`)"`).FindAllSubmatch(body, -1) {
			if link := string(match[1]); !slices.Contains(links, link) {
				links = append(links, link)
			}
		}
		if len(links) == 0 {
			return nil, fmt.Errorf("%s has no link like %s", p.path, p.links)
		}
		for _, link := range links[:min(len(links), p.most)] {
			if row, _, err = v.timePage(ctx, link, visits); err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

var callID = regexp.MustCompile(`call_\w+`)

// timePage counts the first visit too, when nothing is warm.
func (v *visitor) timePage(ctx context.Context, path string, visits int) (row []string, body []byte, err error) {
	ms := make([]float64, visits)
	for i := range ms {
		began := time.Now()
		if body, err = v.send(ctx, http.MethodGet, path, nil); err != nil {
			return nil, nil, err
		}
		ms[i] = time.Since(began).Seconds() * 1e3
	}
	return []string{"`" + callID.ReplaceAllString(path, "ID") + "`", whole(median(ms)), whole(slices.Max(ms)), whole(len(body) >> 10)}, body, nil
}
