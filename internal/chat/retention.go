package chat

import (
	"context"
	"time"

	"toolgate/internal/catalog"
	"toolgate/internal/clock"
	"toolgate/internal/config"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	tidyEvery = time.Minute
	// ageTogether bounds the whole results that are in memory at once.
	ageTogether = 100
)

// trim keeps a stored history within chat_size. A call that waits stays, for its outcome.
func (t *turn) trim(tx *store.Tx) error {
	stored := func(r *record) int { return r.storedSize }
	_, dropped := t.history.shed(t.history.weight(stored)-int(t.host.catalog.Limits().ChatSize), stored, (*record).awaits)
	for _, turn := range dropped {
		if err := tx.DeleteMessages(t.chat.ChatID, turn[0].Seq, turn.lastSeq()); err != nil {
			return err
		}
	}
	return nil
}

// Keep keeps the histories within their retention, until ctx ends. It is for the leading replica.
func (h *Host) Keep(ctx context.Context) {
	for {
		if err := h.age(ctx); err != nil && ctx.Err() == nil {
			h.logger.Error("could not tidy the histories", "error", err)
		}
		if !clock.Sleep(ctx, tidyEvery) {
			return
		}
	}
}

// age leaves of each result that has outlived result_retention what the log would keep.
func (h *Host) age(ctx context.Context) error {
	snapshot := h.catalog.Snapshot()
	before := time.Now().Add(-snapshot.Settings.Limits.ResultRetention.Std())
	return h.db.Chore(ctx, func(tx *store.Tx, limit int) (bool, error) {
		old, err := tx.WholeMessages(before, min(limit, ageTogether))
		for i := 0; i < len(old) && err == nil; i++ {
			err = ageResult(tx, snapshot, old[i])
		}
		return len(old) > 0, err
	})
}

func ageResult(tx *store.Tx, snapshot *catalog.Snapshot, m store.Message) error {
	r, err := readRecord(m)
	if err != nil {
		return err
	}
	r.Result, r.Parts, r.wholeSince = shorten(r.Result, int(snapshot.Settings.Limits.LogBodySize)), nil, time.Time{}
	ref, _ := tool.ParseRef(r.Tool)
	if server := snapshot.Servers[ref.Server]; r.Private || server != nil && server.Spec.Log == config.LogMetadata {
		r.Result, r.Arguments = "[The call ended as "+string(r.Status)+". Its arguments and its result are no longer kept.]", ""
		if err := eraseArguments(tx, m.ChatID, r); err != nil {
			return err
		}
	}
	return r.write(tx, m.ChatID)
}

// eraseArguments takes a call's arguments out of the reply that made it. The
// provider's own form of that reply has them too, and so goes.
func eraseArguments(tx *store.Tx, id store.ChatID, erased *record) error {
	m, err := tx.Message(id, erased.Step)
	if m == nil {
		return err
	}
	reply, err := readRecord(*m)
	if err != nil {
		return err
	}
	reply.Verbatim = nil
	for i, c := range reply.Calls {
		if c.ID == erased.ModelID {
			reply.Calls[i].Arguments = "{}"
		}
	}
	return reply.write(tx, id)
}
