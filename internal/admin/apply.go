package admin

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/store"
)

// checkTogether bounds the servers that one apply contacts at a time.
const checkTogether = 32

// ApplyRequest brings a document.
type ApplyRequest struct {
	DryRun bool `query:"dry_run" doc:"Say what would change, and change nothing."`
	Prune  bool `query:"prune" doc:"Remove every object that the document lacks."`
	Body   config.Document
}

// Applied is what a document changed.
type Applied struct {
	Changes []Change `json:"changes"`
	// Servers are those of the document, just checked, without their tools.
	Servers []Server `json:"servers"`
	// Models are those of the document, after a short wait for their probes.
	Models   []Model  `json:"models,omitempty"`
	Imports  []Import `json:"imports,omitempty"`
	Warnings []string `json:"warnings"`
}

// A Change is what became of one object.
type Change struct {
	Kind   string `json:"kind" enum:"settings,credential,server,model,agent,document,notify"`
	Name   string `json:"name"`
	Action string `json:"action" enum:"created,updated,unchanged,deleted"`
	Diff   string `json:"diff,omitzero" doc:"What an update changes. It never holds a secret."`
}

// The actions of a [Change].
const (
	Created   = "created"
	Updated   = "updated"
	Unchanged = "unchanged"
	Deleted   = "deleted"
)

// errRollBack ends a transaction that went well but is not to be kept.
var errRollBack = errors.New("rolled back")

// Apply replaces each object of the document whole, or else changes nothing.
// A server or a model that cannot be reached does not fail it.
func (s *Service) Apply(ctx context.Context, in ApplyRequest) (Applied, error) {
	imports, err := s.importSpecs(ctx, &in.Body)
	if err != nil {
		return Applied{}, err
	}
	e := s.newEdit(ctx, true, imports)
	err = e.commit(ctx, func() error {
		if err := e.apply(in.Body, in.Prune); err != nil || !in.DryRun {
			return err
		}
		return errRollBack
	})
	switch {
	case errors.Is(err, errRollBack):
		return e.applied(s.Catalog.Snapshot(), in.Body, in.Prune), nil
	case err != nil:
		return Applied{}, err
	}
	return s.report(ctx, e, in.Body)
}

// ApplyIfChanged is [Service.Apply] for the file that the gateway starts with.
// It skips the document that it applied last, so that a restart undoes nothing.
func (s *Service) ApplyIfChanged(ctx context.Context, document config.Document) (Applied, error) {
	const property = "applied_config"
	encoded, err := json.Marshal(document, json.Deterministic(true))
	if err != nil {
		return Applied{}, err
	}
	digest := sha256.Sum256(encoded) // sealed when stored, as passwords went into it

	sealed, err := store.Get(ctx, s.DB, func(tx *store.Tx) (sealed []byte, err error) {
		err = tx.Property(property, &sealed)
		return sealed, err
	})
	if err != nil {
		return Applied{}, err
	}
	if last, err := s.Box.Open(sealed, property); err == nil && slices.Equal(last, digest[:]) {
		return Applied{}, nil // so a restart fetches no spec either
	}
	imports, err := s.importSpecs(context.WithoutCancel(ctx), &document) // ctx bounds only the wait for servers
	if err != nil {
		return Applied{}, err
	}
	e := s.newEdit(ctx, true, imports)
	err = e.commit(ctx, func() error {
		if err := e.apply(document, false); err != nil {
			return err
		}
		return e.tx.PutProperty(property, s.Box.Seal(digest[:], property))
	})
	if err != nil {
		return Applied{}, err
	}
	return s.report(ctx, e, document)
}

// put applies the document that build makes from what is stored, and from any imports.
func (s *Service) put(ctx context.Context, build func(store.Config, *config.Document) error, imports ...Import) (Applied, error) {
	e, document := s.newEdit(ctx, false, imports), config.Document{Version: config.Version}
	err := e.commit(ctx, func() error {
		if err := build(e.stored, &document); err != nil {
			return err
		}
		return e.apply(document, false)
	})
	if err != nil {
		return Applied{}, err
	}
	return s.report(ctx, e, document)
}

// report checks the document's servers and models, for as long as ctx lasts,
// and tells what the edit did.
func (s *Service) report(ctx context.Context, e *edit, document config.Document) (Applied, error) {
	names, models := slices.Sorted(maps.Keys(document.Servers)), slices.Sorted(maps.Keys(document.Models))
	var checks errgroup.Group
	checks.SetLimit(checkTogether)
	checks.Go(func() error { s.settleModels(ctx, models); return nil })
	for _, name := range names {
		checks.Go(func() error {
			_, err := s.CheckServer(ctx, Named{name})
			return err
		})
	}
	_ = checks.Wait() // a check fails only if its server was removed meanwhile

	last, err := s.lastCalls(context.WithoutCancel(ctx))
	if err != nil {
		return Applied{}, err
	}
	snapshot := s.Catalog.Snapshot()
	applied := e.applied(snapshot, document, false)
	for _, name := range models {
		if model := snapshot.Models[name]; model != nil {
			applied.Models = append(applied.Models, viewModel(snapshot, model))
		}
	}
	for _, name := range names {
		if server := snapshot.Servers[name]; server != nil {
			view := s.viewServer(snapshot, server, last[name], nil)
			view.Token = e.tokens[name]
			view.Warnings = slices.DeleteFunc(view.Warnings, func(warning string) bool { return slices.Contains(applied.Warnings, warning) })
			applied.Servers = append(applied.Servers, view)
		}
	}
	return applied, nil
}

func (e *edit) applied(snapshot *catalog.Snapshot, document config.Document, prune bool) Applied {
	return Applied{Changes: e.changes, Imports: e.imports, Warnings: slices.Concat(e.warnings, snapshot.MisfitsOf(document, prune), snapshot.StrandedBy(document, prune))}
}
