package config

import (
	"maps"
	"slices"
	"strings"
)

// A HeaderError is the first line that [ParseHeaders] cannot take. It never quotes
// the line, which may hold a secret.
type HeaderError struct {
	// Line counts from 1, empty lines too.
	Line int
	// Repeated says that an earlier line has the same header. Otherwise the line is no header.
	Repeated bool
}

func (e *HeaderError) Error() string {
	if e.Repeated {
		return "a header is given twice; keep one"
	}
	return `write each header as "Name: value"`
}

// ParseHeaders reads lines of "Name: value", as a form or a flag gives them, and
// returns nil for none. Its only error is a [*HeaderError].
func ParseHeaders(text string) (headers map[string]string, _ error) {
	seen := map[string]bool{}
	for i, line := range strings.Split(text, "\n") {
		name, value, found := strings.Cut(line, ":")
		switch name = strings.TrimSpace(name); {
		case name == "" && !found:
			continue
		case name == "" || !found:
			return nil, &HeaderError{Line: i + 1}
		case seen[strings.ToLower(name)]:
			return nil, &HeaderError{Line: i + 1, Repeated: true}
		case headers == nil:
			headers = map[string]string{}
		}
		headers[name], seen[strings.ToLower(name)] = strings.TrimSpace(value), true
	}
	return headers, nil
}

// FormatHeaders writes what [ParseHeaders] reads, in the order of the names.
func FormatHeaders(headers map[string]string) string {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		lines.WriteString(name + ": " + headers[name] + "\n")
	}
	return lines.String()
}
