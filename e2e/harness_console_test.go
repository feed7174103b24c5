//go:build unix

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"toolgate/internal/admin"
)

const (
	password = "a password for the tests"
	// navigation is the label of the list of sections.
	navigation = "Sections"
	// deskServer is a machine name that no word for people contains.
	deskServer = "sched-db7"
)

// newDeskProject is a project whose tools are scripts/desk.ts.
func newDeskProject(t *testing.T) project {
	t.Helper()
	p := newProject(t)
	p.write("tools.ts", readFile(t, "scripts/desk.ts"))
	return p
}

// A reception is a gateway with those tools as the server "Schedule", and the agent
// "Front desk", which needs approval to cancel and is allowed the rest.
type reception struct {
	gateway   *gateway
	project   project
	token     string
	connector *process
	agent     agent
}

func startReception(t *testing.T) *reception {
	t.Helper()
	g := startGateway(t)
	d := &reception{gateway: g, project: newDeskProject(t), agent: g.addAgent("front")}
	d.token = g.addServer(deskServer, object{"transport": "tunnel", "title": "Schedule"})
	d.connect()
	g.manage("PUT /agents/front", object{"title": "Front desk", "hold": "0s", "grants": object{
		deskServer + "/*": "allow", deskServer + "/cancel_booking": "confirm",
	}}, nil)
	return d
}

func (d *reception) connect() {
	d.gateway.t.Helper()
	d.connector = d.project.connect(d.gateway.url, d.token)
	d.gateway.awaitStatus(deskServer, admin.Online)
}

// function returns the name by which the agent calls a tool.
func (*reception) function(tool string) string { return deskServer + "__" + tool }

// signInLink waits for the link that the gateway prints as it starts.
func (g *gateway) signInLink() string {
	g.t.Helper()
	link := regexp.MustCompile(`(?m)^\s+(` + regexp.QuoteMeta(g.url) + `/\S+)\n`)
	eventually(g.t, "the gateway prints a link", func() bool { return link.MatchString(g.stdout.String()) })
	return link.FindStringSubmatch(g.stdout.String())[1]
}

func emailOf(role string) string { return role + "@clinic.example" }

// openAs makes an account with the role, and signs it in.
func (g *gateway) openAs(role string) browser {
	g.t.Helper()
	g.manage("POST /users", object{"email": emailOf(role), "role": role, "password": password}, nil)
	b := openBrowser(g.t, g.url)
	b.signIn(role)
	return b
}

func (b browser) signIn(role string) {
	b.t.Helper()
	b.visit("/")
	b.fill("Email", emailOf(role))
	b.fill("Password", password)
	b.press("Sign in")
	b.in(navigation).sees("Needs a decision")
}

// A source is a page as the gateway sends it.
type source struct {
	Address string   `json:"-"`
	HTML    string   `json:"html"`
	Links   []string `json:"links"`
}

// crawl follows links from the home page, and returns one page of each kind.
func (b browser) crawl(kindOf func(address string) string) map[string]source {
	b.t.Helper()
	pages, seen := map[string]source{}, map[string]bool{kindOf("/"): true}
	for queue := ask[source](b, "source", "/").Links; len(queue) > 0; queue = queue[1:] {
		kind := kindOf(queue[0])
		if seen[kind] {
			continue
		}
		seen[kind] = true
		if page := ask[source](b, "source", queue[0]); page.HTML != "" {
			page.Address = queue[0]
			pages[kind], queue = page, append(queue, page.Links...)
		}
	}
	return pages
}

// screenOf names the screen at an address, whichever server, agent or record it shows.
func screenOf(address string) string {
	path, _, _ := strings.Cut(address, "?")
	segments := strings.Split(path, "/")[1:]
	for i, segment := range segments {
		named := i == 1 && segments[0] != "settings" && segment != "review"
		if named || strings.ContainsAny(segment, "_0123456789") {
			segments[i] = "one"
		}
	}
	return strings.Join(segments, "-")
}
