package store_test

import (
	"errors"
	"testing"

	"toolgate/internal/config"
	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
	"toolgate/internal/tool"
)

func TestABuiltInServerNeedsNoRowForItsGrantsOrItsWaitingCalls(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		waiting := func(server string) store.Approval {
			return store.Approval{ExpiresAt: noon, Call: store.Call{ID: store.NewCallID(noon), Agent: "reception", Tool: tool.Ref{Server: server, Name: "x"}, Status: tool.Pending, StartedAt: noon}}
		}
		orphan := waiting("crm")
		storetest.Write(t, db, func(tx *store.Tx) error {
			return errors.Join(
				tx.PutServer("crm", config.Server{}),
				tx.PutAgent("reception", config.Agent{Grants: map[string]config.Grant{"crm/*": {Right: tool.Allow}, "platform/*": {Right: tool.Confirm}}}),
				tx.AddApproval(orphan), tx.AddApproval(waiting(tool.PlatformServer)), tx.AddApproval(waiting(tool.TelegramServer)),
				tx.DeleteServers("crm"),
			)
		})
		equal(t, storetest.Get(t, db, (*store.Tx).Config).Agents["reception"].Grants, map[string]config.Grant{"platform/*": {Right: tool.Confirm}})
		equal(t, storetest.Get(t, db, (*store.Tx).Orphaned), []string{orphan.ID})
	})
}
