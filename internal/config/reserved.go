package config

import "strings"

// Reserved reports whether a function's name lies among those that Toolgate
// keeps for its own tools.
func Reserved(function string) bool {
	switch prefix, _, found := strings.Cut(function, "__"); prefix {
	case "platform", "telegram", "flow", "toolgate":
		return found
	}
	return false
}
