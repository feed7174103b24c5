package admin

import (
	"context"

	"toolgate/internal/config"
	"toolgate/internal/store"
)

// Settings returns the settings, with every default filled in.
func (s *Service) Settings(ctx context.Context, _ struct{}) (config.Settings, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return config.Settings{}, err
	}
	return s.Catalog.Snapshot().Settings, nil
}

// StoredSettings returns what was set, without defaults.
func (s *Service) StoredSettings(ctx context.Context, _ struct{}) (config.Settings, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return config.Settings{}, err
	}
	return store.Get(ctx, s.DB, (*store.Tx).Settings)
}

// PutSettings replaces the settings.
func (s *Service) PutSettings(ctx context.Context, in Post[config.Settings]) (config.Settings, error) {
	_, err := s.put(ctx, func(_ store.Config, document *config.Document) error {
		document.Settings = &in.Body
		return nil
	})
	return s.Catalog.Snapshot().Settings, err
}
