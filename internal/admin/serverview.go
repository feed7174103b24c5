package admin

import (
	"cmp"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/lint"
	"toolgate/internal/oauth"
	"toolgate/internal/store"
	"toolgate/internal/tunnel"
)

// The statuses of a server.
const (
	Online   = "online"
	Offline  = "offline"
	Disabled = "disabled"
)

const reasonDisabled = "it is disabled; enable it first"

// A Server is a server's spec, and all that the gateway knows of it.
type Server struct {
	Name string `json:"name" required:"false"`
	config.Server

	Address       string         `json:"address" readOnly:"true"`
	Status        string         `json:"status" readOnly:"true" enum:"online,offline,disabled"`
	Reason        string         `json:"reason" readOnly:"true" doc:"Why it is offline."`
	SignIn        oauth.Standing `json:"sign_in,omitzero" readOnly:"true" enum:"signed_in,needed,again,more_scopes" doc:"How it stands, if its oauth credential works by sign-in."`
	LostAt        *time.Time     `json:"lost_at" readOnly:"true" doc:"When contact was lost."`
	LastCallAt    *time.Time     `json:"last_call_at" readOnly:"true"`
	LastSuccessAt *time.Time     `json:"last_success_at" readOnly:"true"`
	UsedBy        []string       `json:"used_by" readOnly:"true" doc:"The agents that are granted any of its tools."`
	LostTools     map[string]int `json:"lost_tools" readOnly:"true" doc:"How many tools each agent lacks while it is not online."`
	Connectors    []Connector    `json:"connectors,omitempty" readOnly:"true"`
	SharedProcess bool           `json:"shared_process" readOnly:"true" doc:"One process, and so its memory, serves every conversation."`
	Warnings      []string       `json:"warnings,omitempty" readOnly:"true"`
	Import        *Import        `json:"import,omitzero" readOnly:"true" doc:"What became of the spec that it was just saved with."`
	ToolCount     int            `json:"tool_count" readOnly:"true"`
	WithheldCount int            `json:"withheld_count" readOnly:"true" doc:"How many tools are unfit to offer, or wait for review."`
	Tools         []Tool         `json:"tools,omitzero" readOnly:"true" doc:"The tools that it offers. To describe those of an API or a robot, send an object here, as in a document; left out, they are kept."`
	Withheld      []Tool         `json:"withheld,omitzero" readOnly:"true" doc:"The rest of its catalog, each with the reason."`

	// HintsOn returns what [Service.Lint] says of one of its tools.
	HintsOn func(tool string) []lint.Hint `json:"-"`
}

// A Connector is one that is connected now.
type Connector struct {
	tunnel.ConnectorInfo
	KeyID       string     `json:"key_id" doc:"The token that it came with."`
	TokenEndsAt *time.Time `json:"token_ends_at,omitzero" doc:"When it will be cut off, if that token was rotated."`
}

func (s *Service) viewConnectors(snapshot *catalog.Snapshot, server string) (connectors []Connector) {
	for _, info := range s.Hub.Connectors(server) {
		if key, err := snapshot.Key(info.TokenHash); err == nil {
			connectors = append(connectors, Connector{info, key.ID, optional(key.EndsAt)})
		}
	}
	return connectors
}

// serverFields has none of the methods of [Server].
type serverFields Server

// MarshalJSONTo spells the default kind out, which for a server with a spec to import is api.
func (view Server) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if view.Imports() {
		view.Kind = cmp.Or(view.Kind, config.KindAPI)
	}
	view.Kind = cmp.Or(view.Kind, config.KindMCP)
	return json.MarshalEncode(encoder, serverFields(view))
}

// UnmarshalJSONFrom tells the two meanings of "tools" apart: an object is the spec's, and a list the view's.
func (view *Server) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var body struct {
		serverFields
		Tools jsontext.Value `json:"tools"`
	}
	err := json.UnmarshalDecode(decoder, &body)
	if *view = Server(body.serverFields); err != nil || body.Tools == nil {
		return err
	}
	into := any(&view.Tools)
	if body.Tools.Kind() == '{' {
		into = &view.Server.Tools
	}
	err = json.Unmarshal(body.Tools, into, decoder.Options())
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		wrong.JSONPointer = decoder.StackPointer() + "/tools" + wrong.JSONPointer
	}
	return err
}

