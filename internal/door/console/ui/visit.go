// Package ui is what every screen of the console is made of: the visit, the
// page's frame, forms, small components, and the styles and scripts.
package ui

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
	"toolgate/internal/inbound"
	"toolgate/internal/store"
)

// anonymousFormSize bounds what someone who has not signed in can send.
const anonymousFormSize = 16 * config.KiB

// A Route is one page or form.
type Route struct {
	Pattern string
	// Serve answers. An error that it returns is shown as a page.
	Serve func(*Visit) error
	// Public routes are served without a session too.
	Public bool
	// Upload is how many bytes an admin may send it, if that is more than any request may have.
	Upload int64
}

// A Visit is one request of one person.
type Visit struct {
	// Ctx carries who they are, for admin, and their language and zone, for words.
	Ctx   context.Context
	Admin *admin.Service
	// User is zero on a public route that is visited without a session.
	User    store.User
	Request *http.Request
	Writer  http.ResponseWriter

	pulse admin.Pulse // taken before the page reads anything, so that no change is missed
}

// Manages reports whether the viewer is an admin or an owner. It only hides
// what would be refused: admin does the refusing.
func (v *Visit) Manages() bool { return admin.Permit(v.Ctx, store.Admin) == nil }

// Gateway is where people and other machines reach the gateway.
func (v *Visit) Gateway() *url.URL {
	gateway, err := url.Parse(v.Admin.PublicURL)
	if err != nil { // serve has refused such an address
		return new(url.URL)
	}
	return gateway
}

// Everything asks for all of a list that people make by hand.
func Everything() admin.Paging { return admin.Paging{Limit: math.MaxInt} }

// Handler serves the route.
func (route Route) Handler(service *admin.Service) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &Visit{Admin: service, Request: r, Writer: w}
		zone, err := time.LoadLocation(v.cookie(zoneCookie))
		if err != nil || v.cookie(zoneCookie) == "" {
			zone = service.Catalog.Snapshot().Location
		}
		v.Ctx = words.For(r.Context(), zone, v.cookie(languageCookie), r.Header.Get("Accept-Language"))
		v.Ctx = admin.Reading(v.Ctx, words.Code(v.Ctx))

		switch err = v.identify(); {
		case fault.Is(err, fault.Unauthorized) && !route.Public:
			err = v.Redirect(loginPath(r), "")
		case err == nil || fault.Is(err, fault.Unauthorized):
			if err = v.readForm(route.Upload); err == nil {
				err = route.Serve(v)
			}
		}
		if err != nil {
			v.showError(err)
		}
	}
}

func (v *Visit) identify() (err error) {
	if v.User, err = v.Admin.Accounts.User(v.Ctx, v.Session()); err == nil {
		v.Ctx = admin.AsUser(v.Ctx, v.User)
		v.pulse, err = v.Admin.Pulse(v.Ctx)
	}
	return err
}

func (v *Visit) readForm(upload int64) error {
	limit, hint := anonymousFormSize, "form_limit.fixed"
	if v.User.ID != "" {
		limit, hint = v.Admin.Catalog.Limits().RequestSize, "form_limit.request_size"
	}
	if v.Manages() && config.Size(upload) > limit {
		limit, hint = config.Size(upload), "form_limit.fixed"
	}
	v.Request.Body = http.MaxBytesReader(v.Writer, v.Request.Body, int64(limit))
	err := v.Request.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return hintedError{&fault.Error{Code: fault.TooLarge}, words.T(v.Ctx, hint, "Size", limit)}
	} else if err != nil {
		return &fault.Error{Code: fault.Malformed}
	}
	return nil
}

// A hintedError has words for any visitor, in place of the hint of its code.
type hintedError struct {
	error
	hint string
}

func (e hintedError) Unwrap() error { return e.error }

func loginPath(r *http.Request) string {
	if r.Method != http.MethodGet || r.URL.Path == "/" {
		return "/login"
	}
	return "/login?" + url.Values{"next": {r.URL.RequestURI()}}.Encode()
}

// A Page is what the frame needs to know of its content.
type Page struct {
	Title string
	// Section is the path of the entry that the navigation marks.
	Section string
	// Source is where to GET the page again to keep it live. By default that is
	// the request's own address, so the answer to a POST must set it.
	Source string
	// Status is 200 by default.
	Status int
}

// Show answers with a page.
func (v *Visit) Show(page Page, content templ.Component) error {
	f := frame{Page: page, user: v.User, zone: v.cookie(zoneCookie), flash: v.takeFlash()}
	if v.Request.Method == http.MethodGet {
		f.Source = cmp.Or(f.Source, v.Request.URL.RequestURI())
	}
	if v.User.ID != "" {
		// The frame can do without these, so that even an error has a page.
		f.pulse = v.pulse
		f.waiting, _ = v.Admin.Attention(v.Ctx, struct{}{})
		f.manages = v.Manages()
	}
	var body bytes.Buffer
	if err := document(f, content).Render(v.Ctx, &body); err != nil {
		return err
	}
	inbound.Write(v.Writer, cmp.Or(page.Status, http.StatusOK), "text/html; charset=utf-8", body.Bytes())
	return nil
}

// Redirect leads to a page of the console, which shows the flash once, if there is one.
func (v *Visit) Redirect(path, flash string) error {
	v.setFlash(flash)
	http.Redirect(v.Writer, v.Request, Local(path), http.StatusSeeOther)
	return nil
}

// Local returns path if it stays on this site, and else the home page's.
func Local(path string) string {
	if len(path) < 2 || path[0] != '/' || path[1] == '/' || strings.ContainsFunc(path, func(r rune) bool { return r == '\\' || r < ' ' }) {
		return "/"
	}
	return path
}

// Path joins escaped segments into a path of the console.
func Path(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + url.PathEscape(segment))
	}
	return path.String()
}

func (v *Visit) showError(err error) {
	shown := fault.Show(err, v.Admin.Logger)
	title, hint, detail := words.T(v.Ctx, "error."+string(shown.Code)), words.T(v.Ctx, "error_hint."+string(shown.Code)), ""
	if own, found := errors.AsType[hintedError](err); found {
		hint = own.hint
	}
	// The gateway's own words may hold machine names.
	if shown.Code != fault.Internal && shown.Code != fault.Forbidden && v.Manages() {
		detail = words.Explain(v.Ctx, shown.Message)
	}
	if err := v.Show(Page{Title: title, Status: shown.Code.HTTPStatus()}, errorPage(title, hint, detail)); err != nil && v.Ctx.Err() == nil {
		v.Admin.Logger.Error("could not show an error", "error", err)
	}
}
