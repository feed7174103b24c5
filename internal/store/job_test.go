package store_test

import (
	"errors"
	"testing"
	"time"

	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
	"toolgate/internal/tool"
)

func TestAJobIsKeptUntilItsCallEnds(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		plain := logged("reception", tool.Running, noon)
		job := store.Job{Call: logged("reception", tool.Running, noon), Handle: `"Задача 7"`, Address: "a", Pause: time.Hour, Deadline: noon.Add(72 * time.Hour)}
		storetest.Write(t, db, func(tx *store.Tx) error {
			return errors.Join(tx.SaveCalls(plain), tx.AddApproval(store.Approval{Call: job.Call, ExpiresAt: noon}), tx.AddJob(job))
		})
		byID := func(id string) *store.Job {
			return storetest.Get(t, db, func(tx *store.Tx) (*store.Job, error) { return tx.Job(id) })
		}
		equal(t, storetest.Get(t, db, (*store.Tx).Jobs), []store.Job{job})
		equal(t, []*store.Job{byID(job.ID), byID(plain.ID)}, []*store.Job{&job, nil})
		equal(t, storetest.Get(t, db, (*store.Tx).Abandoned), []string{plain.ID})
		equal(t, storetest.Get(t, db, func(tx *store.Tx) ([]store.Repeatable, error) { return tx.Repeatables(noon) }),
			[]store.Repeatable{{Agent: "reception", Tool: job.Tool, Expires: job.Deadline}})
		equal(t, len(storetest.Get(t, db, func(tx *store.Tx) ([]store.Overdue, error) { return tx.Overdue(job.Deadline, 9) })), 0)

		storetest.Write(t, db, func(tx *store.Tx) error {
			_, err := tx.Move(store.Move{ID: job.ID, From: []tool.Status{tool.Running}, To: tool.OK, At: noon})
			return err
		})
		equal(t, byID(job.ID), nil)
	})
}

func TestACallsQuestionsAreKeptUntilItEnds(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		c := logged("reception", tool.Running, noon)
		ask := func(tx *store.Tx) error { return tx.SetQuestions(c.ID, `{"кто":{}}`, noon) }
		read := func(tx *store.Tx) (store.Inquiry, error) { return tx.Inquiry(c.ID) }
		equal(t, storetest.Get(t, db, read), store.Inquiry{})
		storetest.Write(t, db, func(tx *store.Tx) error {
			return errors.Join(tx.AddApproval(store.Approval{Call: c, ExpiresAt: noon, Answerable: "f"}), ask(tx))
		})
		equal(t, storetest.Get(t, db, read), store.Inquiry{Answerable: "f", Questions: `{"кто":{}}`, AskedAt: noon})

		storetest.Write(t, db, func(tx *store.Tx) error {
			_, err := tx.Move(store.Move{ID: c.ID, From: []tool.Status{tool.Running}, To: tool.OK, At: noon})
			return errors.Join(err, ask(tx))
		})
		equal(t, storetest.Get(t, db, read).Questions, "")
	})
}