// A Tool is one tool of a server.
type Tool struct {
	Name        string         `json:"name"`
	Function    string         `json:"function"`
	Title       string         `json:"title"`
	Description string         `json:"description"`
	InputSchema jsontext.Value `json:"input_schema,omitzero"`
	ReadOnly    bool           `json:"read_only"`
	Calls7d     int            `json:"calls_7d" doc:"Its logged calls of today and the six days before, in UTC."`
	CallsByDay  store.Week     `json:"calls_by_day" doc:"The same calls for each day, with today last."`
	Mended      string         `json:"mended,omitzero" doc:"What was repaired in its definition."`
	Reason      string         `json:"reason,omitzero" doc:"Why it is withheld."`
}

// viewServer leaves the tools out if weeks is nil.
func (s *Service) viewServer(snapshot *catalog.Snapshot, server *catalog.Server, last store.LastCalls, weeks map[string]store.Week) Server {
	withTools := weeks != nil
	view := Server{
		Name: server.Name, Server: server.Spec, Address: server.Spec.URL, Status: statusOf(server),
		LastCallAt: optional(last.Any), LastSuccessAt: optional(last.Success),
		ToolCount:     countTools(server, server.Offers),
		WithheldCount: countTools(server, func(t *catalog.Tool) bool { return t.Withheld != "" || server.AwaitsReview(t) }),
	}
	switch health := server.Connection.Health(); view.Status {
	case Offline:
		view.Reason, view.LostAt = health.Reason, optional(health.LostAt)
	case Online:
		if health.Refusal != "" {
			view.Warnings = append(view.Warnings, server.Name+" refuses calls: "+health.Refusal)
		}
		if trouble := server.Connection.ShelfTrouble(); trouble != "" {
			view.Warnings = append(view.Warnings, server.Name+": its prompts or resources could not be reread: "+trouble)
		}
		if health.Warning != "" {
			view.Warnings = append(view.Warnings, server.Name+": "+health.Warning)
		}
	}
	if server.Spec.Tunnelled() {
		view.Address, view.Connectors = "tunnel://"+server.Name, s.viewConnectors(snapshot, server.Name)
		peer, _, _ := s.Hub.Best(server.Name)
		view.SharedProcess = peer.Shared
	}
	view.addSignIn(server)
	view.addAgents(snapshot, server)
	if !withTools { // in a list, an agent's misfits are the agent's to show
		view.Warnings = append(view.Warnings, snapshot.ServerMisfits(server.Name)...)
		return view
	}
	view.addTools(server, weeks)
	view.HintsOn = s.hintsOn(snapshot, server.Name)
	view.Warnings = append(view.Warnings, snapshot.Misfits(func(_, name string) bool { return name == server.Name })...)
	return view
}

func (view *Server) addAgents(snapshot *catalog.Snapshot, server *catalog.Server) {
	view.LostTools = map[string]int{}
	for _, agent := range snapshot.UsersOf(server) {
		view.UsedBy = append(view.UsedBy, agent.Name)
		if view.Status == Online {
			continue
		}
		if lost := countTools(server, func(t *catalog.Tool) bool { return server.Offers(t) && agent.Grants.Offers(t.Ref) }); lost > 0 {
			view.LostTools[agent.Name] = lost
		}
	}
}

func (view *Server) addTools(server *catalog.Server, weeks map[string]store.Week) {
	view.Tools, view.Withheld = []Tool{}, []Tool{}
	for _, t := range server.Tools.All {
		one := Tool{
			Name: t.Ref.Name, Function: t.Function, Title: t.Title, Description: t.Description,
			InputSchema: t.InputSchema, ReadOnly: t.ReadOnly, Mended: t.Mended,
			Calls7d: weeks[t.Ref.Name].Total(), CallsByDay: weeks[t.Ref.Name],
		}
		if server.Offers(t) {
			view.Tools = append(view.Tools, one)
		} else {
			one.Reason = cmp.Or(t.Withheld, "it is not in the server's `only` list")
			if server.AwaitsReview(t) {
				one.Reason = "it is new or has changed, and waits for review"
			}
			view.Withheld = append(view.Withheld, one)
		}
	}
}

func statusOf(server *catalog.Server) string {
	switch {
	case server.Disabled:
		return Disabled
	case server.Connection.Health().Online:
		return Online
	}
	return Offline
}

func countTools(server *catalog.Server, counts func(*catalog.Tool) bool) (n int) {
	for _, t := range server.Tools.All {
		if counts(t) {
			n++
		}
	}
	return n
}
