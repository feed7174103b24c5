package stdio

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// An Identity is a child's account of itself.
type Identity struct {
	// Modern is set for a child that refuses initialize and speaks 2026-07-28.
	Modern       bool
	Info         jsontext.Value
	Instructions jsontext.Value // nil if it gave none
	Capabilities rawjson.Object
}

// errRefused stands in for the child's own words, which stay in our log.
var errRefused = errors.New("it refused both initialize and server/discover")

// greet finds the child's era. It tries initialize first: a modern server
// refuses that with an error, whereas legacy ones are known to exit, or to stay
// silent, when their first request is any other.
func (c *Child) greet(ctx context.Context) error {
	legacy, err := c.ask(ctx, mcpwire.MethodInitialize, rawjson.Object{}.
		With("protocolVersion", rawjson.Quote(string(mcpwire.NewestLegacy))).
		With("capabilities", rawjson.Members(c.options.Declare.Capabilities()).JSON()).
		With("clientInfo", mcpwire.Implementation()))
	if err != nil {
		return err
	}
	if legacy.Error == nil {
		result := rawjson.Members(legacy.Result)
		c.Identity = identityOf(result, result.Get("serverInfo"))
		c.write(mcpwire.Message{Method: mcpwire.MethodInitialized}) // not as an aside, which a request could overtake
		return nil
	}

	modern, err := c.ask(ctx, mcpwire.MethodDiscover, AsModern(nil))
	if err != nil {
		return err
	}
	if modern.Error != nil {
		c.options.Log.Error("the server refused to begin", "initialize", legacy.Error, "discover", modern.Error)
		return errRefused
	}
	result := rawjson.Members(modern.Result)
	isOurs := func(v jsontext.Value) bool { return rawjson.Unquote(v) == string(mcpwire.Newest) }
	if !rawjson.Any(result.Get("supportedVersions"), isOurs) {
		return fmt.Errorf("it speaks no revision of MCP up to %s; update Toolgate", mcpwire.Newest)
	}
	c.Identity = identityOf(result, result.Object("_meta").Get(mcpwire.MetaServerInfo))
	c.Identity.Modern = true
	c.subscribe()
	return nil
}

func (c *Child) ask(ctx context.Context, method string, params rawjson.Object) (mcpwire.Message, error) {
	if call, unsent := c.Send(ctx, mcpwire.Message{Method: method, Params: params}); unsent == nil {
		if reply, err := call.Wait(ctx, nil); err == nil && !c.hasEnded() {
			return reply, nil
		}
	}
	if c.hasEnded() {
		return mcpwire.Message{}, errors.New("its process " + c.ending)
	}
	return mcpwire.Message{}, context.Cause(ctx)
}

func identityOf(result rawjson.Object, info jsontext.Value) Identity {
	identity := Identity{Info: info, Capabilities: result.Object("capabilities")}
	if info.Kind() != '{' {
		identity.Info = mcpwire.Implementation()
	}
	if result.Text("instructions") != "" {
		identity.Instructions = result.Get("instructions")
	}
	return identity
}

// subscribe asks a modern child for the notices that a legacy one sends unasked.
func (c *Child) subscribe() {
	wanted := rawjson.Object{}
	for _, list := range c.Identity.Lists() {
		wanted = wanted.With(list.Filter(), jsontext.Value("true"))
	}
	c.write(mcpwire.Message{
		ID: rawjson.Quote("notices"), Method: mcpwire.MethodListen,
		Params: AsModern(rawjson.Object{}.With("notifications", wanted.JSON())),
	})
}

// AsModern adds to params what a modern child requires of every request.
func AsModern(params rawjson.Object) rawjson.Object {
	meta := params.Object("_meta").
		With(mcpwire.MetaRevision, rawjson.Quote(string(mcpwire.Newest))).
		With(mcpwire.MetaCapabilities, emptyObject()).
		With(mcpwire.MetaClientInfo, mcpwire.Implementation())
	return params.With("_meta", meta.JSON())
}
