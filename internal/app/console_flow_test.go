package app_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/mcptest"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	flowTab    = "/agents/reception/flow"
	threeSteps = `{start: greet, nodes: {
		greet: {prompt: Say hello., tools: [crm/slots], next: {book: A time is picked.}},
		book: {next: {bye: It is booked.}}, bye: {}}}`
)

// withFlow returns an admin's browser on a gateway whose agent reception has the grants and the flow.
func withFlow(t *testing.T, grants, flow string) *browser {
	t.Helper()
	reads := func(name, title string) mcptest.Tool {
		return mcptest.Tool{Name: name, Members: fmt.Sprintf(`{"title":%q,"annotations":{"readOnlyHint":true}}`, title)}
	}
	g := startWith(t, "", servers{"crm": offering(t, reads("slots", "Free times"), reads("prices", "<i>Prices</i>"), mcptest.Tool{Name: "book"})})
	if flow != "" {
		flow = ", flow: " + strings.Join(strings.Fields(flow), " ")
	}
	g.apply("agents: {reception: {grants: {%s}%s}}", grants, flow)
	return g.signIn(store.Admin)
}

func (g *gateway) reception() config.Agent {
	g.t.Helper()
	agent, err := g.Admin.Agent(admin.As(g.t.Context(), "tester"), admin.Named{Name: "reception"})
	must(g.t, err)
	return agent.Agent
}

func (g *gateway) savedFlow() string {
	g.t.Helper()
	encoded, err := json.Marshal(g.reception().Flow, json.Deterministic(true))
	must(g.t, err)
	return strings.ReplaceAll(string(encoded), `"`, "")
}

var (
	formControl = regexp.MustCompile(`(?s)<input[^>]*>|<textarea[^>]*>\n?(.*?)</textarea>|<select.*?</select>`)
	nameOfField = regexp.MustCompile(` name="([^"]*)"`)
	inputValue  = regexp.MustCompile(`^<input[^>]* value="([^"]*)"|<option value="([^"]*)" selected`)
)

// sendForm sends the page's form that posts to action as a browser would. Each
// change is NAME=VALUE, or +TOOL or -TOOL to tick or untick.
func (b *browser) sendForm(p page, action string, changes ...string) page {
	b.g.t.Helper()
	form := regexp.MustCompile(`(?s)action="` + regexp.QuoteMeta(action) + `".*?</form>`).FindString(p.html)
	if form == "" {
		b.g.t.Fatalf("%s has no form for %s: %s", p.path, action, p.text())
	}
	values := url.Values{}
	for _, control := range formControl.FindAllStringSubmatch(form, -1) {
		value := control[1]
		if found := inputValue.FindStringSubmatch(control[0]); found != nil {
			value = found[1] + found[2]
		}
		ticked := strings.Contains(control[0], " checked") && !strings.Contains(strings.Join(changes, " ")+" ", "-"+value+" ") ||
			strings.Contains(strings.Join(changes, " ")+" ", "+"+value+" ")
		if ticked || !strings.Contains(control[0], `type="checkbox"`) {
			values.Add(nameOfField.FindStringSubmatch(control[0])[1], html.UnescapeString(value))
		}
	}
	for _, change := range changes {
		if name, value, sets := strings.Cut(change, "="); sets {
			values.Set(name, value)
		}
	}
	return b.send(http.MethodPost, action, values.Encode())
}

// atNode opens a node, and sends one of its forms.
func (b *browser) atNode(node, form string, changes ...string) page {
	b.g.t.Helper()
	return b.sendForm(b.get(flowTab+"?node="+node), flowTab+"/"+form+"?node="+node, changes...)
}

