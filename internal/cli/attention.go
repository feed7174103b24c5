package cli

import (
	"strconv"

	"toolgate/internal/admin"
)

// showAttention says what waits for people, and which command shows it. It
// prints nothing if nothing does.
func (s *screen) showAttention(a admin.Attention) {
	var rows table
	add := func(n int, what, command string) {
		if n > 0 {
			rows.add(what, strconv.Itoa(n), command)
		}
	}
	add(a.Pending, "Calls that wait for a decision", "toolgate approval list")
	add(a.Approved, "Approved calls that wait for their server", "toolgate approval list --approved")
	add(a.NeedsLook, "Unknown outcomes that need a look", "toolgate calls --needs-look")
	add(a.Reviews, "Tools that wait for review", "toolgate review list")
	if len(rows) > 0 {
		s.gap()
		s.table(rows)
	}
}
