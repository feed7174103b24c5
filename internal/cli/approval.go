package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newApprovalCommand() *cobra.Command {
	return newGroup("approval", "Decide on the calls that wait for a person",
		newApprovalListCommand(), newApprovalShowCommand(), newApproveCommand(), newRejectCommand(), newCancelCommand())
}

// showApproval prints all that a person decides on, and shortens nothing.
func (s *screen) showApproval(a admin.Approval) {
	var facts table
	facts.field("Call", a.ID)
	facts.field("Status", string(a.Status))
	facts.field("Tool", titled(a.Server+"/"+a.Tool, a.Title, a.Tool))
	facts.field("Agent", titled(a.Agent, a.AgentTitle, a.Agent))
	facts.field("Conversation", reveal(a.Conversation))
	facts.field("Rule", a.Rule)
	facts.field("Asked", moment(&a.StartedAt))
	if a.Status.Final() {
		s.table(facts)
		s.say("It no longer waits. See how it ended: toolgate calls %s", a.ID)
		return
	}
	facts.field("Expires", moment(&a.ExpiresAt))
	for _, warning := range a.Warnings {
		facts.field("Warning", warning)
	}
	s.table(facts)
	s.text("Arguments " + revealJSON(a.Arguments))
}

// titled adds a title to a name, unless it is only the stand-in for none.
func titled(name, title, standIn string) string {
	if title != standIn {
		name = fmt.Sprintf("%s (%s)", name, shorten(title))
	}
	return reveal(name)
}
