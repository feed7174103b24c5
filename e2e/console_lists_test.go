//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"toolgate/internal/admin"
)

// startChain is a gateway with 210 agents that each have a key, and 30 servers. All the
// agents use Branch 01, and the last twelve use Branch 30, which sorts last and is offline.
func startChain(t *testing.T) *gateway {
	t.Helper()
	serve := func() *httptest.Server {
		s := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		t.Cleanup(s.Close)
		return s
	}
	g, up, down := startGateway(t), serve(), serve()
	servers, agents := object{}, object{}
	for i := 1; i <= 30; i++ {
		spec := object{"kind": "api", "title": fmt.Sprintf("Branch %02d", i), "url": up.URL, "tools": object{
			"get_order": object{"description": "Looks up an order.", "path": "/order"},
		}}
		if i == 30 {
			spec["url"] = down.URL
		}
		servers[fmt.Sprintf("srv-%02d", i)] = spec
	}
	for i := 1; i <= 210; i++ {
		grants := object{"srv-01/*": "allow"}
		if i > 198 {
			grants["srv-30/*"] = "allow"
		}
		agents[fmt.Sprintf("bot-%03d", i)] = object{"title": fmt.Sprintf("Desk %03d", i), "key": fmt.Sprintf("a-key-for-the-tests-number-%03d", i), "grants": grants}
	}
	g.manage("POST /apply", object{"version": 1, "servers": servers, "agents": agents}, nil)
	g.awaitStatus("srv-30", admin.Online)
	down.Close()
	g.manage("POST /servers/srv-30/check", nil, nil)
	g.awaitStatus("srv-30", admin.Offline)
	return g
}

// longLists returns the screens of such a gateway.
func longLists(t *testing.T) map[string]screen {
	t.Helper()
	owner, screens := startChain(t).openAs("owner"), map[string]screen{}
	for name, address := range map[string]string{
		"agents": "/agents?page=2", "tools": "/tools?q=branch+0&agent=desk+20", "tools-paged": "/tools?page=2",
		"server": "/tools/srv-30", "keys": "/settings/keys?q=bot-1&page=2",
	} {
		screens["long-"+name] = screen{owner, address, http.StatusOK}
	}
	return screens
}

func (b browser) misses(words ...string) {
	b.t.Helper()
	text := b.text()
	for _, word := range words {
		if strings.Contains(text, word) {
			b.t.Errorf("the page has %q", word)
		}
	}
}

func TestConsoleSearchesAndPagesLongLists(t *testing.T) {
	t.Parallel()
	g := startChain(t)
	b := g.openAs("owner")

	b.visit("/agents")
	b.sees("12 need attention", "Desk 210", "Desk 012", "1–24 of 210")
	b.misses("Desk 013", "Previous page")
	b.press("Next page")
	b.sees("12 need attention", "Desk 013", "25–48 of 210")
	b.press("Previous page")
	b.sees("1–24 of 210")
	b.fill("Find an agent", "BOT-150")
	b.press("Find")
	b.sees("Desk 150")
	b.misses("Desk 151", "Next page")
	const markup = `"><b>&page=2`
	b.fill("Find an agent", markup)
	b.press("Find")
	b.sees("Nothing matches")
	b.has("Find an agent", "value", markup)
	b.misses("No agents yet")

	// A card's button comes back to its page.
	b.visit("/tools")
	b.in("Branch 30").sees("Desk 208 lost 1 tool", "and 2 more agents")
	b.in("Branch 01").sees("Desk 010", "and 200 more agents")
	b.press("Next page")
	b.sees("1 needs attention", "25–30 of 30")
	b.in("Branch 29").press("Disable")
	b.in("Branch 29").has("Enable", "disabled", false)
	b.sees("25–30 of 30")

	// So does a form that is refused.
	b.complaints.excuse(b.site+"/tools?page=2", http.StatusUnprocessableEntity)
	remote := b.in("Or a remote server")
	remote.fill("Title", "Annex")
	remote.fill("URL", "nowhere")
	remote.press("Find its tools")
	remote.has("URL", "ariaInvalid", "true")
	b.sees("25–30 of 30")

	// Among so many agents, one is typed.
	rights := b.in("An agent's tools")
	rights.fill("Agent", "nobody")
	rights.press("Show")
	rights.sees("nothing has such a name or title")
	rights.misses("get_order")
	rights.fill("Agent", "desk 15")
	rights.press("Show")
	rights.sees("12 match")
	rights.press("Desk 151")
	rights.has("Agent", "value", "bot-151")
	b.sees("get_order", "25–30 of 30")

	// The new server's card is on another page than the news of its connector.
	b.visit("/tools?page=2&new=srv-02")
	b.in("Connect your server").sees("Branch 02")

	b.visit("/tools/srv-30")
	ask[any](b, "unfold")
	b.sees("Desk 210 lost 1 tool")

	// Revoking a key leads back to the search.
	b.visit("/settings/keys")
	b.sees("1–24 of 210")
	b.fill("Find a key by its name, id, agent or server", "Desk 177")
	b.press("Find")
	b.press("Revoke: bot-177")
	b.press("Revoke")
	b.in("Revoked").sees("bot-177")
	b.has("Find a key by its name, id, agent or server", "value", "Desk 177")

	// A key that is about to end leads, though its successor is newer.
	var keys admin.Page[admin.Key]
	g.manage("GET /keys?limit=1000", nil, &keys)
	for _, key := range keys.Items {
		if key.Owner == "bot-200" {
			g.manage("POST /keys/"+key.ID+"/rotate", object{}, nil)
		}
	}
	b.press("Show all")
	b.in("Agents and servers").sees("1 needs attention", "bot-200")

	// A search does not tell an operator a machine name.
	operator := g.openAs("operator")
	operator.visit("/agents?q=bot-150")
	operator.sees("Nothing matches")
	operator.visit("/agents?q=desk+150")
	operator.sees("Desk 150")
}

func TestConsoleHasNoSearchOrPagesForShortLists(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	g.addTunnel("xray")
	g.addAgent("front")
	b := g.openAs("owner")
	for address, row := range map[string]string{"/agents": "Front", "/tools": "Xray", "/settings/keys": "xray"} {
		html := ask[source](b, "source", address).HTML
		if !strings.Contains(html, row) || strings.Contains(html, `type="search"`) || strings.Contains(html, `class="pager"`) {
			t.Errorf("%s should list %s with no search and no pages", address, row)
		}
	}
}
