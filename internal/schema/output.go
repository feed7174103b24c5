package schema

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// CheckOutput returns why clients could not compile a tool's output schema, or
// nil. They compile it as they list tools, so a bad one costs them the list.
func CheckOutput(output jsontext.Value) error {
	if output.Kind() != '{' {
		return errors.New("the schema is not a JSON object")
	}
	var foreign string
	_, err := compile(output, func(source string) {
		if !suitsJavaScript(source) {
			foreign = max(foreign, source) // the same one each time
		}
	})
	if err != nil {
		return err
	}
	if foreign != "" {
		return fmt.Errorf("the schema's pattern %s is not a JavaScript regular expression", clip(foreign))
	}
	for _, property := range rawjson.Members(output).Object("properties") {
		if property.Value.Kind() != '{' {
			return fmt.Errorf("the schema of the property %q is not a JSON object", clip(property.Name))
		}
	}
	return nil
}

// suitsJavaScript spots the usual reasons why a pattern fails in JavaScript's
// Unicode mode: it is unbalanced, or has the escapes and groups of Python or Go.
func suitsJavaScript(source string) bool {
	_, err := syntax.Parse(source, syntax.Perl)
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		if e.Code == syntax.ErrMissingParen || e.Code == syntax.ErrUnexpectedParen || e.Code == syntax.ErrMissingRepeatArgument {
			return false
		}
	}
	inClass := false
	for i := 0; i < len(source); i++ {
		switch rest := source[i+1:]; source[i] {
		case '\\':
			known := rest != "" && strings.ContainsAny(rest[:1], `^$\.*+?()[]{}|/0123456789bBcdDfknpPrsStuvwWx`)
			if dash := inClass && strings.HasPrefix(rest, "-"); !known && !dash {
				return false
			}
			i++
		case '[':
			inClass = true
		case ']':
			if !inClass {
				return false
			}
			inClass = false
		case '(':
			if !inClass && len(rest) > 1 && rest[0] == '?' && !strings.ContainsAny(rest[1:2], ":=!<") {
				return false
			}
		}
	}
	return !inClass
}
