package settings

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/store"
)

type keysTab struct {
	form                    *ui.Form
	made                    admin.Key
	gateway                 *url.URL
	admins, others, revoked []admin.Key
}

func showKeys(v *ui.Visit, form *ui.Form, made admin.Key) error {
	all, err := v.Admin.Keys(v.Ctx, ui.Everything())
	if err != nil {
		return err
	}
	slices.SortFunc(all.Items, func(a, b admin.Key) int { return b.CreatedAt.Compare(a.CreatedAt) })
	tab := keysTab{form: form, made: made, gateway: v.Gateway()}
	for _, key := range all.Items {
		switch {
		case key.RevokedAt != nil:
			tab.revoked = append(tab.revoked, key)
		case key.Kind == store.AdminKey:
			tab.admins = append(tab.admins, key)
		default:
			tab.others = append(tab.others, key)
		}
	}
	return showTab(v, keysPath, form.Status(), keys(tab))
}

func makeKey(v *ui.Visit) error {
	form := v.Form("key")
	reach := store.Role(form.Text("reach"))
	if !slices.ContainsFunc(reaches(v.Ctx), func(o ui.Option) bool { return o.Value == string(reach) }) {
		form.Fail("reach", words.T(v.Ctx, "editors.reach_unknown"))
		return showKeys(v, form, admin.Key{})
	}
	wanted := admin.NewKey{Admin: true, Name: form.Text("name"), ReadOnly: reach == store.ReadOnly, Editor: reach == store.Editor}
	key, err := v.Admin.CreateKey(v.Ctx, admin.Post[admin.NewKey]{Body: wanted})
	if err == nil {
		return showKeys(v, ui.NewForm("key"), key)
	}
	if err := form.Absorb(v.Ctx, err); err != nil {
		return err
	}
	return showKeys(v, form, admin.Key{})
}

func reaches(ctx context.Context) []ui.Option {
	return []ui.Option{
		{Label: words.T(ctx, "editors.full")},
		{Value: string(store.Editor), Label: words.T(ctx, "editors.editor")},
		{Value: string(store.ReadOnly), Label: words.T(ctx, "editors.read_only")},
	}
}

func askToRotateKey(v *ui.Visit) error {
	return showRotation(v, ui.NewForm("rotation", "overlap", "24h"))
}

func showRotation(v *ui.Visit, form *ui.Form) error {
	key, err := v.Admin.Key(v.Ctx, admin.Identified{ID: v.Request.PathValue("id")})
	if err != nil {
		return err
	}
	if !key.Rotatable() {
		return v.Redirect(keysPath, words.T(v.Ctx, "settings.keys.not_rotatable"))
	}
	question := words.T(v.Ctx, "settings.keys.rotate_ask", "Name", keyTitle(key))
	return v.Show(ui.Page{Title: question, Section: generalPath, Status: form.Status()}, rotation(question, key, form))
}

func rotateKey(v *ui.Visit) error {
	form, overlap := v.Form("rotation"), admin.DefaultOverlap
	if form.Parse(v.Ctx, "overlap", &overlap); form.Failed() {
		return showRotation(v, form)
	}
	rotated, err := v.Admin.RotateKey(v.Ctx, admin.Rotation{ID: v.Request.PathValue("id"), Body: &admin.Overlap{Overlap: &overlap}})
	if err == nil {
		return showKeys(v, ui.NewForm("key"), rotated.New)
	}
	if err := form.Absorb(v.Ctx, err); err != nil {
		return err
	}
	return showRotation(v, form)
}

func askToRevokeKey(v *ui.Visit) error {
	key, err := v.Admin.Key(v.Ctx, admin.Identified{ID: v.Request.PathValue("id")})
	if err := cmp.Or(err, admin.Permit(v.Ctx, key.Role.Keeper())); err != nil {
		return err
	}
	return ask(v, words.T(v.Ctx, "settings.keys.ask", "Name", keyTitle(key)), keyPurpose(v.Ctx, key)+". "+words.T(v.Ctx, "settings.keys.ask_hint"),
		words.T(v.Ctx, "settings.keys.revoke"), keysPath)
}

func revokeKey(v *ui.Visit) error {
	if _, err := v.Admin.RevokeKey(v.Ctx, admin.Identified{ID: v.Request.PathValue("id")}); err != nil {
		return err
	}
	return v.Redirect(keysPath, words.T(v.Ctx, "settings.action.key_revoked"))
}

func keyTitle(key admin.Key) string { return cmp.Or(key.Name, key.Owner, key.ID) }

func keyPurpose(ctx context.Context, key admin.Key) string {
	switch {
	case key.Role == store.Editor:
		return words.T(ctx, "editors.editor")
	case key.Role == store.ReadOnly:
		return words.T(ctx, "editors.read_only")
	case key.Kind == store.AdminKey:
		return words.T(ctx, "settings.keys.with_role", "Role", roleName(ctx, key.Role))
	}
	return words.T(ctx, "settings.key_of."+string(key.Kind), "Owner", key.Owner)
}
