package tools

import (
	"strings"

	"toolgate/internal/door/console/ui"
	"toolgate/internal/paste"
	"toolgate/internal/release"
)

// downloads are the lines that install the connector. One is empty if the
// gateway has no binary that it could fetch.
type downloads struct {
	paste.Command
	// missing names the platforms whose binaries are not installed.
	missing string
}

func downloadsOf(v *ui.Visit) (d downloads) {
	lines := paste.Download(v.Gateway())
	var missing []string
	for _, p := range release.Platforms {
		switch {
		case !release.Installed().Has(p):
			missing = append(missing, p.String())
		case p.OS == "windows":
			d.PowerShell = lines.PowerShell
		default:
			d.Sh = lines.Sh
		}
	}
	d.missing = strings.Join(missing, ", ")
	return d
}
