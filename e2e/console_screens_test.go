//go:build unix

package e2e

import (
	"flag"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

var onlyScreens = flag.String("screens", "", "look only at the screens whose names match this `pattern`")

// A screen is a page, and who looks at it.
type screen struct {
	viewer  browser
	address string
	status  int
}

// busyConsole fills a gateway with a little of everything, and returns its screens by name.
// Those that a link leads to are found by following links, so a new one is checked too.
func busyConsole(t *testing.T) map[string]screen {
	t.Helper()
	d := startReception(t)
	g := d.gateway
	g.manage("PUT /credentials/crm-1", object{"type": "bearer", "token": "a token for the tests"}, nil)
	g.addServer("xray", object{"transport": "tunnel", "title": "X-ray archive", "description": "Images from the second floor."})
	newDeskProject(t).connect(g.url, g.addServer("waitlist", object{"transport": "tunnel", "title": "Waiting list", "review": true, "only": []string{"free_slots"}}))
	g.awaitStatus("waitlist", admin.Online)
	g.manage("PUT /agents/front", object{"title": "Front desk", "description": "Answers the phone.", "hold": "0s", "grants": object{
		deskServer + "/*": "allow", deskServer + "/book_course": "confirm",
		deskServer + "/cancel_booking": object{"right": "confirm", "rules": []object{{"when": "args.booking_no < 0", "then": "deny"}}},
		"platform/transfer_call":       "confirm", "platform/ask_agent": "allow",
	}, "transfers": object{"front_desk": object{"to": "+380441234567", "description": "The caller asks for a person."}}}, nil)
	g.manage("PUT /models/small", object{"provider": "openai", "url": g.url + "/no-model", "model": "small", "tool_calling": false}, nil)
	g.manage("PUT /agents/night", object{
		"asks": object{"front": object{}}, "title": "Night line", "model": "small", "grants": object{deskServer + "/free_slots": "allow"},
		"flow": object{"start": "greet", "nodes": object{
			"greet":  object{"tools": []string{deskServer + "/*"}, "next": object{"book": "The caller has picked a time.", "cancel": "The caller cannot come."}},
			"book":   object{"tools": []string{deskServer + "/book_course"}, "next": object{"book": "One more visit is needed.", "greet": "It is done."}},
			"cancel": object{},
		}},
	}, nil)

	d.agent.call(d.function("free_slots"), object{"doctor_code": "dentist"}, tool.OK)
	d.agent.call(d.function("free_slots"), object{}, tool.Invalid)
	done := d.agent.call(d.function("cancel_booking"), object{"booking_no": 4217}, tool.Pending)
	_, err := g.approve(done.CallID)
	check(t, err)
	d.agent.call(d.function("cancel_booking"), object{"booking_no": 4218}, tool.Pending)
	d.agent.call(d.function("book_course"), object{
		"patient_card": object{"full_name": "A patient\u200b", "policy_no": 9007199254740993},
		"visit_list":   []object{{"visit_kind": "checkup", "length_min": 15}, {"visit_kind": "filling"}},
		"tag_list":     []string{"https://clinic.example/a/long/address/with/no/space/in/it/at/which/a/line/could/be/broken"},
	}, tool.Pending)
	lost := d.agent.call(d.function("send_reminders"), object{}, tool.Unknown)
	d.agent.recovers(d.function("free_slots"), object{"doctor_code": "surgeon"})

	var invitation admin.Link
	g.manage("POST /invitations", object{"email": emailOf("admin"), "role": "admin"}, &invitation)
	owner, operator, stranger := g.openAs("owner"), g.openAs("operator"), openBrowser(t, g.url)
	screens := map[string]screen{
		"login":                   {stranger, "/login", http.StatusOK},
		"invitation":              {stranger, invitation.URL, http.StatusOK},
		"not-found":               {owner, "/nowhere", http.StatusNotFound},
		"approvals-done":          {owner, "/approvals/" + done.CallID, http.StatusOK},
		"approvals-unknown":       {owner, "/approvals/" + lost.CallID, http.StatusOK},
		"tools-online":            {owner, "/tools/" + deskServer, http.StatusOK},
		"tools-online-offer":      {owner, "/tools/" + deskServer + "/offer", http.StatusOK},
		"tools-online-disconnect": {owner, "/tools/" + deskServer + "/disconnect", http.StatusOK},
		"flow-node":               {owner, "/agents/night/flow?node=book", http.StatusOK},
		"flow-delete":             {owner, "/agents/night/flow/delete?node=book", http.StatusOK},
		"flow-remove":             {owner, "/agents/night/flow/remove", http.StatusOK},
		"model-delete":            {owner, "/settings/models/small/delete", http.StatusOK},
		"agent-resources":         {owner, "/agents/front/resources", http.StatusOK},
		"handoffs-asks":           {owner, "/agents/night/phone", http.StatusOK},
		"operator-approvals":      {operator, "/approvals", http.StatusOK},
		"operator-telegram":       {operator, "/telegram", http.StatusOK},
		"operator-skills":         {operator, "/agents/front", http.StatusOK},
	}
	for name, address := range busyKnowledge(g) {
		screens[name] = screen{owner, address, http.StatusOK}
	}
	for name, address := range busyChannel(t, g, operator) {
		screens[name] = screen{owner, address, http.StatusOK}
	}
	for name, address := range busySignIn(t, g, owner) {
		screens[name] = screen{owner, address, http.StatusOK}
	}
	for name, address := range busyChats(d, owner) {
		screens[name] = screen{owner, address, http.StatusOK}
	}
	for name, address := range busyKinds(g, owner) {
		screens[name] = screen{owner, address, http.StatusOK}
	}
	for name, page := range owner.crawl(screenOf) {
		screens[name] = screen{owner, page.Address, http.StatusOK}
	}
	for _, deep := range []string{"tools-one-call", "agents-one-grant", "agents-one-flow", "approvals-review", "calls-one", "settings-audit"} {
		if _, found := screens[deep]; !found {
			t.Errorf("no link leads to the screen %s, only to %v", deep, slices.Sorted(maps.Keys(screens)))
		}
	}
	return screens
}

// emptyConsole returns the screens of a first start.
func emptyConsole(t *testing.T) map[string]screen {
	t.Helper()
	unowned, g := startGateway(t), startGateway(t)
	screens := map[string]screen{"first-start": {openBrowser(t, unowned.url), unowned.signInLink(), http.StatusOK}}
	owner := g.openAs("owner")
	for _, section := range []string{"approvals", "agents", "calls", "chat"} {
		screens["empty-"+section] = screen{owner, "/" + section, http.StatusOK}
	}
	return screens
}

// Every screen must fit both widths, and at one of them pass axe and the keyboard.
// Which one, the scheme and the language take turns from one screen to the next.
func TestConsoleScreensSuitEveryEyeHandAndWindow(t *testing.T) {
	t.Parallel()
	screens, wanted := busyConsole(t), regexp.MustCompile(*onlyScreens)
	maps.Copy(screens, emptyConsole(t))
	maps.Copy(screens, longLists(t))
	maps.DeleteFunc(screens, func(name string, _ screen) bool { return !wanted.MatchString(name) })
	widths, schemes, languages := []int64{laptop, phone}, []string{"light", "dark"}, []string{"en", "ru"}

	for turn, name := range slices.Sorted(maps.Keys(screens)) {
		s := screens[name]
		b, width, scheme, language := s.viewer, widths[turn%2], schemes[turn/2%2], languages[turn/4%2]
		b.prefer(language)
		b.visitFor(s.address, s.status)
		ask[any](b, "unfold")
		b.resize(width)
		b.paint(scheme)
		for _, flaw := range b.flaws() {
			t.Errorf("%s (%s) at %d px, %s, %s: %s", name, s.address, width, scheme, language, flaw)
		}
		other := widths[(turn+1)%2]
		b.resize(other)
		for _, flaw := range ask[[]string](b, "layout") {
			t.Errorf("%s (%s) at %d px, %s: %s", name, s.address, other, language, flaw)
		}
		if *screenshots == "" {
			continue
		}
		for _, language := range languages {
			b.prefer(language)
			b.visitFor(s.address, s.status)
			b.photograph(name, language)
		}
	}
}
