package store_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
	"toolgate/internal/tool"
)

func TestEachTargetHasItsOwnQueueOfWhatIsStillTrue(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		second := func(n int) time.Time { return start.Add(time.Duration(n) * time.Second) }
		write := func(write func(*store.Tx) error) { t.Helper(); storetest.Write(t, db, write) }
		want := func(target string, now time.Time, want ...string) []store.Notice {
			t.Helper()
			notices := storetest.Get(t, db, func(tx *store.Tx) ([]store.Notice, error) { return tx.Notices(target, now, 10) })
			var got []string
			for _, n := range notices {
				got = append(got, n.Event+" "+n.Subject+n.Data+n.Tool.Name)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%q has %q, want %q", target, got, want)
			}
			return notices
		}
		hold := func(tx *store.Tx, id string, status tool.Status) error {
			c := store.Call{ID: id, Agent: "desk", Tool: tool.Ref{Server: "crm", Name: "/cancel"}, Status: status, StartedAt: start}
			return errors.Join(tx.AddApproval(store.Approval{Call: c, ExpiresAt: second(60)}), tx.Announce(store.CallWaits, id, start))
		}
		const waits, offline, online = "call.pending call_1/cancel", "server.offline crm{}", "server.online crm{}"

		write(func(tx *store.Tx) error {
			err := errors.Join(tx.PutServer("crm", config.Server{}), hold(tx, "call_1", tool.Pending), hold(tx, "call_2", tool.Approved))
			for i, event := range []string{store.ServerReturned, store.ServerOffline, store.ServerOffline, store.ServerReturned} {
				err = errors.Join(err, tx.AnnounceHealth(event, "crm", "{}", second(i+1)))
			}
			return err
		})
		ids := storetest.Get(t, db, (*store.Tx).Announced)
		write(func(tx *store.Tx) error {
			return errors.Join(tx.HandOut(ids, []string{"a", "b", "removed"}), tx.KeepTargets([]string{"a", "b"}))
		})
		want("", start)
		want("removed", start)
		want("a", second(60), offline, online)
		first := want("a", start, waits, offline, online)[0].ID

		backoff := store.Backoff{Attempts: 3, Due: second(9)}
		write(func(tx *store.Tx) error { return tx.Postpone("a", first, backoff) })
		for target, want := range map[string]store.Backoff{"a": backoff, "b": {}} {
			if got := storetest.Get(t, db, func(tx *store.Tx) (store.Backoff, error) { return tx.Backoff(target) }); got != want {
				t.Errorf("%s backs off by %v, want %v", target, got, want)
			}
		}

		write(func(tx *store.Tx) error { return tx.DeleteNotices("a", []string{first}) })
		want("a", start, offline, online)
		want("b", start, waits, offline, online)
		write(func(tx *store.Tx) error {
			givenUp, err := tx.SweepNotices("a", start, second(3))
			trimmed, trimErr := tx.TrimNotices("b", 2)
			if givenUp != 1 || trimmed != 2 {
				t.Errorf("%d were given up and %d trimmed, want 1 and 2", givenUp, trimmed)
			}
			return errors.Join(err, trimErr)
		})
		want("a", start, online)
		want("b", start, offline, online)
	})
}
