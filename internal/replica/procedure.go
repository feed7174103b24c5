package replica

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"toolgate/internal/fault"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// eachPatience bounds the wait for replicas whose answers only help.
const eachPatience = time.Second

var errUnanswered = fault.New(fault.Unavailable, "Another replica of the gateway did not answer. Try again shortly.")

// A Procedure is a function that one replica can have another run. In and Out
// travel as JSON, and an error as its [fault.Error].
type Procedure[In, Out any] struct {
	set  *Set
	name string
	do   func(context.Context, In) (Out, error)
	once bool
}

type question[In any] struct {
	// Subject is the name whose owner must answer, if it is for one.
	Subject string `json:"subject,omitzero"`
	Hops    int    `json:"hops"`
	In      In     `json:"in"`
}

type answer[Out any] struct {
	Out   Out          `json:"out"`
	Fault *fault.Error `json:"fault,omitzero"`
}

// Offer returns a procedure, whose name is the same on every replica. Use it before [Set.Join].
// If a replica dies before it answers, the question is asked anew, so do may run twice.
func Offer[In, Out any](s *Set, name string, do func(context.Context, In) (Out, error)) Procedure[In, Out] {
	return Procedure[In, Out]{set: s, name: name, do: do}.offer()
}

// OfferOnce is [Offer] for what must not be done twice. If its answer is lost, the error is [fault.Unknown].
func OfferOnce[In, Out any](s *Set, name string, do func(context.Context, In) (Out, error)) Procedure[In, Out] {
	return Procedure[In, Out]{set: s, name: name, do: do, once: true}.offer()
}

func (p Procedure[In, Out]) offer() Procedure[In, Out] {
	p.set.Handle(p.name, http.HandlerFunc(p.serve))
	return p
}

// At runs it on a replica, or on this one if that has gone.
func (p Procedure[In, Out]) At(ctx context.Context, id string, in In) (Out, error) {
	if p.set.Has(id) {
		if out, err := p.ask(ctx, id, question[In]{In: in}); !errors.Is(err, errLeft) {
			return out, err
		}
	}
	return p.do(ctx, in)
}

// AtOwner runs it on the replica that has a name. If none has, this one takes it meanwhile.
func (p Procedure[In, Out]) AtOwner(ctx context.Context, name string, in In) (Out, error) {
	return p.answer(ctx, question[In]{Subject: name, In: in})
}

// AtEach runs it on those of the replicas that answer soon or, given nil, on all the others that do.
func (p Procedure[In, Out]) AtEach(ctx context.Context, ids []string, in In) {
	if p.set == nil {
		return
	}
	if ids == nil {
		ids = slices.Collect(maps.Keys(p.set.members.Load().peers))
	}
	ctx, cancel := context.WithTimeout(ctx, eachPatience)
	defer cancel()
	var asking sync.WaitGroup
	for _, id := range ids {
		asking.Go(func() { _, _ = p.ask(ctx, id, question[In]{In: in}) })
	}
	asking.Wait()
}

func (p Procedure[In, Out]) answer(ctx context.Context, q question[In]) (out Out, err error) {
	if p.set == nil || q.Subject == "" || q.Hops == maxHops {
		return p.do(ctx, q.In)
	}
	here := func() error {
		out, err = p.do(ctx, q.In)
		return err
	}
	there := func(owner string) error {
		out, err = p.ask(ctx, owner, q)
		return err
	}
	err = p.set.atOwner(ctx, q.Subject, q.Hops == 0, here, there)
	return out, err
}

func (p Procedure[In, Out]) ask(ctx context.Context, id string, q question[In]) (Out, error) {
	var a answer[Out]
	q.Hops++
	body, err := json.Marshal(q, rawjson.Tolerant)
	if err != nil {
		return a.Out, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://replica/", bytes.NewReader(body))
	if err != nil {
		return a.Out, err
	}
	response, err := p.set.Send(id, p.name, request)
	if err == nil {
		defer response.Body.Close()
		err = json.UnmarshalRead(response.Body, &a, rawjson.Tolerant)
	}
	switch {
	case err != nil:
		return a.Out, p.unanswered(id, err)
	case a.Fault != nil:
		return a.Out, a.Fault
	}
	return a.Out, nil
}

func (p Procedure[In, Out]) unanswered(id string, err error) error {
	shown := errUnanswered
	if p.once && !errors.Is(err, tool.ErrNotSent) {
		shown = errMayHaveRun
	} else if !p.set.Has(id) {
		err = tool.Mark(err, errLeft)
	}
	return fmt.Errorf("%w (%s: %w)", shown, p.name, err)
}

func (p Procedure[In, Out]) serve(w http.ResponseWriter, r *http.Request) {
	var q question[In]
	var a answer[Out]
	err := json.UnmarshalRead(r.Body, &q, rawjson.Tolerant)
	if err == nil {
		a.Out, err = p.answer(r.Context(), q)
	}
	if err != nil {
		a.Fault = fault.Show(err, p.set.logger)
	}
	_ = json.MarshalWrite(w, a, rawjson.Tolerant) // the asker has gone
}