func TestAFlowIsBuiltFromNothingWithNamesInCyrillic(t *testing.T) {
	t.Parallel()
	b := withFlow(t, "crm/slots: allow", "")
	empty := b.get(flowTab).want(http.StatusOK, "No flow yet")
	b.sendForm(empty, flowTab).want(http.StatusUnprocessableEntity, "The first node: fill this in")
	b.sendForm(empty, flowTab, "name=Привет").want(http.StatusOK, "Привет 1 tool", b.g.Admin.PublicURL+"/nodes/privet/mcp")
	b.g.call("crm__slots", `{}`).want(t, "ok")
	b.sendForm(empty, flowTab, "name=other").want(http.StatusOK, "Someone has started a flow meanwhile")

	b.atNode("privet", "add", "name=Запись").want(http.StatusUnprocessableEntity, "When to move on: fill this in")
	b.atNode("privet", "add", "name=ПРИВЕТ", "when=x").want(http.StatusUnprocessableEntity, "Name: another node has this name")
	b.atNode("privet", "add", "name="+strings.Repeat("a", 65), "when=x").want(http.StatusUnprocessableEntity, "Name: a name has at most 64")
	b.atNode("privet", "add", "name=a", "when="+strings.Repeat("x", 801)).want(http.StatusUnprocessableEntity, "When to move on: a condition has at most")
	b.atNode("privet", "add", "name=a", "when=x", "from=lost").want(http.StatusUnprocessableEntity, "Comes after: there is no node")
	added := b.atNode("privet", "add", "name=Запись к врачу", "when=<b>Время выбрано</b>").want(http.StatusOK, "<b>Время выбрано</b>", "Запись к врачу No tools")
	equal(t, "address", added.path, flowTab+"?node=zapis-k-vrachu")
	lacks(t, added.html, "<b>", "<i>", "style=")
	b.atNode("privet", "add", "name=who_calls", "from=", "when=Known").want(http.StatusOK)
	equal(t, "flow", b.g.savedFlow(), "{start:who_calls,nodes:{privet:{title:Привет,tools:[crm/*],next:{zapis-k-vrachu:<b>Время выбрано</b>}},who_calls:{next:{privet:Known}},zapis-k-vrachu:{title:Запись к врачу}}}")

	b.atNode("privet", "add", "name="+strings.Repeat("я", 101), "when=x").want(http.StatusUnprocessableEntity, "Name: a title has at most")
	b.atNode("privet", "node").want(http.StatusOK, "Привет 1 tool", "To Запись к врачу, when")
	b.atNode("privet", "node", "title=Встреча").want(http.StatusOK, "Встреча 1 tool", "/nodes/privet/mcp")
	b.atNode("privet", "rename", "name=hello").want(http.StatusOK, "Встреча 1 tool", "/nodes/hello/mcp")
}

func TestANodesPromptToolsAndEdgesAreSavedTogether(t *testing.T) {
	t.Parallel()
	b := withFlow(t, "crm/*: allow", threeSteps)
	before := b.g.savedFlow()
	b.atNode("greet", "node", "drop.book=on", "prompt=Typed").want(http.StatusUnprocessableEntity, "Nothing would lead to book, bye", "Typed")
	b.atNode("greet", "node", "next.book= ").want(http.StatusUnprocessableEntity, "To book, when: fill this in")
	b.atNode("greet", "node", "to=book", "when=Again").want(http.StatusUnprocessableEntity, "an edge leads there already")
	b.atNode("greet", "node", "when=Nowhere").want(http.StatusUnprocessableEntity, "New edge to: fill this in")
	b.atNode("greet", "node").want(http.StatusOK, "Saved.")
	equal(t, "flow", b.g.savedFlow(), before)

	b.atNode("greet", "node", "prompt=Hi.\r\nListen.", "-crm/slots", "+crm/book", "+crm/prices", "to=bye", "when=Wrong number").want(http.StatusOK, "greet 2 tools")
	b.atNode("book", "node", "+crm/*", "drop.bye=on", "to=book", "when=One more").want(http.StatusOK, "book 3 tools")
	equal(t, "flow", b.g.savedFlow(), `{start:greet,nodes:{book:{tools:[crm/*],next:{book:One more}},bye:{},`+
		`greet:{prompt:Hi.\nListen.,tools:[crm/prices,crm/book],next:{book:A time is picked.,bye:Wrong number}}}}`)
	refused(t, b.g.call("crm__slots", `{}`).Reply, http.StatusNotFound)
}

func TestTickingAToolThatTheAgentLacksGrantsItInTheSameSave(t *testing.T) {
	t.Parallel()
	b := withFlow(t, "", threeSteps)
	b.get(flowTab).want(http.StatusOK, "The agent cannot use 1 ticked tool.", "Free times not granted")
	b.atNode("greet", "node", "prompt=Only the prompt").want(http.StatusOK, "The agent cannot use 1 ticked tool.")
	b.atNode("bye", "node", "+crm/book", "grant.crm/book=").want(http.StatusOK, "The agent cannot use 1 ticked tool.")
	b.atNode("book", "node", "+crm/book", "next.bye=").want(http.StatusUnprocessableEntity)
	equal(t, "grants that nobody asked for", len(b.g.reception().Grants), 0)

	entries := func() int {
		return strings.Count(b.g.manage("GET /audit", "").Body, "admin@example.com\",\"action\":\"agent.updated")
	}
	before, stale := entries(), b.get(flowTab+"?node=greet")
	saved := b.atNode("book", "node", "+crm/book", "+crm/prices").want(http.StatusOK, "has its new rights", "book 2 tools")
	lacks(t, saved.text(), "cannot use")
	equal(t, "audit entries", entries(), before+1)

	b.sendForm(stale, flowTab+"/node?node=greet", "+crm/book", "grant.crm/book=allow").want(http.StatusOK)
	grants := b.g.reception().Grants
	equal(t, "rights", []tool.Right{grants["crm/book"].Right, grants["crm/prices"].Right, grants["crm/slots"].Right}, []tool.Right{tool.Confirm, tool.Allow, ""})
}

