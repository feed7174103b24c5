// Package config defines what an admin writes: toolgate.yaml, and the same
// objects in the management API.
package config

import "time"

// Version is the format of toolgate.yaml.
const Version = 1

// A Document is a whole toolgate.yaml.
type Document struct {
	Version     int                   `json:"version"`
	Settings    *Settings             `json:"settings,omitzero"`
	Credentials map[string]Credential `json:"credentials,omitempty"`
	Servers     map[string]Server     `json:"servers,omitempty"`
	Models      map[string]Model      `json:"models,omitempty"`
	Agents      map[string]Agent      `json:"agents,omitempty"`
	Notify      *Notify               `json:"notify,omitzero"`
}

// The types of credential.
const (
	CredentialBearer = "bearer"
	CredentialBasic  = "basic"
	CredentialHeader = "header"
	CredentialQuery  = "query"
	CredentialOAuth  = "oauth"
)

// A Credential is how the gateway signs in to a server. Its secret is never
// read back, and one that is left out keeps its stored value.
type Credential struct {
	Type     string  `json:"type" enum:"bearer,basic,header,query,oauth"`
	Token    *string `json:"token,omitzero" writeOnly:"true" doc:"The secret of a bearer credential."`
	Username string  `json:"username,omitzero" doc:"The user of a basic credential."`
	Password *string `json:"password,omitzero" writeOnly:"true" doc:"The secret of a basic credential; it may be empty."`
	Name     string  `json:"name,omitzero" doc:"The header or query parameter that carries the value."`
	Value    *string `json:"value,omitzero" writeOnly:"true" doc:"The secret of a header or query credential."`

	ClientID     string   `json:"client_id,omitzero" doc:"The client of an oauth credential. Left out, the gateway registers itself at sign-in."`
	ClientSecret *string  `json:"client_secret,omitzero" writeOnly:"true" doc:"The secret of that client; empty if it has none."`
	TokenURL     string   `json:"token_url,omitzero" doc:"Where the client gets tokens by itself. Left out, an admin signs in, in the console."`
	Scopes       []string `json:"scopes,omitempty" doc:"What to ask for. Left out, a sign-in asks for what the server names."`
	Issuer       string   `json:"issuer,omitzero" doc:"The authorization server to sign in at, for a server that names none or is behind a connector."`
	Resource     string   `json:"resource,omitzero" doc:"What tokens are asked for. By default that is an MCP server's url."`
}

// Secret returns the secret of the credential's type, or nil if it is left out.
func (c Credential) Secret() *string { return *c.secretField() }

// WithSecret returns the credential with its secret replaced, or left out.
func (c Credential) WithSecret(secret *string) Credential {
	*c.secretField() = secret
	return c
}

func (c *Credential) secretField() **string {
	switch c.Type {
	case CredentialBearer:
		return &c.Token
	case CredentialBasic:
		return &c.Password
	case CredentialOAuth:
		return &c.ClientSecret
	default:
		return &c.Value
	}
}

// The choices of a server.
const (
	KindMCP   = "mcp"
	KindAPI   = "api"
	Kind1C    = "1c"
	KindRobot = "robot"

	TransportHTTP   = "http"
	TransportTunnel = "tunnel"

	LogFull     = "full"
	LogMetadata = "metadata"
)

