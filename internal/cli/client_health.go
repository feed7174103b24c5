package cli

import (
	"context"
	"errors"
	"net/http"

	"toolgate/internal/admin"
	"toolgate/internal/fault"
	"toolgate/internal/telegram"
)

// These make a client a doctor.Admin, and the other commands share them.

func (c *client) Servers(ctx context.Context) ([]admin.Server, error) {
	page, err := getAll[admin.Server](ctx, c, "/servers")
	return page.Items, err
}

func (c *client) CheckServer(ctx context.Context, name string) (admin.Check, error) {
	return send[admin.Check](ctx, c, http.MethodPost, pathOf("servers", name)+"/check", nil)
}

func (c *client) Models(ctx context.Context) ([]admin.Model, error) {
	page, err := getAll[admin.Model](ctx, c, "/models")
	return page.Items, err
}

func (c *client) CheckModel(ctx context.Context, name string) (admin.ModelCheck, error) {
	return send[admin.ModelCheck](ctx, c, http.MethodPost, pathOf("models", name)+"/check", nil)
}

func (c *client) Bots(ctx context.Context) ([]admin.Bot, error) {
	page, err := getAll[admin.Bot](ctx, c, "/bots")
	return page.Items, unlessTooOld(err)
}

// Approvers returns nil if they have no bot.
func (c *client) Approvers(ctx context.Context) (*admin.Approvers, error) {
	approvers, err := get[admin.Approvers](ctx, c, "/notify/telegram")
	if err != nil || approvers.Status == telegram.Off {
		return nil, unlessTooOld(err)
	}
	return &approvers, nil
}

// unlessTooOld forgives a gateway that has no such route yet.
func unlessTooOld(err error) error {
	if refusal, ok := errors.AsType[*fault.Problem](err); ok && refusal.Code == fault.NotFound {
		return nil
	}
	return err
}
