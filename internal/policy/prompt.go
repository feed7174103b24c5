package policy

import (
	"github.com/go-json-experiment/json/jsontext"
)

// FillPrompt puts a conversation's context in place of each {{context.NAME}} of a
// prompt. Unlike a preset, a prompt does without a value, and may have other braces.
func FillPrompt(prompt string, context jsontext.Value) string {
	return placeholder.ReplaceAllStringFunc(prompt, func(braces string) string {
		value, err := lookUp(context, placeholder.FindStringSubmatch(braces)[1])
		if err != nil {
			return "(not known)"
		}
		return asText(value)
	})
}
