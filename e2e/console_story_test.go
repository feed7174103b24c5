//go:build unix

package e2e

import (
	"strings"
	"testing"

	"toolgate/internal/tool"
)

func TestConsoleLeadsFromTheFirstStartToTheFirstApprovedCall(t *testing.T) {
	t.Parallel()
	g, p := startGateway(t), newDeskProject(t)
	owner := openBrowser(t, g.url)
	owner.visit(g.signInLink())
	owner.fill("Email", emailOf("owner"))
	owner.fill("Password", password)
	owner.press("Continue")
	owner.sees("No servers yet")

	stayed := owner.stays()
	owner.press("Connect a server")
	owner.fill("The server's title", "Schedule")
	owner.press("Create it and get the token")
	owner.in("Schedule").sees("NOT RESPONDING")
	command := printed(t, owner.text(), connectorCommand)[0]
	p.paste(command)
	owner.in("Schedule").sees("ONLINE", "4 tools")
	owner.sees("Schedule is online with 4 tools", command)
	stayed()
	owner.isFlawless()

	owner.in(navigation).press("Agents")
	owner.fill("Title", "Front desk")
	owner.press("Add agent")
	owner.press("Cancel a booking")
	owner.has("Cancel a booking", "ariaChecked", true)
	owner.has("allowed · confirm first", "ariaPressed", true)
	owner.press("Keys")
	owner.press("Create key")
	front := agent{gateway: g, key: printed(t, owner.in("The key is ready").text(), `Bearer ([\w-]+)`)[0]}
	owner.isFlawless()

	// The caller is held only so long, so the phone is ready before the call.
	mobile := openBrowser(t, g.url).byKeyboard()
	mobile.resize(phone)
	mobile.signIn("owner")
	mobile.press("Needs a decision")

	stayed = owner.stays()
	ends := front.begin("schedule__cancel_booking", object{"booking_no": 4217})
	owner.in(navigation).sees("Needs a decision 1")
	stayed()
	equal(t, "the journal before the decision", p.read("journal"), "")
	mobile.in("Cancel a booking").sees("Front desk asks for approval", "Booking number", "4217")
	mobile.press("Approve")
	mobile.sees("It went through.", "Approved by "+emailOf("owner"), "Booking 4217 is cancelled.")
	contains(t, ends(tool.OK).Text, "Booking 4217 is cancelled.")
	equal(t, "the journal", p.read("journal"), "cancelled 4217\n")
	eventually(t, "the count is gone", func() bool { return !strings.Contains(owner.in(navigation).text(), "1") })
}

func TestConsoleOfTheDemoLetsAVisitorTryACallAndApproveIt(t *testing.T) {
	t.Parallel()
	g := startGatewayOn(newMachine(t), "--demo")
	visitor := openBrowser(t, g.url)
	visitor.visit(g.signInLink())
	visitor.press("Try a call")
	visitor.fill("Booking", "1")
	visitor.press("Call")
	visitor.in("Result").sees("Waits for a decision")
	visitor.press("Go to the decision")
	visitor.sees("Reception asks for approval")
	visitor.press("Approve")
	visitor.sees("It went through.")
	row := g.logged("tool=cancel_booking")
	equal(t, "the logged call", []any{row.Agent, row.Status}, []any{"reception", tool.OK})
}
