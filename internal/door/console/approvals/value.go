package approvals

import "strings"

// edgesOf splits off the spaces and line ends around a text, which nobody would
// see, and returns them as signs.
func edgesOf(text string) (before, inner, after string) {
	signs := strings.NewReplacer(" ", "␣", "\n", "↵")
	rest := strings.TrimLeft(text, " \n")
	if inner = strings.TrimRight(rest, " \n"); inner == text {
		return "", text, ""
	}
	return signs.Replace(text[:len(text)-len(rest)]), inner, signs.Replace(rest[len(inner):])
}
