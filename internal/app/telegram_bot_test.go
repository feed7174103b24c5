package app_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate/internal/datafolder"
	"toolgate/internal/store"
	"toolgate/internal/telegram"
	"toolgate/internal/telegramtest"
)

func TestABotsTokenIsKeptThroughEveryEditAndNeverShown(t *testing.T) {
	s := startMessenger(t, "", "")
	s.model.Always(parrot)
	equal(t, "the link", s.awaitBot(telegram.Online).Link, "https://t.me/clinic_bot")
	b := s.signIn(store.Admin)
	s.manage("PUT /agents/reception", s.manage("GET /agents/reception", "").Body)
	s.manage("PATCH /agents/reception/grants", `{"tool":"crm/book","right":"deny"}`)
	s.manage("POST /agents/reception/flow", `{"name":"greet"}`)
	s.manage("DELETE /agents/reception/flow", "")
	b.post("/agents/reception/settings", "title", "Desk", "model", "brain").want(http.StatusOK)
	b.post("/agents/reception/settings", "title", "Desk", "model", "").want(http.StatusUnprocessableEntity, "while the agent has a Telegram bot")
	contains(t, s.manage("POST /apply", s.manage("GET /export", "").Body).Body, "grant telegram/send_message")

	for body, want := range map[string]string{
		`"agents":{"sales":{"model":"brain","telegram":{"token":%q}}}`:    "already that of agents.reception.telegram",
		`"notify":{"telegram":{"token":%q}}`:                              "already that of agents.reception.telegram",
		`"agents":{"sales":{"model":"brain","telegram":{"token":"x%s"}}}`: "not a bot's token",
		`"agents":{"sales":{"model":"brain","telegram":{}}}%.0s`:          "none is stored",
	} {
		r := s.rest(adminKey, "POST /apply", `{"version":1,`+fmt.Sprintf(body, s.bot.Token)+`}`)
		refused(t, r.Reply, http.StatusUnprocessableEntity, want)
		lacks(t, r.Body, s.bot.Token)
	}
	other := s.telegram.NewBot("desk_bot")
	s.apply("notify: {telegram: {token: %q}}", other.Token)
	refused(t, s.rest(adminKey, "PUT /agents/reception/telegram", fmt.Sprintf(`{"token":%q}`, other.Token)).Reply, http.StatusUnprocessableEntity, "already that of notify.telegram")
	for _, route := range []string{"GET /export", "GET /agents/reception", "GET /bots", "GET /audit"} {
		lacks(t, s.manage(route, "").Body, s.bot.Token)
	}

	s.stop()
	database, err := os.ReadFile(filepath.Join(s.data, datafolder.DatabaseFile))
	must(t, err)
	lacks(t, string(database), s.bot.Token)
	_, err = datafolder.Place{Folder: s.data}.Rotate(t.Context(), "", "")
	must(t, err)
	s.open()
	s.olha.Say("Hi")
	s.reads(s.olha, "Re: Hi")

	s.stop()
	must(t, os.Remove(filepath.Join(s.data, datafolder.KeyFile)))
	loss, err := datafolder.Place{Folder: s.data}.Forget(t.Context(), "", true)
	must(t, err)
	contains(t, loss.String(), "agents.reception.telegram")
	s.open()
	contains(t, s.awaitBot(telegram.Unauthorized).Reason, "lost with the secret key")
}

func TestTheConsoleConnectsABotAndShowsItsState(t *testing.T) {
	s := startMessenger(t, "", "")
	s.model.Always(parrot)
	const tab = "/agents/reception/channel"
	b := s.signIn(store.Admin)
	b.post(tab+"/remove").want(http.StatusOK, "disconnected", "Connect the bot")
	s.bot.AwaitNoPoll()
	contains(t, b.get(tab).html, "checked")

	next := s.telegram.NewBot("next_bot")
	b.post(tab, "token", next.Token, "chats", "staff -1").want(http.StatusUnprocessableEntity, "not a name, a colon and a number")
	b.post(tab, "token", next.Token, "chats", "Staff: -1").want(http.StatusUnprocessableEntity, "lower-case")
	lacks(t, b.post(tab, "token", " "+next.Token+"\r\n", "chats", "staff: -1\r\n\r\n", "may_send", "on").want(http.StatusOK, "saved").html, next.Token)
	bot := s.awaitBot(telegram.Online)
	equal(t, "the chats", bot.Chats, map[string]int64{"staff": -1})
	equal(t, "whether it may send", bot.MaySend, true)
	b.post(tab, "token", "").want(http.StatusOK, "@next_bot", "Online")
	equal(t, "whether it may send", s.awaitBot(telegram.Online).MaySend, false)

	next.Revoke()
	s.awaitBot(telegram.Unauthorized)
	b.header.Set("Accept-Language", "ru")
	b.get(tab).want(http.StatusOK, "Токен не принят", "Telegram не знает этого токена")
	s.signIn(store.Operator).get(tab).want(http.StatusForbidden)
}

func TestBotsTakeTheProxyOfTheSettingsAtOnce(t *testing.T) {
	s := startMessenger(t, "", "")
	s.bot.AwaitPoll()
	beyond := telegramtest.New(t) // only the proxy leads there
	bot := beyond.NewBot("beyond_bot")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic YW5uOnBAc3Mtd29yZA==" { // ann:p@ss-word
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		beyond.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { s.stop(); proxy.Close() })

	b := s.signIn(store.Admin)
	save := func(address, credential string) page {
		return b.post("/settings", "telegram.url", s.telegram.URL, "telegram.proxy", address, "telegram.credential", credential)
	}
	save(strings.Replace(proxy.URL, "//", "//ann:secret@", 1), "").want(http.StatusUnprocessableEntity, "use a credential")
	save(proxy.URL, "").want(http.StatusOK)
	contains(t, s.awaitBot(telegram.Offline).Reason, "HTTP 407")
	s.apply("credentials: {proxy: {type: basic, username: ann, password: p@ss-word}}")
	save(proxy.URL, "proxy").want(http.StatusOK)
	bot.AwaitPoll()
	equal(t, "the bot", s.awaitBot(telegram.Online).Username, "beyond_bot")
	refused(t, s.rest(adminKey, "DELETE /credentials/proxy", "").Reply, http.StatusConflict, "settings.telegram")
}
