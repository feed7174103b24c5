package admin

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// Servers lists the servers, without their tools.
func (s *Service) Servers(ctx context.Context, in Paging) (Page[Server], error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Page[Server]{}, err
	}
	last, err := s.lastCalls(ctx)
	if err != nil {
		return Page[Server]{}, err
	}
	snapshot := s.Catalog.Snapshot()
	return pageOf(snapshot.Connected, in, func(server *catalog.Server) (Server, error) {
		return s.viewServer(snapshot, server, last[server.Name], nil), nil
	})
}

func (s *Service) lastCalls(ctx context.Context) (map[string]store.LastCalls, error) {
	return store.Get(ctx, s.DB, func(tx *store.Tx) (map[string]store.LastCalls, error) { return tx.LastCalls("") })
}

// Server returns one server with its tools.
func (s *Service) Server(ctx context.Context, in Named) (Server, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Server{}, err
	}
	snapshot := s.Catalog.Snapshot()
	server, err := find("server", snapshot.Connected, in.Name)
	if err != nil {
		return Server{}, err
	}
	return store.Get(ctx, s.DB, func(tx *store.Tx) (Server, error) {
		last, err := tx.LastCalls(in.Name)
		if err != nil {
			return Server{}, err
		}
		weeks, err := tx.Weeks(in.Name, time.Now())
		return s.viewServer(snapshot, server, last[in.Name], weeks), err
	})
}

// CreateServer adds a server whose name is free.
func (s *Service) CreateServer(ctx context.Context, in Post[Server]) (Server, error) {
	return s.saveServer(ctx, in.Body.Name, in.Body.Server, true)
}

// PutServer creates or replaces a server.
func (s *Service) PutServer(ctx context.Context, in Put[Server]) (Server, error) {
	return s.saveServer(ctx, in.Name, in.Body.Server, false)
}

func (s *Service) saveServer(ctx context.Context, name string, spec config.Server, mustBeNew bool) (Server, error) {
	given := config.Document{Version: config.Version, Servers: map[string]config.Server{name: spec}}
	imports, err := s.importSpecs(ctx, &given)
	if err != nil {
		return Server{}, err
	}
	applied, err := s.put(ctx, func(stored store.Config, document *config.Document) error {
		// A view that is saved back has only the list of tools, and must not erase their specs.
		if spec.Described() && spec.Tools == nil && !spec.Imports() && stored.Servers[name].Spec.Kind == spec.Kind {
			spec.Tools = stored.Servers[name].Spec.Tools
			given.Servers[name] = spec
		}
		document.Servers = given.Servers
		return absent(mustBeNew, "server", stored.Servers, name)
	}, imports...)
	if err != nil {
		return Server{}, err
	}
	view, err := s.viewSaved(ctx, name, applied)
	if len(imports) > 0 {
		view.Import = &imports[0]
	}
	return view, err
}

// viewSaved returns a server with what its saving had to tell: a new token, and warnings.
func (s *Service) viewSaved(ctx context.Context, name string, applied Applied) (Server, error) {
	view, err := s.Server(ctx, Named{name})
	for _, saved := range applied.Servers {
		view.Token = saved.Token
	}
	view.Warnings = slices.Compact(slices.Sorted(slices.Values(append(view.Warnings, applied.Warnings...))))
	return view, err
}

// DisconnectServer removes a server for good, and returns it as it was.
func (s *Service) DisconnectServer(ctx context.Context, in Named) (Server, error) {
	last, err := s.Server(ctx, in)
	if err != nil {
		return Server{}, err
	}
	return last, s.change(ctx, func(tx *store.Tx, _ store.Config) error {
		return errors.Join(tx.DeleteServers(in.Name), tx.Audit(actorOf(ctx), "server."+Deleted, in.Name, ""))
	})
}

// A Check is what a server answered just now.
type Check struct {
	OK        bool    `json:"ok"`
	LatencyMS float64 `json:"latency_ms"`
	Reason    string  `json:"reason,omitzero"`
	Tools     int     `json:"tools" doc:"How many tools it offers."`
}

// CheckServer probes a server and rereads its catalog. A sync key may do this alone.
func (s *Service) CheckServer(ctx context.Context, in Named) (Check, error) {
	if err := permitCheck(ctx, in.Name); err != nil {
		return Check{}, err
	}
	server, err := find("server", s.Catalog.Snapshot().Connected, in.Name)
	if err != nil {
		return Check{}, err
	}
	if server.Disabled {
		return Check{Reason: reasonDisabled}, nil
	}
	latency, failure := server.Connection.Check(ctx)
	check := Check{OK: failure == nil, LatencyMS: milliseconds(latency)}
	if failure != nil {
		check.Reason = failure.Error()
	}
	if server = s.Catalog.Snapshot().Connected[in.Name]; server != nil {
		check.Tools = countTools(server, server.Offers)
	}
	return check, nil
}

// DisableServer hides a server's tools, and leaves the server alone until it is enabled.
func (s *Service) DisableServer(ctx context.Context, in Named) (Server, error) {
	return s.setDisabled(ctx, in, true)
}

// EnableServer offers a server's tools again.
func (s *Service) EnableServer(ctx context.Context, in Named) (Server, error) {
	return s.setDisabled(ctx, in, false)
}

func (s *Service) setDisabled(ctx context.Context, in Named, disabled bool) (Server, error) {
	err := s.change(ctx, func(tx *store.Tx, stored store.Config) error {
		if server, err := find("server", stored.Servers, in.Name); err != nil || server.Disabled == disabled {
			return err
		}
		action := map[bool]string{true: "server.disabled", false: "server.enabled"}[disabled]
		return errors.Join(tx.SetDisabled(in.Name, disabled), tx.Audit(actorOf(ctx), action, in.Name, ""))
	})
	if err == nil {
		_, err = s.CheckServer(ctx, in)
	}
	if err != nil {
		return Server{}, err
	}
	return s.Server(ctx, in)
}

// InputSchema returns a tool's input schema as an agent is shown it, without
// its presets. With no agent it is whole.
func (s *Service) InputSchema(ctx context.Context, ref tool.Ref, agent string) (jsontext.Value, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return nil, err
	}
	snapshot := s.Catalog.Snapshot()
	t := snapshot.Tool(ref)
	switch {
	case t == nil:
		return nil, fault.New(fault.NotFound, "The server %s", snapshot.NoSuchTool(ref))
	case agent == "":
		return t.InputSchema, nil
	}
	viewer, err := find("agent", snapshot.Permanent, agent)
	if err != nil {
		return nil, err
	}
	return viewer.Sees(t).Get("inputSchema"), nil
}