// A Server is somewhere tools come from.
type Server struct {
	Title         string             `json:"title,omitzero"`
	Description   string             `json:"description,omitzero"`
	Kind          string             `json:"kind,omitzero" enum:"mcp,api,1c,robot"`
	Transport     string             `json:"transport,omitzero" enum:"http,tunnel" doc:"How it is reached; http by default."`
	URL           string             `json:"url,omitzero" doc:"Its MCP endpoint, or the base of its routes; for the http transport."`
	Credential    string             `json:"credential,omitzero" doc:"The name of the credential to send."`
	Token         string             `json:"token,omitzero" writeOnly:"true" doc:"Its connector's token. Left out, the stored one is kept, or one is generated and returned this once."`
	Only          []string           `json:"only,omitzero" doc:"The tools to offer. Left out means all, and empty means none."`
	Prefix        *string            `json:"prefix,omitzero" doc:"Functions are PREFIX__TOOL; the server's name by default, and empty for none."`
	Timeout       Duration           `json:"timeout,omitzero" doc:"The deadline of one call."`
	Wording       map[string]Wording `json:"wording,omitempty" doc:"Better words for some of its tools, by their names."`
	Review        bool               `json:"review,omitzero" doc:"Withhold a new or changed tool until an admin accepts it."`
	Log           string             `json:"log,omitzero" enum:"full,metadata" doc:"With metadata, no arguments or results are kept."`
	CallsInFlight int                `json:"calls_in_flight,omitzero" doc:"How many calls it is sent at once."`
	Sampling      bool               `json:"sampling,omitzero" doc:"Let an MCP server ask the calling client's model for completions."`

	Headers map[string]string `json:"headers,omitempty" doc:"Sent with every request. A secret belongs in the credential."`
	Health  string            `json:"health,omitzero" doc:"A path of an API or a robot to probe with GET."`
	Tools   map[string]Tool   `json:"tools,omitempty" doc:"The tools of an API or a robot, by name."`

	// A spec is never stored: saving turns it into Tools.
	OpenAPI     string `json:"openapi,omitzero" doc:"The address of a spec, or its path below the server's, whose operations are added to tools on saving."`
	OpenAPIText string `json:"openapi_text,omitzero" doc:"The spec itself, in place of openapi."`
}

// Wording replaces a server's own words for a tool, for people and for models.
type Wording struct {
	Title       string `json:"title,omitzero"`
	Description string `json:"description,omitzero"`
}

// Tunnelled reports whether the server is reached through a connector.
func (s Server) Tunnelled() bool { return s.Transport == TransportTunnel }

// PrefixOr returns what the server's functions begin with, given its name.
func (s Server) PrefixOr(name string) string {
	if s.Prefix != nil {
		return *s.Prefix
	}
	return name
}

// Imports reports whether the server brings an OpenAPI spec.
func (s Server) Imports() bool { return s.OpenAPI != "" || s.OpenAPIText != "" }

// Described reports whether an admin describes the server's tools, since it lists none.
func (s Server) Described() bool { return s.Kind == KindAPI || s.Kind == KindRobot }

// RunsJobs reports whether the server may answer a call with a job to follow.
func (s Server) RunsJobs() bool { return s.Kind == KindRobot || s.Kind == Kind1C }

// How long a caller is held for an outcome that is not ready.
const (
	DefaultHold = Duration(15 * time.Second)
	MaxHold     = Duration(10 * time.Minute)
)

// An Agent is who calls.
type Agent struct {
	Title       string           `json:"title,omitzero"`
	Description string           `json:"description,omitzero"`
	Key         string           `json:"key,omitzero" writeOnly:"true" doc:"A key of your choosing. Left out, the stored keys are kept."`
	Model       string           `json:"model,omitzero" doc:"The name of the model that Toolgate runs it on. Left out, it brings its own."`
	Prompt      string           `json:"prompt,omitzero" doc:"What its model is told first."`
	Voice       Voice            `json:"voice,omitzero" doc:"The speech models of its web calls."`
	Knowledge   Knowledge        `json:"knowledge,omitzero" doc:"Texts to store as its documents, by name. Its other documents stay, and reading an agent returns none."`
	Hold        *Duration        `json:"hold,omitzero" doc:"How long a caller waits for an approval before it is told pending; 15s by default."`
	Grants      map[string]Grant `json:"grants,omitempty" doc:"Rights by SERVER/TOOL or SERVER/*. No grant means deny, and an exact name beats *."`
	Prompts     []string         `json:"prompts,omitempty" doc:"The MCP servers whose prompts it may use."`
	Resources   []string         `json:"resources,omitempty" doc:"The MCP servers whose resources it may read."`
	Flow        *Flow            `json:"flow,omitzero"`
	Telegram    *TelegramBot     `json:"telegram,omitzero" doc:"The bot by which customers talk to it. It needs a model."`

	Transfers map[string]Transfer `json:"transfers,omitempty" doc:"Where platform/transfer_call may send a call, by the names that the model chooses among."`
	Asks      map[string]Ask      `json:"asks,omitempty" doc:"The hosted agents that platform/ask_agent may ask, by name."`
}

// HoldTime returns how long the agent's callers are held.
func (a Agent) HoldTime() time.Duration {
	if a.Hold == nil {
		return DefaultHold.Std()
	}
	return a.Hold.Std()
}
