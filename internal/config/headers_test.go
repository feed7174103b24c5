package config

import (
	"errors"
	"reflect"
	"testing"
)

func TestHeaderLinesAreReadWithoutTheSpaceAroundThem(t *testing.T) {
	for text, want := range map[string]map[string]string{
		" \r\n":                      nil,
		"X-A: 1\r\n\r\n X-B :a:b \n": {"X-A": "1", "X-B": "a:b"},
		"X-A:":                       {"X-A": ""},
	} {
		if got, err := ParseHeaders(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q was read as %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestABadHeaderIsToldByItsLine(t *testing.T) {
	for text, want := range map[string]HeaderError{
		"X-A: 1\n\nno colon": {Line: 3},
		": no name":          {Line: 1},
		"X-A: 1\nx-a : 2":    {Line: 2, Repeated: true},
	} {
		_, err := ParseHeaders(text)
		if got, ok := errors.AsType[*HeaderError](err); !ok || *got != want {
			t.Errorf("%q gave %#v; want %#v", text, err, want)
		}
	}
}
