package config

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// A shorthand is a struct for which the value of one of its keys may stand.
type shorthand interface{ shortKey() string }

func (Grant) shortKey() string { return "right" }

// grantObject is a [Grant] without its methods.
type grantObject Grant

// MarshalJSON writes the bare right if nothing else is set.
func (g Grant) MarshalJSON() ([]byte, error) {
	data, err := json.Marshal(grantObject(g), json.Deterministic(true))
	if object := rawjson.Members(data); len(object) == 1 {
		return object.Get(g.shortKey()), nil
	}
	return data, err
}

// UnmarshalJSON reads a bare right or an object. It refuses an unknown key,
// which could be a restriction that would go unenforced.
func (g *Grant) UnmarshalJSON(data []byte) error {
	*g = Grant{}
	switch jsontext.Value(data).Kind() {
	case '"':
		return json.Unmarshal(data, &g.Right)
	case '{', 'n':
		return json.Unmarshal(data, (*grantObject)(g), json.RejectUnknownMembers(true))
	default:
		return errors.New(`a grant must be a right, such as "allow", or an object with the key "right"`)
	}
}
