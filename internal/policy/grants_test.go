package policy_test

import (
	"testing"

	"toolgate/internal/config"
	"toolgate/internal/policy"
	"toolgate/internal/tool"
)

func TestAnExactNameBeatsTheStarAndNoGrantDenies(t *testing.T) {
	grants := policy.NewGrants(map[string]config.Grant{
		"crm/*": {Right: tool.Allow}, "crm/erase": {Right: tool.Deny}, "crm/blank": {},
		"docs/*": {Right: tool.Deny}, "docs/a/print": {Right: tool.Allow},
		"shop/sell": {Right: tool.Deny},
	})
	for name, want := range map[string]bool{
		"crm/find": true, "crm/erase": false, "crm/blank": false, "crm2/find": false,
		"docs/a/print": true, "docs/A/print": false, "docs/a": false, "shop/buy": false,
	} {
		if ref, _ := tool.ParseRef(name); grants.Offers(ref) != want {
			t.Errorf("Offers(%s) = %v", name, !want)
		}
	}
	for server, want := range map[string]bool{"crm": true, "docs": true, "shop": false, "other": false} {
		if grants.Reach(server) != want {
			t.Errorf("Reach(%s) = %v", server, !want)
		}
	}
}
