package store_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"toolgate/internal/config"
	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
	"toolgate/internal/tool"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var noon = time.Date(2026, time.March, 10, 12, 0, 0, 0, time.UTC)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func clinic(tx *store.Tx) error {
	return errors.Join(
		tx.PutSettings(config.Settings{Limits: config.Limits{CallsInFlight: 7}}),
		tx.PutCredential(store.Credential{Name: "login", Spec: config.Credential{Type: "bearer", Token: new("plain")}, Sealed: []byte{0, 0xff, '1'}}),
		tx.PutServer("crm", config.Server{Title: "Клиенты'); --", Credential: "login", Token: "plain", Only: []string{}, Prefix: new("")}),
		tx.PutAgent("reception", config.Agent{Key: "plain", Grants: map[string]config.Grant{"crm/docs/print": {Right: tool.Allow}}}),
		tx.AddKey(store.Key{ID: "live", Kind: store.ConnectorKey, Owner: "crm", Hash: "a", CreatedAt: noon}),
		tx.AddKey(store.Key{ID: "old", Kind: store.ConnectorKey, Owner: "crm", Hash: "b", CreatedAt: noon}),
		tx.RevokeKey("old", noon),
	)
}

func TestConfigComesBackWholeAndWithoutSecrets(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		storetest.Write(t, db, clinic)
		equal(t, storetest.Get(t, db, (*store.Tx).Config), store.Config{
			Settings:    config.Settings{Limits: config.Limits{CallsInFlight: 7}},
			Credentials: map[string]store.Credential{"login": {Name: "login", Spec: config.Credential{Type: "bearer"}, Sealed: []byte{0, 0xff, '1'}}},
			Servers:     map[string]store.Server{"crm": {Name: "crm", Spec: config.Server{Title: "Клиенты'); --", Credential: "login", Only: []string{}, Prefix: new("")}}},
			Agents:      map[string]config.Agent{"reception": {Grants: map[string]config.Grant{"crm/docs/print": {Right: tool.Allow}}}},
			Models:      map[string]store.Model{},
			Trials:      map[string]config.Agent{},
			Keys: []store.Key{
				{ID: "live", Kind: store.ConnectorKey, Owner: "crm", Hash: "a", CreatedAt: noon},
				{ID: "old", Kind: store.ConnectorKey, Owner: "crm", Hash: "b", CreatedAt: noon, RevokedAt: noon},
			},
		})
	})
}

func TestFailedWriteChangesNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		err := db.Write(t.Context(), func(tx *store.Tx) error { return errors.Join(clinic(tx), tx.DeleteCredential("login")) })
		if err == nil {
			t.Fatal("a credential in use was deleted")
		}
		equal(t, len(storetest.Get(t, db, (*store.Tx).Config).Servers), 0)
	})
}

func TestReplacingAServerKeepsItsState(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		health := store.Health{Reason: "refused", LostAt: noon}
		storetest.Write(t, db, func(tx *store.Tx) error {
			return errors.Join(clinic(tx), tx.SetDisabled("crm", true), tx.SetHealth("crm", health), tx.PutServer("crm", config.Server{}))
		})
		equal(t, storetest.Get(t, db, (*store.Tx).Config).Servers["crm"], store.Server{Name: "crm", Disabled: true, Health: health})
	})
}

func TestDeletedServerLeavesOnlyRevokedKeys(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		storetest.Write(t, db, func(tx *store.Tx) error { return errors.Join(clinic(tx), tx.DeleteServers("crm")) })
		stored := storetest.Get(t, db, (*store.Tx).Config)
		equal(t, len(stored.Agents["reception"].Grants), 0)
		equal(t, stored.Keys, []store.Key{{ID: "old", Kind: store.ConnectorKey, Owner: "crm", Hash: "b", CreatedAt: noon, RevokedAt: noon}})
	})
}

func TestFunctionNameStaysWithItsToolWhileUnlisted(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		find, other := store.Tool{Name: "find", Definition: "{}"}, store.Tool{Name: "other", Definition: "{}"}
		name := func(listed store.Tool) (named bool) {
			storetest.Write(t, db, func(tx *store.Tx) (err error) {
				if err := tx.PutTools("crm", []store.Tool{listed}); err != nil {
					return err
				}
				named, err = tx.SetFunction(tool.Ref{Server: "crm", Name: listed.Name}, "crm", "crm__find")
				return err
			})
			return named
		}
		storetest.Write(t, db, clinic)
		equal(t, []bool{name(find), name(other)}, []bool{true, false})

		storetest.Write(t, db, func(tx *store.Tx) error {
			return errors.Join(tx.PutTools("crm", []store.Tool{other, find}), tx.ReleaseFunctions("crm", "crm", 64))
		})
		find.Function = "crm__find"
		equal(t, storetest.Get(t, db, func(tx *store.Tx) ([]store.Tool, error) { return tx.Tools("crm") }), []store.Tool{other, find})

		storetest.Write(t, db, func(tx *store.Tx) error { return tx.ReleaseFunctions("crm", "new", 64) })
		equal(t, len(storetest.Get(t, db, (*store.Tx).UnnamedTools)), 2)
	})
}