func TestAToolGrantedFromANodeKeepsTheRulesOfItsServer(t *testing.T) {
	t.Parallel()
	b := withFlow(t, `crm/*: {right: allow, rules: [{when: "true", then: deny}]}, crm/book: deny`, threeSteps)
	b.atNode("greet", "node", "+crm/book", "grant.crm/book=allow").want(http.StatusOK)
	equal(t, "rules", b.g.reception().Grants["crm/book"].Rules, []config.Rule{{When: "true", Then: tool.Deny}})
}

func TestAToolThatIsGoneIsPointedOutAndStandsInNobodysWay(t *testing.T) {
	t.Parallel()
	b := withFlow(t, "crm/*: allow", threeSteps)
	b.g.manage("DELETE /servers/crm", "")
	b.atNode("bye", "node", "prompt=Bye.").want(http.StatusOK, "Saved.")
	b.get(flowTab).want(http.StatusOK, "slots no longer on offer", "cannot use 1 ticked tool")
	lacks(t, b.atNode("greet", "node", "-crm/slots").want(http.StatusOK).html, "cannot use")
}

func TestASearchAmongManyToolsKeepsWhatWasTickedAndSavesNothing(t *testing.T) {
	t.Parallel()
	var names []string
	for i := range 300 {
		names = append(names, fmt.Sprintf("t%03d", i))
	}
	g := startWith(t, "", servers{"crm": offering(t, echoes(names...)...)})
	g.apply("agents: {reception: {grants: {crm/t298: allow, crm/t299: allow}, flow: {start: a, nodes: {a: {tools: [crm/t299]}}}}}")
	b, action := g.signIn(store.Admin), flowTab+"/node?node=a"
	first := b.get(flowTab).want(http.StatusOK, fmt.Sprint(200+g.builtInTools(), " more tools are not shown"), "T298", "T299")
	found := b.sendForm(first, action, "+crm/t001", "+crm/t002", "grant.crm/t002=", "prompt=Typed", "q=t200", "do=search")
	found.want(http.StatusOK, "Typed", "T200", "3 ticked tools are not shown")
	equal(t, "flow", g.savedFlow(), "{start:a,nodes:{a:{tools:[crm/t299]}}}")
	b.sendForm(found, action, "+crm/t200").want(http.StatusOK, "a 3 tools")
	equal(t, "flow", g.savedFlow(), "{start:a,nodes:{a:{prompt:Typed,tools:[crm/t299,crm/t001,crm/t002,crm/t200]}}}")
}

func TestNodesAreRenamedAndDeletedOnlyWhileAllStayInReach(t *testing.T) {
	t.Parallel()
	b := withFlow(t, "crm/*: allow", threeSteps)
	b.atNode("book", "rename", "name=bye").want(http.StatusUnprocessableEntity, "Name: another node has this name")
	b.atNode("book", "rename", "name=Запись").want(http.StatusOK, "Запись No tools", "/nodes/zapis/mcp")
	b.atNode("greet", "rename", "name=hello").want(http.StatusOK)
	b.atNode("zapis", "start").want(http.StatusUnprocessableEntity, "Nothing would lead to hello")
	b.get(flowTab+"/delete?node=zapis").want(http.StatusOK, "cannot be deleted yet", "Nothing would lead to bye")
	b.post(flowTab+"/delete?node=zapis").want(http.StatusUnprocessableEntity, "Nothing would lead to bye")
	b.atNode("bye", "node", "to=hello", "when=More").want(http.StatusOK)
	b.atNode("zapis", "start").want(http.StatusOK, "Saved.")

	question := b.get(flowTab+"/delete?node=zapis").want(http.StatusOK, "Conversations will begin at bye.")
	b.sendForm(question, question.path).want(http.StatusOK, "The node is deleted.")
	equal(t, "flow", b.g.savedFlow(), "{start:bye,nodes:{bye:{next:{hello:More}},hello:{prompt:Say hello.,tools:[crm/slots]}}}")
	b.post(flowTab + "/delete?node=hello").want(http.StatusOK)
	b.header.Set("Accept-Language", "ru")
	b.get(flowTab+"/delete?node=bye").want(http.StatusOK, "Это единственный узел.")

	question = b.get(flowTab+"/remove").want(http.StatusOK, "Удалить сценарий агента")
	refused(t, b.g.call("crm__book", `{}`).Reply, http.StatusNotFound)
	b.sendForm(question, question.path).want(http.StatusOK, "Сценарий", "Сценария пока нет")
	b.g.call("crm__book", `{}`).want(t, "ok")
}

