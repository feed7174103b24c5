package store_test

import (
	"errors"
	"testing"

	"toolgate/internal/config"
	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
)

func TestAShelfGoesWithItsServerAndInterestsWithTheirSession(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		wanted := store.Interests{LogLevel: "info", URIs: []string{"file:///ціни'.md"}}
		interests := func(tx *store.Tx) (store.Interests, error) { return tx.Interests("reception", "one") }
		storetest.Write(t, db, func(tx *store.Tx) error {
			err := errors.Join(
				tx.PutServer("crm", config.Server{}), tx.PutServer("wiki", config.Server{}),
				tx.PutAgent("reception", config.Agent{Prompts: []string{"crm"}, Resources: []string{"crm", "wiki"}}),
				tx.PutShelf("crm", "a", "{}"), tx.PutShelf("wiki", "b", "{}"), tx.PutShelf("wiki", "c", `{"logs":true}`),
				tx.DeleteServers("crm"),
			)
			_, openErr := tx.OpenConversation(store.Conversation{Agent: "reception", ID: "one", Context: "{}", UsedAt: noon})
			return errors.Join(err, openErr, tx.PutInterests("reception", "one", store.Interests{}), tx.PutInterests("reception", "one", wanted))
		})
		agent := storetest.Get(t, db, (*store.Tx).Config).Agents["reception"]
		equal(t, append(agent.Prompts, agent.Resources...), []string{"wiki"})
		equal(t, storetest.Get(t, db, (*store.Tx).ShelfDigests), map[string]string{"wiki": "c"})
		equal(t, storetest.Get(t, db, func(tx *store.Tx) (string, error) { return tx.Shelf("wiki") }), `{"logs":true}`)
		equal(t, storetest.Get(t, db, interests), wanted)

		storetest.Write(t, db, func(tx *store.Tx) error {
			_, err := tx.DeleteConversation("reception", "one")
			return err
		})
		equal(t, storetest.Get(t, db, interests), store.Interests{})
	})
}
