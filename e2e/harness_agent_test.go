//go:build unix

package e2e

import (
	"net/url"

	"toolgate/internal/admin"
	"toolgate/internal/call"
	"toolgate/internal/tool"
)

// An agent calls tools over REST.
type agent struct {
	gateway           *gateway
	key, conversation string
}

// addAgent adds an agent that is allowed each SERVER/TOOL given.
func (g *gateway) addAgent(name string, allowed ...string) agent {
	g.t.Helper()
	grants := object{}
	for _, tool := range allowed {
		grants[tool] = "allow"
	}
	g.manage("PUT /agents/"+name, object{"grants": grants}, nil)
	var key admin.Key
	g.manage("POST /keys", object{"agent": name}, &key)
	return agent{gateway: g, key: key.Key}
}

func (a agent) in(conversation string) agent {
	a.conversation = conversation
	return a
}

func (a agent) endpoint() endpoint { return endpoint{URL: a.gateway.url + "/mcp", Key: a.key} }

// try may be used from any goroutine.
func (a agent) try(function string, arguments any) (answer call.Answer, err error) {
	route := "POST /tools/" + function
	if a.conversation != "" {
		route += "?conversation=" + url.QueryEscape(a.conversation)
	}
	err = a.gateway.send(a.key, route, arguments, &answer)
	return answer, err
}

// begin starts a call, and returns a function that waits for its outcome.
func (a agent) begin(function string, arguments any) (ends func(tool.Status) call.Answer) {
	var answer call.Answer
	failed := make(chan error, 1)
	go func() {
		var err error
		answer, err = a.try(function, arguments)
		failed <- err
	}()
	t := a.gateway.t
	return func(want tool.Status) call.Answer {
		t.Helper()
		check(t, receive(t, "the outcome of "+function, failed))
		if answer.Status != want {
			t.Fatalf("%s is %s, want %s: %s", function, answer.Status, want, tail(answer.Text))
		}
		return answer
	}
}

// call makes a call that must end as given.
func (a agent) call(function string, arguments any, want tool.Status) call.Answer {
	a.gateway.t.Helper()
	return a.begin(function, arguments)(want)
}

// recovers waits until a function works again.
func (a agent) recovers(function string, arguments any) {
	a.gateway.t.Helper()
	eventually(a.gateway.t, function+" works", func() bool {
		answer, err := a.try(function, arguments)
		return err == nil && answer.Status == tool.OK
	})
}
