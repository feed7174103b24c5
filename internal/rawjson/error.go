package rawjson

import "strings"

// Plain returns an error of the JSON library without the library's name, which
// means nothing to a person or a model. It returns nil for nil.
func Plain(err error) error {
	if err == nil {
		return nil
	}
	return plainError{err}
}

type plainError struct{ error }

func (e plainError) Error() string {
	return strings.TrimPrefix(strings.TrimPrefix(e.error.Error(), "jsontext: "), "json: ")
}

func (e plainError) Unwrap() error { return e.error }
