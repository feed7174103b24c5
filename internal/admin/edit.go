package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// An edit writes one document in one transaction. Every object is saved this
// way, whether it came in a file, through the API or from a command.
type edit struct {
	service *Service
	tx      *store.Tx
	stored  store.Config
	actor   string
	// whole is set for a document of the admin's own, in which nothing is taken on trust.
	whole bool

	imports []Import
	// These have the keys that the prune has left.
	keyByHash   map[string]store.Key
	keysByOwner map[string][]store.Key
	changes     []Change
	warnings    []string
	tokens      map[string]string // generated, by server
	problems    []fault.Detail
}

func (s *Service) newEdit(ctx context.Context, whole bool, imports []Import) *edit {
	return &edit{service: s, actor: actorOf(ctx), whole: whole, imports: imports, tokens: map[string]string{}}
}

// commit is [Service.change] for what write does with the edit.
func (e *edit) commit(ctx context.Context, write func() error) error {
	return e.service.change(ctx, func(tx *store.Tx, stored store.Config) error {
		e.tx, e.stored = tx, stored
		return write()
	})
}

func (e *edit) apply(document config.Document, prune bool) error {
	e.problems = document.Check()
	e.checkReferences(document, prune)
	e.checkShelves(document, prune)
	e.checkTools(document)
	e.checkGrants(document)
	e.checkMailCredential(document, prune)
	e.checkProxyCredential(document, prune)
	if err := fault.Refuse(e.problems); err != nil {
		return err
	}
	if prune && document.Settings == nil {
		document.Settings = &config.Settings{}
	}
	// In this order nothing ever refers to what is missing, and a pruned
	// object's key is free for its successor.
	steps := []func() error{
		func() error { return e.putSettings(document.Settings) },
		func() error { return pruneFrom(e, prune, "agent", e.stored.Agents, document.Agents, e.pruneAgent) },
		func() error { return e.pruneServers(prune, document.Servers) },
		func() error {
			return pruneFrom(e, prune, "model", e.stored.Models, document.Models, func(name string) error { return removeModel(e.tx, e.stored, name) })
		},
		e.readKeys,
		func() error { return inOrder(document.Credentials, e.putCredential) },
		func() error { return inOrder(document.Servers, e.putServer) },
		func() error { return e.service.Catalog.PutDescribed(e.tx, slices.Sorted(maps.Keys(document.Servers))) },
		func() error { return inOrder(document.Models, e.putModel) },
		func() error { return inOrder(document.Agents, e.putAgent) },
		func() error { return e.applyKnowledge(document.Agents, prune) },
		func() error { return e.putNotify(document.Notify, prune) },
		func() error { return e.refuseSharedBots(document) },
		func() error {
			return pruneFrom(e, prune, "credential", e.stored.Credentials, document.Credentials, e.tx.DeleteCredential)
		},
	}
	if len(document.Servers) > 0 || document.Settings != nil { // it reads every tool, while calls wait to be logged
		steps = append(steps, func() error { return catalog.NameFunctions(e.tx) })
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return fault.Refuse(e.problems)
}

func (e *edit) pruneServers(prune bool, kept map[string]config.Server) error {
	var gone []string
	err := pruneFrom(e, prune, "server", e.stored.Servers, kept, func(name string) error { gone = append(gone, name); return nil })
	if err != nil || gone == nil {
		return err
	}
	return e.tx.DeleteServers(gone...)
}

func (e *edit) putSettings(settings *config.Settings) error {
	if settings == nil {
		return nil
	}
	return errors.Join(e.tx.PutSettings(*settings), e.note("settings", "", true, e.stored.Settings, *settings, false))
}

func (e *edit) putCredential(name string, spec config.Credential) error {
	stored, existed := e.stored.Credentials[name]
	next := store.Credential{Name: name, Spec: spec.WithSecret(nil), Sealed: stored.Sealed}
	rekeyed := false
	if given := secretToStore(stored.Spec, spec); given != nil {
		if old, err := e.service.Box.Open(stored.Sealed, name); err != nil || string(old) != *given {
			next.Sealed, rekeyed = e.service.Box.Seal([]byte(*given), name), true
		}
	}
	return errors.Join(e.tx.PutCredential(next), e.note("credential", name, existed, stored.Spec, next.Spec, rekeyed))
}

func (e *edit) putServer(name string, spec config.Server) error {
	stored, existed := e.stored.Servers[name]
	token := spec.Token
	spec.Token = ""
	if spec.Kind == config.KindMCP && existed && stored.Spec.Kind == "" {
		spec.Kind = "" // a view spells the default out, and saving it back changes nothing
	}
	if err := e.tx.PutServer(name, spec); err != nil {
		return err
	}
	hasToken := slices.ContainsFunc(e.keysByOwner[name], func(k store.Key) bool { return k.Kind == store.ConnectorKey && k.Live() })
	if spec.Tunnelled() && token == "" && !hasToken {
		token = newToken(store.ConnectorKey)
		e.tokens[name] = token
	}
	rekeyed, err := e.declareKey(store.ConnectorKey, name, token, "servers", name, "token")
	if err == nil && !spec.Review {
		err = e.tx.AcceptTools(tool.Ref{Server: name, Name: tool.Every})
	}
	before, after := inBrief(stored.Spec, spec)
	return errors.Join(err, e.note("server", name, existed, before, after, rekeyed))
}

func (e *edit) putModel(name string, spec config.Model) error {
	stored, existed := e.stored.Models[name]
	return errors.Join(e.tx.PutModel(name, spec), e.note("model", name, existed, stored.Spec, spec, false))
}

func (e *edit) putAgent(name string, spec config.Agent) error {
	stored, existed := e.stored.Agents[name]
	spec.Knowledge = nil // stored apart, by applyKnowledge
	given := spec
	spec.Key, spec.Telegram = "", spec.Telegram.WithoutToken()
	if err := e.tx.PutAgent(name, spec); err != nil {
		return err
	}
	rekeyed, err := e.declareKey(store.AgentKey, name, given.Key, "agents", name, "key")
	newBot, botErr := e.putBot(name, given)
	return errors.Join(err, botErr, e.note("agent", name, existed, stored, spec, rekeyed || newBot))
}

func (e *edit) warn(message string, path ...string) {
	e.warnings = append(e.warnings, fault.Detail{Path: path, Message: message}.String())
}

func (e *edit) refuse(message string, path ...string) {
	e.problems = append(e.problems, fault.Detail{Path: path, Message: message})
}

func inOrder[T any](objects map[string]T, do func(string, T) error) error {
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		if err := do(name, objects[name]); err != nil {
			return fmt.Errorf("save %s: %w", name, err)
		}
	}
	return nil
}

func pruneFrom[Stored, Spec any](e *edit, prune bool, kind string, stored map[string]Stored, kept map[string]Spec, remove func(string) error) error {
	if !prune {
		return nil
	}
	return inOrder(stored, func(name string, _ Stored) error {
		if _, keep := kept[name]; keep {
			return nil
		}
		e.changes = append(e.changes, Change{Kind: kind, Name: name, Action: Deleted})
		return errors.Join(remove(name), e.tx.Audit(e.actor, kind+"."+Deleted, name, ""))
	})
}
