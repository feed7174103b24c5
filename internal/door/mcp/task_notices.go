package mcp

import (
	"context"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/fault"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// maxWatchedTasks bounds the reads that one change costs a subscription.
const maxWatchedTasks = 100

// A taskWatch is the part of a subscription that tells of tasks.
type taskWatch struct {
	x   *exchange
	ids []string

	cancel context.CancelFunc
	sender sync.WaitGroup
}

// watchTasks agrees to those of the request's taskIds that are the agent's own.
// If it returns nil, the request has been refused.
func (x *exchange) watchTasks(m mcpwire.Message) *taskWatch {
	w, asked := &taskWatch{x: x}, m.Params.Object("notifications").Get("taskIds")
	if rawjson.IsAbsent(asked) {
		return w
	}
	elements := rawjson.First(asked, maxWatchedTasks+1)
	var invalid *mcpwire.Error
	if !x.takesTasks(m.Params.Object("_meta")) {
		invalid = errTasksUndeclared()
	} else if asked.Kind() != '[' || len(elements) > maxWatchedTasks {
		invalid = mcpwire.Errorf(mcpwire.CodeInvalidParams, `"taskIds" must be an array of at most %d ids. Open another subscription for more.`, maxWatchedTasks)
	}
	if invalid != nil {
		x.reject(modernStatus(invalid), m.ID, invalid)
		return nil
	}
	for _, element := range elements {
		switch t, err := x.Gate.Task(x.request.Context(), x.key.Owner, rawjson.Unquote(element)); {
		case err != nil && !fault.Is(err, fault.NotFound):
			x.refuse(m.ID, err)
			return nil
		case err == nil && !slices.Contains(w.ids, t.CallID):
			w.ids = append(w.ids, t.CallID)
		}
	}
	return w
}

// among adds the tasks to the notifications that a subscription acknowledges.
func (w *taskWatch) among(accepted jsontext.Value) jsontext.Value {
	if len(w.ids) == 0 {
		return accepted
	}
	quoted := make([]jsontext.Value, len(w.ids))
	for i, id := range w.ids {
		quoted[i] = rawjson.Quote(id)
	}
	return rawjson.Members(accepted).With("taskIds", rawjson.Array(quoted...)).JSON()
}

// start follows the acknowledgement. Each task is sent as it stands, since it may
// have ended before the caller listened, and then whenever it changes.
func (w *taskWatch) start(subscription jsontext.Value) {
	if len(w.ids) == 0 {
		return
	}
	ctx, cancel := context.WithCancel(w.x.request.Context())
	w.cancel = cancel
	w.sender.Go(func() { w.send(ctx, subscription) })
}

// stop returns once nothing more will be sent.
func (w *taskWatch) stop() {
	if w.cancel != nil {
		w.cancel()
		w.sender.Wait()
	}
}

func (w *taskWatch) send(ctx context.Context, subscription jsontext.Value) {
	x := w.x
	changed, stop := x.Gate.WatchTasks(w.ids)
	defer stop()
	told := map[string]string{}
	for open := slices.Clone(w.ids); len(open) > 0; {
		open = slices.DeleteFunc(open, func(id string) (over bool) {
			t, err := x.Gate.Task(ctx, x.key.Owner, id)
			if err != nil {
				return fault.Is(err, fault.NotFound)
			}
			if task := x.detailsOf(t); string(task.JSON()) != told[id] {
				x.reply.Notify(mcpwire.MethodTaskChanged, mcpwire.WithMeta(task, mcpwire.MetaSubscription, subscription))
				x.Gate.GiveTask(ctx, t, nil)
				told[id] = string(task.JSON())
			}
			if t.Status.Final() {
				delete(told, id)
			}
			return t.Status.Final()
		})
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}
