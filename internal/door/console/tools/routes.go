// Package tools is a screen of the console.
package tools

import "toolgate/internal/door/console/ui"

// Routes returns the screen's pages and forms.
func Routes() []ui.Route { return nil }
