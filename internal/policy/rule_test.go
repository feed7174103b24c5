package policy_test

import (
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/policy"
	"toolgate/internal/schema"
	"toolgate/internal/tool"
)

func TestARuleMatchesExactlyAndAFailureNeverFrees(t *testing.T) {
	const yes, no, fails = "matches", "does not match", "fails"
	for _, c := range [][3]string{
		{`args.id == 7300000000000000123`, `{"id":7300000000000000123}`, yes},
		{`args.id == 7300000000000000123`, `{"id":7300000000000000124}`, no},
		{`args.id == 7300000000000000123`, `{"id":7300000000000000123.0}`, fails},
		{`args.id > 5`, `{"id":18446744073709551615}`, yes},
		{`args.id > 5`, `{"id":18446744073709551616}`, fails},
		{`args.ids == [1]`, `{"ids":[1e30]}`, fails},
		{`args.item == {"id": 1}`, `{"item":{"id":1e30}}`, fails},
		{`args.price <= 5000`, `{"price":5000,"id":1e30}`, yes},
		{`args.price <= 5000`, `{"price":5000.5}`, no},
		{`args.price <= 5000`, `{"price":"1"}`, fails},
		{`args.price <= 5000`, `{"price":null}`, fails},
		{`args.price <= 5000`, `{}`, fails},
		{`args.price`, `{"price":1}`, fails},
		{`args.all.all(a, args.all.all(b, a == b))`, `{"all":[` + strings.Repeat("1,", 500) + `1]}`, fails},
		{`context.vip && agent == "reception"`, `{}`, yes},
		{`now.getHours() == 1 && now.getDayOfWeek() == 1`, `{}`, yes},
	} {
		facts := &policy.Facts{
			Agent: "reception", Arguments: jsontext.Value(c[1]), Context: jsontext.Value(`{"vip":true}`),
			Now: time.Date(2026, time.March, 8, 23, 0, 0, 0, time.UTC).In(time.FixedZone("", 2*60*60)),
		}
		for _, then := range []tool.Right{tool.Allow, tool.Confirm, tool.Deny} {
			decides, failed := policy.NewRule(config.Rule{When: c[0], Then: then}).Decides(facts)
			if failed != (c[2] == fails) || decides != (c[2] == yes || failed && then != tool.Allow) {
				t.Errorf("%s then %s on %.40s: decides %v and failed %v, but it %s", c[0], then, c[1], decides, failed, c[2])
			}
		}
	}
}

func TestNamesThatDifferOnlyInCaseAreRefused(t *testing.T) {
	declared := schema.ArgumentsOf(jsontext.Value(`{"allOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"properties":{"price":{},"id":{},"ID":{}}}}}`))
	for arguments, fit := range map[string]bool{
		`{"price":1,"id":2,"ID":3,"other":{"Price":1}}`: true,
		`{"PRICE":1}`:               false,
		`{"note":1,"Note":2}`:       false,
		`{"items":[{"a":1,"A":2}]}`: false,
	} {
		if err := policy.CheckLookalikes(jsontext.Value(arguments), declared); (err == nil) != fit {
			t.Errorf("%s: got %v", arguments, err)
		}
	}
}
