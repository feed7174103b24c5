package admin

import (
	"context"
	"errors"
	"slices"
	"strings"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/store"
)

// A Credential is a credential's spec. Its secret goes in and never comes out.
type Credential struct {
	// ID is its name, since "name" is the header or parameter of some types.
	ID string `json:"id" required:"false" doc:"The name that servers and models know it by."`
	config.Credential
	UsedBy []string `json:"used_by" readOnly:"true" doc:"The servers that send it, models.NAME for each model that does, and notify.email or settings.telegram if they sign in with it."`
}

// ModelUser comes before a model's name in [Credential.UsedBy].
const ModelUser = "models."

// Credentials lists the credentials.
func (s *Service) Credentials(ctx context.Context, in Paging) (Page[Credential], error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Page[Credential]{}, err
	}
	stored, err := store.Get(ctx, s.DB, (*store.Tx).Config)
	if err != nil {
		return Page[Credential]{}, err
	}
	users := credentialUsers(stored)
	return pageOf(stored.Credentials, in, func(c store.Credential) (Credential, error) {
		return Credential{ID: c.Name, Credential: c.Spec, UsedBy: users[c.Name]}, nil
	})
}

// Credential returns one credential.
func (s *Service) Credential(ctx context.Context, in Named) (Credential, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Credential{}, err
	}
	stored, err := store.Get(ctx, s.DB, (*store.Tx).Config)
	if err != nil {
		return Credential{}, err
	}
	return viewCredential(stored, in.Name)
}

// CreateCredential adds a credential whose name is free.
func (s *Service) CreateCredential(ctx context.Context, in Post[Credential]) (Credential, error) {
	return s.saveCredential(ctx, in.Body.ID, in.Body.Credential, true)
}

// PutCredential creates or replaces a credential. Its servers and models send the new one from their next call.
func (s *Service) PutCredential(ctx context.Context, in Put[Credential]) (Credential, error) {
	return s.saveCredential(ctx, in.Name, in.Body.Credential, false)
}

func (s *Service) saveCredential(ctx context.Context, name string, spec config.Credential, mustBeNew bool) (Credential, error) {
	_, err := s.put(ctx, func(stored store.Config, document *config.Document) error {
		document.Credentials = map[string]config.Credential{name: spec}
		return absent(mustBeNew, "credential", stored.Credentials, name)
	})
	if err != nil {
		return Credential{}, err
	}
	return s.Credential(ctx, Named{name})
}

// DeleteCredential removes a credential that nothing uses, and returns it as it was.
func (s *Service) DeleteCredential(ctx context.Context, in Named) (last Credential, err error) {
	err = s.change(ctx, func(tx *store.Tx, stored store.Config) error {
		if last, err = viewCredential(stored, in.Name); err != nil {
			return err
		}
		if len(last.UsedBy) > 0 {
			return fault.New(fault.Conflict, "The credential %q is in use. Take it off these first: %s.", in.Name, strings.Join(last.UsedBy, ", "))
		}
		return errors.Join(tx.DeleteCredential(in.Name), tx.Audit(actorOf(ctx), "credential."+Deleted, in.Name, ""))
	})
	return last, err
}

func viewCredential(stored store.Config, name string) (Credential, error) {
	credential, err := find("credential", stored.Credentials, name)
	return Credential{ID: name, Credential: credential.Spec, UsedBy: credentialUsers(stored)[name]}, err
}

// credentialUsers returns [Credential.UsedBy] for each credential that is in use.
func credentialUsers(stored store.Config) map[string][]string {
	users := map[string][]string{}
	add := func(credential, user string) { users[credential] = append(users[credential], user) }
	for name, server := range stored.Servers {
		add(server.Spec.Credential, name)
	}
	for name, model := range stored.Models {
		add(model.Spec.Credential, ModelUser+name)
	}
	for _, names := range users {
		slices.Sort(names)
	}
	if email := stored.Notify.Email; email != nil {
		add(email.Credential, EmailUser)
	}
	add(stored.Settings.Telegram.Credential, ProxyUser)
	return users
}