func TestAStaleTabDoesNotOverwriteAFlow(t *testing.T) {
	t.Parallel()
	const stale = "Someone changed this"
	b := withFlow(t, "crm/*: allow", threeSteps)
	greet, bye := b.get(flowTab+"?node=greet"), b.get(flowTab+"?node=bye")
	deletion, removal := b.get(flowTab+"/delete?node=bye"), b.get(flowTab+"/remove")
	b.atNode("greet", "node", "prompt=Theirs").want(http.StatusOK)
	theirs := b.g.savedFlow()

	b.sendForm(deletion, deletion.path).want(http.StatusUnprocessableEntity, stale)
	b.sendForm(removal, removal.path).want(http.StatusUnprocessableEntity, stale)
	warned := b.sendForm(greet, flowTab+"/node?node=greet", "prompt=Mine").want(http.StatusUnprocessableEntity, stale, "Mine")
	equal(t, "flow", b.g.savedFlow(), theirs)
	b.sendForm(bye, flowTab+"/node?node=bye", "prompt=Another node").want(http.StatusOK, "Saved.")
	b.sendForm(warned, flowTab+"/node?node=greet").want(http.StatusOK, "Saved.", "Mine")

	b.atNode("bye", "rename", "name=end").want(http.StatusOK)
	b.sendForm(bye, flowTab+"/node?node=bye", "prompt=Long labour").want(http.StatusConflict, "The node “bye” is gone", "Long labour")
}

func TestOperatorsNeitherSeeNorEditAFlow(t *testing.T) {
	t.Parallel()
	b := withFlow(t, "crm/*: allow", threeSteps).g.signIn(store.Operator)
	lacks(t, b.get("/agents/reception").want(http.StatusOK).html, "/flow\"")
	for _, path := range []string{"", "/remove", "/delete"} {
		lacks(t, b.get(flowTab+path+"?node=bye").want(http.StatusForbidden).text(), "greet", "bye")
	}
	for _, path := range []string{"", "/remove", "/delete", "/add", "/node", "/rename", "/start"} {
		b.post(flowTab+path+"?node=bye", "name", "x", "when", "x").want(http.StatusForbidden)
	}
}

func TestProgramsEditAFlowNodeByNode(t *testing.T) {
	t.Parallel()
	g := withFlow(t, "crm/slots: allow", "").g
	for _, step := range []struct {
		route, body string
		status      int
		part        string
	}{
		{"GET ", "", http.StatusNotFound, "has no flow"},
		{"POST ", `{"name":"a"}`, http.StatusCreated, `"tool_count":1`},
		{"POST ", `{"name":"a"}`, http.StatusConflict, "has a flow already"},
		{"POST /nodes", `{"name":"Бэ","from":"a","when":"x"}`, http.StatusCreated, `"edited":"be"`},
		{"PUT /nodes/be", `{"grant":{"crm/book":"allow"}}`, http.StatusUnprocessableEntity, "one of the node's tools"},
		{"PUT /nodes/be", `{"next":{"c":"x"}}`, http.StatusUnprocessableEntity, "no such node"},
		{"PUT /nodes/c", `{}`, http.StatusNotFound, "node"},
		{"PUT /nodes/be", `{"tools":["crm/book","crm/prices"],"next":{"a":"y"},"grant":{"crm/book":"confirm"}}`, http.StatusOK, `"lacking":["crm/prices"]`},
		{"POST /nodes/be/rename", `{"name":"b"}`, http.StatusOK, `"next":{"b":"x"}`},
		{"POST /nodes/b/start", "", http.StatusOK, `"start":"b"`},
		{"DELETE /nodes/a", "", http.StatusOK, `"start":"b"`},
		{"DELETE ", "", http.StatusOK, `"start":"b"`},
	} {
		answer := g.rest(adminKey, strings.Replace(step.route, " ", " "+flowTab, 1), step.body)
		equal(t, step.route+" "+answer.Body, answer.Status, step.status)
		contains(t, answer.Body, step.part)
	}
	equal(t, "flow", g.savedFlow(), "null")
}
