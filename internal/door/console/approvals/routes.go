// Package approvals is the screen "Needs a decision": calls that wait for a
// person, outcomes that need a look, and tool changes to review.
package approvals

import "toolgate/internal/door/console/ui"

const home = "/approvals"

// Routes returns the screen's pages and forms.
func Routes() []ui.Route {
	return []ui.Route{
		{Pattern: "GET /approvals", Serve: showInbox},
		{Pattern: "GET /approvals/{id}", Serve: showErrand},
		{Pattern: "POST /approvals/{id}/approve", Serve: approve},
		{Pattern: "POST /approvals/{id}/reject", Serve: reject},
		{Pattern: "POST /approvals/{id}/cancel", Serve: takeBack},
		{Pattern: "POST /approvals/{id}/dismiss", Serve: dismiss},
		{Pattern: "GET /approvals/{id}/always", Serve: showDraft},
		{Pattern: "POST /approvals/{id}/always", Serve: saveDraft},
		{Pattern: "GET /approvals/review", Serve: showReview},
		{Pattern: "POST /approvals/review", Serve: accept},
	}
}

func pathOf(id string, action ...string) string {
	return ui.Path(append([]string{"approvals", id}, action...)...)
}
