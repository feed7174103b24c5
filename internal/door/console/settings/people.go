package settings

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/store"
)

type peopleTab struct {
	// form is nil unless it was sent and refused.
	form *ui.Form
	made admin.Link

	viewer      string
	users       []admin.User
	invitations []admin.Link
}

func personPath(user admin.User) string { return peoplePath + ui.Path(user.ID) }

func showPeople(v *ui.Visit, tab peopleTab) error {
	users, err := v.Admin.Users(v.Ctx, ui.Everything())
	if err != nil {
		return err
	}
	invitations, err := v.Admin.Invitations(v.Ctx, ui.Everything())
	if err != nil {
		return err
	}
	tab.viewer, tab.users, tab.invitations = v.User.ID, users.Items, invitations.Items
	tab.form = cmp.Or(tab.form, ui.NewForm("invite", "role", string(store.Operator)))
	return showTab(v, peoplePath, tab.form.Status(), people(tab))
}

func invite(v *ui.Visit) error {
	form := v.Form("invite")
	link, err := v.Admin.Invite(v.Ctx, admin.Post[admin.Link]{Body: admin.Link{Email: form.Text("email"), Role: store.Role(form.Text("role"))}})
	if err == nil {
		return showPeople(v, peopleTab{made: link})
	}
	if err := form.Absorb(v.Ctx, err); err != nil {
		return err
	}
	return showPeople(v, peopleTab{form: form})
}

func cancelInvitation(v *ui.Visit) error {
	if _, err := v.Admin.CancelInvitation(v.Ctx, admin.Identified{ID: v.Request.PathValue("id")}); err != nil {
		return err
	}
	return v.Redirect(peoplePath, words.T(v.Ctx, "settings.people.cancelled"))
}

// personInPath refuses someone whom admin would not let the viewer change.
func personInPath(v *ui.Visit) (admin.User, error) {
	user, err := v.Admin.User(v.Ctx, admin.Named{Name: v.Request.PathValue("id")})
	return user, cmp.Or(err, admin.Permit(v.Ctx, user.Role))
}

func showPerson(v *ui.Visit, user admin.User, form *ui.Form, reset admin.Link) error {
	return v.Show(ui.Page{Title: user.Email, Section: generalPath, Source: personPath(user), Status: form.Status()}, person(user, form, reset))
}

func editPerson(v *ui.Visit) error {
	user, err := personInPath(v)
	if err != nil {
		return err
	}
	if v.Request.Method != http.MethodPost {
		return showPerson(v, user, ui.NewForm("person", "role", string(user.Role)), admin.Link{})
	}
	form := v.Form("person")
	changed, err := v.Admin.PutUser(v.Ctx, admin.Put[admin.User]{Name: user.ID, Body: admin.User{Role: store.Role(form.Text("role"))}})
	switch {
	case err == nil && changed.ID == v.User.ID && changed.Role == store.Operator:
		return v.Redirect("/approvals", words.T(v.Ctx, "settings.saved"))
	case err == nil:
		return v.Redirect(peoplePath, words.T(v.Ctx, "settings.saved"))
	}
	if err := form.Absorb(v.Ctx, err); err != nil {
		return err
	}
	return showPerson(v, user, form, admin.Link{})
}

func makeResetLink(v *ui.Visit) error {
	user, err := personInPath(v)
	if err != nil {
		return err
	}
	link, err := v.Admin.ResetLink(v.Ctx, admin.Named{Name: user.ID})
	if err != nil {
		return err
	}
	return showPerson(v, user, ui.NewForm("person", "role", string(user.Role)), link)
}

func askToRemovePerson(v *ui.Visit) error {
	user, err := personInPath(v)
	if err != nil {
		return err
	}
	return ask(v, words.T(v.Ctx, "settings.people.ask", "Email", user.Email), words.T(v.Ctx, "settings.people.remove_lead"),
		words.T(v.Ctx, "settings.remove"), personPath(user))
}

func removePerson(v *ui.Visit) error {
	user, err := v.Admin.DeleteUser(v.Ctx, admin.Named{Name: v.Request.PathValue("id")})
	if err != nil {
		return err
	}
	return v.Redirect(peoplePath, words.T(v.Ctx, "settings.people.removed", "Email", user.Email))
}

// mayManage only shapes the page: admin refuses what a role may not do.
func mayManage(ctx context.Context, role store.Role) bool {
	return admin.Permit(ctx, cmp.Or(role, store.Admin)) == nil
}

// rolesToGive starts with the lowest.
func rolesToGive(ctx context.Context) []store.Role {
	roles := slices.DeleteFunc(store.Roles(), func(role store.Role) bool { return !mayManage(ctx, role) })
	slices.Reverse(roles)
	return roles
}

func roleName(ctx context.Context, role store.Role) string { return words.T(ctx, "role."+string(role)) }