func TestConversationKeepsItsFirstContextUntilItIsForgotten(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		read := func(tx *store.Tx) (*store.Conversation, error) { return tx.Conversation("reception", "c1") }
		storetest.Write(t, db, clinic)
		for _, context := range []string{`{"n":1}`, `{"n":2}`} {
			storetest.Write(t, db, func(tx *store.Tx) error {
				_, err := tx.OpenConversation(store.Conversation{Agent: "reception", ID: "c1", Context: context, UsedAt: noon})
				return err
			})
		}
		equal(t, storetest.Get(t, db, read).Context, `{"n":1}`)

		idle := func(tx *store.Tx) ([]store.Conversation, error) {
			return tx.IdleConversations(noon.Add(time.Minute), 10)
		}
		equal(t, len(storetest.Get(t, db, idle)), 1)
		storetest.Write(t, db, func(tx *store.Tx) error { return tx.TouchConversation("reception", "c1", noon.Add(time.Hour)) })
		equal(t, len(storetest.Get(t, db, idle)), 0)

		storetest.Write(t, db, func(tx *store.Tx) error { return tx.DeleteAgent("reception") })
		equal(t, storetest.Get(t, db, read), nil)
	})
}

func logged(agent string, status tool.Status, at time.Time) store.Call {
	c := store.Call{
		ID: store.NewCallID(at), Agent: agent, Tool: tool.Ref{Server: "crm", Name: "find"}, Status: status,
		Arguments: store.Body{Text: `{"order":7300000000000000123}`, Size: 29}, StartedAt: at,
	}
	if status.Final() {
		c.FinishedAt = at
	}
	return c
}

func save(t *testing.T, db *store.DB, calls ...store.Call) {
	t.Helper()
	storetest.Write(t, db, func(tx *store.Tx) error { return tx.SaveCalls(calls...) })
}

func find(t *testing.T, db *store.DB, filter store.CallFilter) []store.Call {
	t.Helper()
	return storetest.Get(t, db, func(tx *store.Tx) ([]store.Call, error) { return tx.Calls(filter, 10) })
}

func TestLogIsFilteredNewestFirst(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		a, b, c := logged("a", tool.OK, noon), logged("b", tool.Denied, noon.Add(time.Second)), logged("a", tool.OK, noon.Add(time.Hour))
		save(t, db, b, c, a)
		equal(t, find(t, db, store.CallFilter{Server: "crm", Tool: "find"}), []store.Call{c, b, a})
		equal(t, find(t, db, store.CallFilter{Agent: "a", Before: c.ID}), []store.Call{a})
		equal(t, find(t, db, store.CallFilter{Status: tool.Denied}), []store.Call{b})
		equal(t, find(t, db, store.CallFilter{Since: b.StartedAt, Until: c.StartedAt}), []store.Call{b})
	})
}

func TestCountsCoverAWeekAndOutliveTheLog(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		finishing := logged("a", tool.Running, noon.Add(-time.Hour))
		save(t, db, finishing, logged("a", tool.OK, noon.AddDate(0, 0, -7)), logged("a", tool.OK, noon.AddDate(0, 0, -6)))
		finishing.Status, finishing.FinishedAt = tool.OK, noon.Add(-time.Minute)
		running := logged("a", tool.Running, noon)
		save(t, db, finishing, running, logged("a", tool.Error, noon))
		storetest.Write(t, db, func(tx *store.Tx) error {
			_, err := store.DeletingCalls(noon.Add(time.Hour))(tx, 100)
			return err
		})
		equal(t, find(t, db, store.CallFilter{}), []store.Call{running})
		equal(t, storetest.Get(t, db, func(tx *store.Tx) (map[string]store.Week, error) { return tx.Weeks("crm", noon) }),
			map[string]store.Week{"find": {0: 1, 6: 2}})

		save(t, db, logged("a", tool.Error, noon.AddDate(0, 0, 1)))
		storetest.Write(t, db, func(tx *store.Tx) error { return tx.PutServer("crm", config.Server{}) })
		storetest.Write(t, db, func(tx *store.Tx) error { return tx.PutServer("idle", config.Server{}) })
		crm := store.LastCalls{Any: noon.AddDate(0, 0, 1), Success: finishing.FinishedAt}
		for server, want := range map[string]map[string]store.LastCalls{"": {"crm": crm, "idle": {}}, "crm": {"crm": crm}} {
			equal(t, storetest.Get(t, db, func(tx *store.Tx) (map[string]store.LastCalls, error) { return tx.LastCalls(server) }), want)
		}
	})
}

func TestCallIDsSortByTime(t *testing.T) {
	ids := []string{store.NewCallID(noon), store.NewCallID(noon.Add(time.Microsecond)), store.NewCallID(noon.AddDate(200, 0, 0))}
	if !slices.IsSorted(ids) {
		t.Errorf("out of order: %v", ids)
	}
}

func TestDatabaseOfANewerReleaseIsRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "data #1 100%.db")
	db, err := store.OpenSQLite(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	raw, err := sql.Open("sqlite", file)
	if err != nil {
		t.Fatal(err)
	}
	_, err = raw.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	if err := errors.Join(err, raw.Close(), db.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := store.OpenSQLite(t.Context(), file); err == nil || !strings.Contains(err.Error(), "newer Toolgate") {
		t.Errorf("got %v, want a refusal that names the newer release", err)
	}
}
