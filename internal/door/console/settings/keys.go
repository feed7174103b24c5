package settings

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"toolgate/internal/admin"
	"toolgate/internal/catalog"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/store"
)

const revokedParameter = "revoked_page"

type keysTab struct {
	form                    *ui.Form
	made                    admin.Key
	gateway                 *url.URL
	listing                 *ui.Listing
	snapshot                *catalog.Snapshot
	admins, others, revoked keyPage
	// revokedAsked says that the address names a page of the revoked keys, which are else folded.
	revokedAsked bool
}

type keyPage struct {
	keys []admin.Key
	ui.Pager
}

// keyListing goes along in the address of a key's pages, so that they lead back to the same search.
func keyListing(v *ui.Visit) *ui.Listing { return ui.NewListing(keysPath, v.Request.URL.Query()) }

func showKeys(v *ui.Visit, form *ui.Form, made admin.Key) error {
	all, err := v.Admin.Keys(v.Ctx, ui.Everything())
	if err != nil {
		return err
	}
	// Stable, so that keys of one moment keep their places from page to page.
	slices.SortStableFunc(all.Items, func(a, b admin.Key) int { return b.CreatedAt.Compare(a.CreatedAt) })
	var admins, others, revoked []admin.Key
	for _, key := range all.Items {
		switch {
		case key.RevokedAt != nil:
			revoked = append(revoked, key)
		case key.Kind == store.AdminKey:
			admins = append(admins, key)
		default:
			others = append(others, key)
		}
	}
	tab := keysTab{form: form, made: made, gateway: v.Gateway(), listing: keyListing(v), snapshot: v.Admin.Catalog.Snapshot()}
	tab.admins = tab.cut(admins, "admin_page", "admin-keys")
	tab.others = tab.cut(others, "page", "other-keys")
	tab.revoked = tab.cut(revoked, revokedParameter, "revoked-keys")
	tab.revokedAsked = v.Request.URL.Query().Has(revokedParameter)
	return showTab(v, keysPath, form.Status(), keys(tab))
}

func (tab keysTab) cut(all []admin.Key, parameter, anchor string) (page keyPage) {
	page.keys, page.Pager = ui.List[admin.Key]{
		Parameter: parameter, Anchor: anchor, Urgency: keyUrgency,
		Texts: func(key admin.Key) []string {
			return []string{key.Name, key.Owner, tab.ownerTitle(key), key.ID, key.Maker}
		},
	}.Cut(tab.listing, all)
	return page
}

// ownerTitle is how the other pages name a key's agent or server.
func (tab keysTab) ownerTitle(key admin.Key) string {
	if agent := tab.snapshot.Agents[key.Owner]; agent != nil && key.Kind == store.AgentKey {
		return agent.Title()
	}
	if server := tab.snapshot.Servers[key.Owner]; server != nil && key.Kind == store.ConnectorKey {
		return server.Title()
	}
	return ""
}

// keyUrgency lifts the rotated keys that are about to end, led by those that connectors still use.
func keyUrgency(key admin.Key) int {
	switch {
	case key.RevokedAt != nil || key.EndsAt == nil:
		return 0
	case key.Connectors == 0:
		return 1
	}
	return 2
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
		return v.Redirect(keyListing(v).Address(), words.T(v.Ctx, "settings.keys.not_rotatable"))
	}
	question := words.T(v.Ctx, "settings.keys.rotate_ask", "Name", keyTitle(key))
	return v.Show(ui.Page{Title: question, Section: generalPath, Status: form.Status()}, rotation(question, key, form, keyListing(v)))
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
		words.T(v.Ctx, "settings.keys.revoke"), keyListing(v).Address())
}

func revokeKey(v *ui.Visit) error {
	if _, err := v.Admin.RevokeKey(v.Ctx, admin.Identified{ID: v.Request.PathValue("id")}); err != nil {
		return err
	}
	return v.Redirect(keyListing(v).Address(), words.T(v.Ctx, "settings.action.key_revoked"))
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
