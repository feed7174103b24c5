package admin

import (
	"context"
	"errors"

	"toolgate/internal/config"
	"toolgate/internal/notify"
	"toolgate/internal/store"
)

// Export returns the configuration as a document that has no secret.
func (s *Service) Export(ctx context.Context, _ struct{}) (config.Document, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return config.Document{}, err
	}
	stored, err := store.Get(ctx, s.DB, exportable)
	document := config.Document{
		Version:     config.Version,
		Credentials: map[string]config.Credential{},
		Servers:     map[string]config.Server{},
		Models:      map[string]config.Model{},
		Agents:      stored.Agents,
	}
	if !same(stored.Settings, config.Settings{}) {
		document.Settings = &stored.Settings
	}
	for name, credential := range stored.Credentials {
		document.Credentials[name] = credential.Spec
	}
	for name, server := range stored.Servers {
		document.Servers[name] = server.Spec
	}
	for name, model := range stored.Models {
		document.Models[name] = model.Spec
	}
	err = errors.Join(err, s.exportNotify(stored, &document))
	if document.Notify != nil && isReader(ctx) {
		document.Notify = new(audited(*document.Notify)) // a webhook's address may be all that it takes to post there
	}
	return document, err
}

// exportable is the configuration with the text of every document.
func exportable(tx *store.Tx) (store.Config, error) {
	stored, err := tx.Config()
	if err != nil {
		return stored, err
	}
	for agent, spec := range stored.Agents {
		if spec.Knowledge, err = tx.Knowledge(agent); err != nil {
			return stored, err
		}
		stored.Agents[agent] = spec
	}
	return stored, nil
}

// exportNotify gives the document the stored section, if there is one.
func (s *Service) exportNotify(stored store.Config, document *config.Document) error {
	spec, err := notify.Unseal(s.Box, stored.Notify)
	if !spec.Empty() {
		document.Notify = new(spec.WithoutSecrets())
	}
	return err
}
