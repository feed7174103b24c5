// Package onectest is a mock of a 1C:Enterprise base that publishes the
// gateway's HTTP service. It follows what is written about the platform, and
// was never compared with a real one.
package onectest

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"toolgate/internal/clock"
	"toolgate/internal/rawjson"
)

// Where the service is published, and who may use it.
const (
	Path     = "/Торговля/hs/toolgate"
	User     = "Шлюз"
	Password = "пароль-шлюза"
)

// Tools is the usual list: a tool with aliases, one without, and a robot.
const Tools = `[
	{"name": "Получить остаток", "alias": "get_stock", "description": "Возвращает остаток товара.", "read_only": true, "parameters": [
		{"name": "Товар", "alias": "product", "type": "string", "description": "Название.", "required": true},
		{"name": "Склад", "type": "integer"}]},
	{"name": "Создать заказ"},
	{"name": "Печать", "alias": "print"}]`

// Quirks are how a base behaves. The zero value is a plain base with the usual [Tools].
type Quirks struct {
	// Tools is the JSON array that it lists.
	Tools string
	// Windows has it answer with a byte order mark, CRLF and no Content-Type.
	Windows bool
	// Manual has it refuse a request that neither starts a session nor names a live one.
	Manual bool
	// Volunteers has it open a session that nobody asked for.
	Volunteers bool
	// Expired is the status for a session that it no longer has; 400 by default.
	Expired int
	// Busy has it find no free session.
	Busy bool
	// Password replaces the usual one.
	Password string
	// Delay passes before each answer, as in a cold start.
	Delay time.Duration
	// Call answers in place of the tools, which echo their request or, for Печать, start a job.
	Call http.HandlerFunc
	// Job answers in place of the job, which is done at its second poll.
	Job http.HandlerFunc
}

// Counts are what a base has seen.
type Counts struct {
	Requests, BadLogins, Polls int
	// Opened counts sessions, and Live those that are neither finished nor expired.
	Opened, Live int
	// Calls are the bodies that reached the service.
	Calls []string
}

// A Base is the platform with the service on it.
type Base struct {
	t testing.TB

	mu       sync.Mutex
	quirks   Quirks
	counts   Counts
	sessions map[string]bool // whether it is at work
}

// New returns a base that fails the test if one session is sent two requests at once.
func New(t testing.TB, quirks Quirks) *Base {
	return &Base{t: t, quirks: quirks, sessions: map[string]bool{}}
}

// Publish serves the base on a loopback port until the test ends, and returns the service's address.
func (b *Base) Publish() string {
	server := httptest.NewServer(b)
	b.t.Cleanup(server.Close)
	return server.URL + Path
}

// Set changes the quirks.
func (b *Base) Set(quirks Quirks) { b.locked(func() { b.quirks = quirks }) }

// Expire forgets every session.
func (b *Base) Expire() { b.locked(func() { clear(b.sessions) }) }

// Counts returns what it has seen so far.
func (b *Base) Counts() (counts Counts) {
	b.locked(func() {
		counts = b.counts
		counts.Live, counts.Calls = len(b.sessions), slices.Clone(counts.Calls)
	})
	return counts
}

func (b *Base) locked(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}

func (b *Base) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var q Quirks
	b.locked(func() { q = b.quirks; b.counts.Requests++ })
	if !clock.Sleep(r.Context(), q.Delay) {
		return
	}
	route, exact := strings.CutPrefix(r.URL.Path, Path)
	switch user, password, _ := r.BasicAuth(); {
	case !strings.HasPrefix(strings.ToLower(r.URL.Path), strings.ToLower(Path)):
		http.NotFound(w, r)
	case !exact:
		http.Redirect(w, r, "http://"+r.Host+Path+r.URL.Path[len(Path):], http.StatusMovedPermanently)
	case user != User || password != cmp.Or(q.Password, Password):
		b.locked(func() { b.counts.BadLogins++ })
		Exception(w, http.StatusUnauthorized, "Идентификация пользователя не выполнена")
	case q.Busy:
		Exception(w, http.StatusNotAcceptable, "Истекло время ожидания сеанса")
	default:
		if id, admitted := b.enter(w, r, q); admitted {
			defer b.leave(id, r.Header.Get("IBSession") == "finish")
			b.serve(w, r, route, q)
		}
	}
}

