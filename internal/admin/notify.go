package admin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"toolgate/internal/config"
	"toolgate/internal/notify"
	"toolgate/internal/store"
)

// Notify returns where notices go, without secrets.
func (s *Service) Notify(ctx context.Context, _ struct{}) (config.Notify, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return config.Notify{}, err
	}
	stored, err := store.Get(ctx, s.DB, (*store.Tx).Channels)
	if err != nil {
		return config.Notify{}, err
	}
	spec, err := notify.Unseal(s.Box, stored.Notify)
	return spec.WithoutSecrets(), err
}

// PutNotify replaces where notices go.
func (s *Service) PutNotify(ctx context.Context, in Post[config.Notify]) (config.Notify, error) {
	_, err := s.put(ctx, func(_ store.Config, document *config.Document) error {
		document.Notify = &in.Body
		return nil
	})
	if err != nil {
		return config.Notify{}, err
	}
	return s.Notify(ctx, struct{}{})
}

// Deliveries are the results of a test notice.
type Deliveries struct {
	Results []notify.Delivery `json:"results" doc:"One for each webhook, recipient and linked person."`
}

// TestNotify sends a test notice on each channel now.
func (s *Service) TestNotify(ctx context.Context, _ struct{}) (Deliveries, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Deliveries{}, err
	}
	spec, err := s.Notify(ctx, struct{}{})
	if err != nil {
		return Deliveries{}, err
	}
	results, err := s.Notifier.Test(ctx)
	ifNobody := func(channel, advice string) {
		if !slices.ContainsFunc(results, func(d notify.Delivery) bool { return d.Channel == channel }) {
			results = append(results, notify.Delivery{Label: notify.Label{Channel: channel}, Error: advice})
		}
	}
	if spec.Email != nil {
		ifNobody("email", "there is nobody to write to; add an address to notify.email.to")
	}
	if spec.Telegram != nil {
		ifNobody("telegram", "nobody has linked Telegram yet; each person does that from their account menu")
	}
	return Deliveries{results}, err
}

func (e *edit) putNotify(spec *config.Notify, prune bool) error {
	if spec == nil && !prune {
		return nil
	}
	before, err := notify.Unseal(e.service.Box, e.stored.Notify)
	if err != nil || spec == nil && before.Empty() {
		return err
	}
	if spec == nil {
		e.changes = append(e.changes, Change{Kind: "notify", Action: Deleted})
		return errors.Join(e.tx.PutNotify(store.Notify{}), e.tx.Audit(e.actor, "notify."+Deleted, "", ""))
	}
	secrets := map[string]*string{}
	for _, hook := range before.Webhooks {
		secrets[hook.URL] = hook.Secret
	}
	next, rekeyed := config.Notify{Email: spec.Email}, false
	for i, hook := range spec.Webhooks {
		switch kept := secrets[hook.URL]; {
		case hook.Secret != nil:
			rekeyed = rekeyed || kept == nil || *kept != *hook.Secret
		case kept == nil:
			e.refuse("its secret is left out, and none is stored for this url; add one", "notify", "webhooks", strconv.Itoa(i))
		default:
			hook.Secret = kept
		}
		next.Webhooks = append(next.Webhooks, hook)
	}
	if spec.Telegram != nil {
		bot, kept := *spec.Telegram, cmp.Or(before.Telegram, &config.ApprovalsBot{}).Token
		if bot.Token = cmp.Or(bot.Token, kept); bot.Token == nil {
			e.refuse("is left out, and none is stored; get one from @BotFather", "notify", "telegram", "token")
			return nil
		}
		next.Telegram, rekeyed = &bot, rekeyed || kept == nil || *kept != *bot.Token
	}
	sealed, err := notify.Seal(e.service.Box, next)
	if err != nil {
		return err
	}
	return errors.Join(e.tx.PutNotify(sealed), e.note("notify", "", !before.Empty() || next.Empty(), audited(before), audited(next), rekeyed))
}

// audited shows each url as its host, and a digest that tells it from another there.
func audited(spec config.Notify) config.Notify {
	spec = spec.WithoutSecrets()
	for i, hook := range spec.Webhooks {
		spec.Webhooks[i].URL = fmt.Sprintf("%s (%.2x)", notify.Host(hook), sha256.Sum256([]byte(hook.URL)))
	}
	return spec
}
