package approvals

import (
	"net/http"
	"net/url"
	"strings"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
)

func reviewPath(ref string) string { return home + "/review?" + url.Values{"tool": {ref}}.Encode() }

func showReview(v *ui.Visit) error { return review(v, false) }

// accept takes only the definition whose digest came with the diff that was read.
func accept(v *ui.Visit) error {
	form := v.Form("")
	acceptance := admin.Acceptance{Tool: form.Values.Get("tool"), Digest: form.Text("digest")}
	if acceptance.Digest == "" {
		return review(v, true)
	}
	switch _, err := v.Admin.Accept(v.Ctx, admin.Post[admin.Acceptance]{Body: acceptance}); {
	case fault.Is(err, fault.Conflict) || fault.Is(err, fault.NotFound):
		return review(v, true)
	case err != nil:
		return err
	}
	return v.Redirect(home, words.T(v.Ctx, "approvals.accepted"))
}

// review has no live region: a diff must not change while it is being read.
func review(v *ui.Visit, changedAgain bool) error {
	r, err := v.Admin.Review(v.Ctx, admin.Named{Name: v.Request.Form.Get("tool")})
	if fault.Is(err, fault.NotFound) {
		return v.Redirect(home, words.T(v.Ctx, "approvals.review_over"))
	}
	if err != nil {
		return err
	}
	page := ui.Page{Title: r.Title, Section: home, Source: reviewPath(r.Tool)}
	if changedAgain {
		page.Status = http.StatusConflict
	}
	return v.Show(page, reviewPage(r, changedAgain))
}

// A line of a unified diff has a sign: +, -, a space, or @ where lines are skipped.
type line struct {
	sign byte
	text string
}

func linesOf(diff string) (lines []line) {
	for text := range strings.SplitSeq(diff, "\n") {
		if text != "" && (text[0] != '@' || lines != nil) {
			lines = append(lines, line{text[0], text[1:]})
		}
	}
	return lines
}