func (b *Base) enter(w http.ResponseWriter, r *http.Request, q Quirks) (id string, admitted bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch cookie, err := r.Cookie("ibsession"); {
	case err == nil:
		id = cookie.Value
		atWork, live := b.sessions[id]
		if !live {
			Exception(w, cmp.Or(q.Expired, http.StatusBadRequest), "Сеанс отсутствует или удален")
			return "", false
		}
		if atWork {
			b.t.Errorf("the session %s was sent two requests at once", id)
		}
	case q.Volunteers || q.Manual && r.Header.Get("IBSession") == "start":
		b.counts.Opened++
		id = fmt.Sprint("s", b.counts.Opened)
		w.Header().Set("Set-Cookie", "ibsession="+id+"; Version=1")
	case q.Manual:
		Exception(w, http.StatusBadRequest, "Не указан заголовок управления сеансами")
		return "", false
	default:
		return "", true
	}
	b.sessions[id] = true
	return id, true
}

func (b *Base) leave(id string, finished bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, live := b.sessions[id]; live && !finished {
		b.sessions[id] = false
	} else {
		delete(b.sessions, id)
	}
}

func (b *Base) serve(w http.ResponseWriter, r *http.Request, route string, q Quirks) {
	switch request := r.Method + " " + route; {
	case request == "GET /tools":
		q.answer(w, http.StatusOK, `{"tools": `+cmp.Or(q.Tools, Tools)+"\n}")
	case request == "POST /call":
		body, _ := io.ReadAll(r.Body) // one that breaks off fails the test's own check
		b.locked(func() { b.counts.Calls = append(b.counts.Calls, string(body)) })
		switch {
		case q.Call != nil:
			q.Call(w, r)
		case rawjson.Members(body).Text("tool") == "Печать":
			q.answer(w, http.StatusAccepted, `{"job": "Задание 7"}`)
		default:
			q.answer(w, http.StatusOK, "{\n\"Успех\": true,\n\"Данные\": "+string(body)+"\n}")
		}
	case strings.HasPrefix(request, "GET /jobs/"):
		var polls int
		b.locked(func() { b.counts.Polls++; polls = b.counts.Polls })
		switch {
		case q.Job != nil:
			q.Job(w, r)
		case polls == 1:
			q.answer(w, http.StatusAccepted, "")
		default:
			q.answer(w, http.StatusOK, fmt.Sprintf(`{"Успех": true, "Данные": "Готово: %s"}`, strings.TrimPrefix(route, "/jobs/")))
		}
	default:
		http.NotFound(w, r)
	}
}

func (q Quirks) answer(w http.ResponseWriter, status int, body string) {
	if q.Windows {
		Reply(status, "", "\uFEFF"+strings.ReplaceAll(body, "\n", "\r\n"))(w, nil)
	} else {
		Reply(status, "application/json", body)(w, nil)
	}
}

// Reply returns a handler of one fixed answer. An empty contentType is left out.
func Reply(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if w.Header()["Content-Type"] = nil; contentType != "" {
			w.Header().Set("Content-Type", contentType)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // the caller may have gone
	}
}

// Exception answers as the platform does, with a stack that nobody should be shown.
func Exception(w http.ResponseWriter, status int, message string) {
	Reply(status, "application/xml", "\uFEFF"+`<?xml version="1.0" encoding="UTF-8"?><exception xmlns="http://v8.1c.ru/8.2/virtual-resource-system">`+
		`<descr xmlns="http://v8.1c.ru/8.1/data/core">`+html.EscapeString(message)+`</descr><creationStack>core83.dll:0x0001</creationStack></exception>`)(w, nil)
}
