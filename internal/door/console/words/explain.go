package words

import (
	"context"
	"regexp"
	"strings"
)

// Explain translates one of the gateway's own messages, if the locales have a
// part of it under "gateway", and else leaves it in English. Where several
// match, the one with the most words of its own wins.
func Explain(ctx context.Context, english string) string {
	if Code(ctx) == "en" {
		return english
	}
	for _, known := range loaded().known {
		if match := known.pattern.FindStringSubmatch(english); match != nil {
			var values []any
			for i, name := range known.pattern.SubexpNames()[1:] {
				values = append(values, name, match[i+1])
			}
			return T(ctx, known.id, values...)
		}
	}
	return english
}

// A saying finds a translated message inside the gateway's English.
type saying struct {
	id      string
	pattern *regexp.Regexp
	// fixed is the length of the text without its placeholders.
	fixed int
}

// newSaying makes each {{.Name}} capture a value: one word at the start of the
// text, all that remains at its end, and else what lies between.
func newSaying(id, text string) saying {
	s, pattern := saying{id: id}, "(?s)"
	for {
		words, rest, found := strings.Cut(text, "{{.")
		pattern += regexp.QuoteMeta(words)
		if s.fixed += len(words); !found {
			s.pattern = regexp.MustCompile(pattern)
			return s
		}
		name, after, _ := strings.Cut(rest, "}}")
		value := `.*?`
		if s.fixed == 0 {
			value = `\S+`
		} else if after == "" {
			value = `.+`
		}
		pattern, text = pattern+"(?P<"+name+">"+value+")", after
	}
}
