package main

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"

	"toolgate/internal/secret"
)

const (
	// publicURL puts the gateway's client document where the suite expects one. Nothing dials it.
	publicURL = "https://conformance-test.local"
	// patientSignIns is how often the admin obliges a card. The gateway never begins a sign-in by itself.
	patientSignIns = 2
	adminEmail     = "admin@example.com"
)

var departureLink = regexp.MustCompile(`id="depart"[^>]* href="([^"]+)"`)

// signInAndCall is an admin who gives the mock an oauth credential, signs in from
// the console whenever its card asks for that, and calls its tools by hand.
func signInAndCall(ctx context.Context, t trial) error {
	credential := struct {
		Type   string `json:"type"`
		ID     string `json:"client_id,omitzero"`
		Secret string `json:"client_secret,omitzero"`
	}{Type: "oauth"}
	if err := t.readContext(&credential); err != nil {
		return err
	}
	a, err := t.rig.startConsole(ctx)
	if err != nil {
		return err
	}
	err = a.manage(ctx, "POST /apply", map[string]any{
		"version": 1, "credentials": map[string]any{"peer": credential},
		"servers": map[string]any{"peer": map[string]string{"url": t.server, "credential": "peer"}},
	}, new(any))
	if err != nil {
		return err
	}
	for range patientSignIns {
		if err := a.signIn(ctx); err != nil {
			return err
		}
		if err = a.callTools(ctx); !errors.Is(err, errSignInAgain) {
			break
		}
	}
	return err
}

// A consoleUser has a browser that follows no redirect by itself, and the admin key.
type consoleUser struct {
	*gateway
	browser *http.Client
}

func (r *rig) startConsole(ctx context.Context) (*consoleUser, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	a := &consoleUser{browser: &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
	if a.gateway, err = r.serve(ctx, "--public-url", publicURL); err != nil {
		return nil, err
	}
	password := secret.NewToken("")
	if err := a.manage(ctx, "POST /users", map[string]string{"email": adminEmail, "role": "owner", "password": password}, new(any)); err != nil {
		return nil, err
	}
	_, err = a.visit(ctx, http.MethodPost, a.url+"/login", url.Values{"email": {adminEmail}, "password": {password}}, http.StatusSeeOther)
	return a, err
}

// signIn presses the card's button, goes to the provider, which agrees at once, and comes back.
func (a *consoleUser) signIn(ctx context.Context) error {
	page, err := a.visit(ctx, http.MethodPost, a.url+"/tools/peer/sign-in", nil, http.StatusOK)
	if err != nil {
		return err
	}
	link := departureLink.FindStringSubmatch(page)
	if link == nil {
		return errors.New("the console shows no link to the provider")
	}
	back, err := a.visit(ctx, http.MethodGet, html.UnescapeString(link[1]), nil, http.StatusFound)
	if err != nil {
		return err
	}
	path, ours := strings.CutPrefix(back, publicURL)
	if !ours {
		return fmt.Errorf("the provider leads to %s", back)
	}
	_, err = a.visit(ctx, http.MethodGet, a.url+path, nil, http.StatusSeeOther)
	return err
}

var errSignInAgain = errors.New("the card asks for another sign-in")

func (a *consoleUser) callTools(ctx context.Context) (failures error) {
	var view struct {
		Status string `json:"status"`
		Reason string `json:"reason"`
		SignIn string `json:"sign_in"`
		Tools  []struct {
			Name string `json:"name"`
		} `json:"tools"`
	}
	if err := a.manage(ctx, "GET /servers/peer", nil, &view); err != nil {
		return err
	}
	for _, tool := range view.Tools {
		var outcome struct {
			Status string `json:"status"`
		}
		if err := a.manage(ctx, "POST /calls", map[string]string{"tool": "peer/" + tool.Name}, &outcome); err != nil {
			return err
		}
		if outcome.Status != "ok" {
			failures = errors.Join(failures, fmt.Errorf("the call of %s is %s", tool.Name, outcome.Status))
		}
	}
	switch err := a.manage(ctx, "GET /servers/peer", nil, &view); {
	case err != nil:
		return err
	case view.SignIn != "signed_in":
		return errSignInAgain
	case view.Status != "online":
		return fmt.Errorf("the server is %s: %s", view.Status, view.Reason)
	}
	return failures
}

// visit returns a page, or where a redirect leads.
func (a *consoleUser) visit(ctx context.Context, method, address string, form url.Values, want int) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := a.browser.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode != want:
		return "", fmt.Errorf("%s %s answered %s: %s", method, request.URL.Path, response.Status, tail(page))
	case want != http.StatusOK:
		return response.Header.Get("Location"), err
	}
	return string(page), err
}
