// Package calls is a screen of the console.
package calls

import "toolgate/internal/door/console/ui"

// Routes returns the screen's pages and forms.
func Routes() []ui.Route { return nil }
