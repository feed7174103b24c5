package policy

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/cases"

	"toolgate/internal/rawjson"
	"toolgate/internal/schema"
)

// CheckLookalikes refuses names that differ from another only in letter case.
// Go, .NET and 1C read "PRICE" as "price", so a rule or a person could judge
// one value while the server acts on the other.
func CheckLookalikes(arguments jsontext.Value, declared schema.Arguments) error {
	fold := cases.Fold()
	spellings := map[string]string{}
	for _, name := range declared.Names() {
		spellings[fold.String(name)] = name
	}
	return lookalikes(arguments, fold, spellings, declared)
}

func lookalikes(value jsontext.Value, fold cases.Caser, spellings map[string]string, declared schema.Arguments) error {
	inner := rawjson.Elements(value)
	for _, m := range rawjson.Members(value) {
		folded := fold.String(m.Name)
		if other, seen := spellings[folded]; seen && !declared.Has(m.Name) {
			return fmt.Errorf("%q differs from %q only in letter case; send just one, as the schema spells it", m.Name, other)
		}
		spellings[folded] = m.Name
		inner = append(inner, m.Value)
	}
	for _, v := range inner {
		if kind := v.Kind(); kind == '{' || kind == '[' {
			if err := lookalikes(v, fold, map[string]string{}, schema.Arguments{}); err != nil {
				return err
			}
		}
	}
	return nil
}
