package app_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/words"
	"toolgate/internal/mcptest"
	"toolgate/internal/store"
)

func TestTheCommonestFailuresAreTranslatedWithTheirValues(t *testing.T) {
	t.Parallel()
	g := startWith(t, "", servers{"crm": offering(t, mcptest.Tool{Name: "book", Members: `{"inputSchema":{"type":"object","properties":{"price":{"type":"number"}}}}`})})
	b := g.signIn(store.Admin)
	b.header.Set("Accept-Language", "ru")
	russian := words.For(t.Context(), time.UTC, "ru")

	answer := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.WriteHeader(status)
	})
	plain, untrusted, closed := httptest.NewServer(answer), httptest.NewTLSServer(answer), httptest.NewServer(answer)
	t.Cleanup(plain.Close)
	t.Cleanup(untrusted.Close)
	closed.Close()
	checked := func(url string) string {
		g.apply("servers: {shop: {url: %q}}", url)
		check, err := g.Admin.CheckServer(admin.As(t.Context(), "tester"), admin.Named{Name: "shop"})
		must(t, err)
		return words.Explain(russian, check.Reason)
	}
	saved := func(rule string) string {
		return b.post("/agents/reception/grant?tool=crm/book", "do", "save", "right", "allow", "rules.0.when", rule, "rules.0.then", "deny").text()
	}
	_, noHost := new(net.Resolver).LookupHost(t.Context(), "") // refused without asking anyone

	type failure struct {
		said   string
		values []any
	}
	provoked := map[string]failure{
		"refused":       {checked(closed.URL), []any{"Address", closed.Listener.Addr()}},
		"untrusted":     {checked(untrusted.URL), nil},
		"credential":    {checked(plain.URL + "/401"), []any{"Status", 401}},
		"endpoint":      {checked(plain.URL + "/404"), []any{"Status", 404}},
		"status":        {checked(plain.URL + "/502"), []any{"Answer", "502 Bad Gateway"}},
		"no_host":       {words.Explain(russian, noHost.Error()), nil},
		"timeout":       {words.Explain(russian, os.ErrDeadlineExceeded.Error()), nil},
		"deadline":      {words.Explain(russian, context.DeadlineExceeded.Error()), nil},
		"range":         {b.post("/settings", "limits.json_depth", "3").text(), []any{"Least", 8, "Most", ""}},
		"no_server":     {b.get("/agents/reception/grant?tool=warehouse/x").text(), []any{"Name", "warehouse"}},
		"near_server":   {b.get("/agents/reception/grant?tool=cmr/x").text(), []any{"Name", "cmr", "Nearest", "crm"}},
		"no_argument":   {saved("args.colour == 1"), []any{"Tool", "crm/book", "Name", "colour"}},
		"near_argument": {saved("args.prise == 1"), []any{"Tool", "crm/book", "Name", "prise", "Nearest", "price"}},
		"syntax":        {saved("args.price <"), []any{"Place", 13}},
		"undeclared":    {saved("price < 1"), []any{"Name", "price", "Place", 1}},
	}

	var texts struct {
		Gateway struct{ Failure map[string]string }
	}
	file, err := os.ReadFile("../door/console/words/locales/failures.en.yaml")
	must(t, err)
	must(t, yaml.Unmarshal(file, &texts))
	equal(t, "the failures that are translated", len(texts.Gateway.Failure), len(provoked))
	if runtime.GOOS == "windows" { // which has its own words for it
		delete(provoked, "refused")
	}
	for id, f := range provoked {
		if want := words.T(russian, "gateway.failure."+id, f.values...); !strings.Contains(f.said, want) {
			t.Errorf("%s: got %q, want it to have %q", id, f.said, want)
		}
	}
}
