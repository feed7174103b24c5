package door

import (
	"net/http"

	"toolgate/internal/inbound"
)

// OpenStream begins a response of server-sent events.
func OpenStream(w http.ResponseWriter) *inbound.Stream { return inbound.OpenStream(w) }
