package call

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/fault"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// collectWindow is how long a repeat can fetch an outcome that its caller missed.
const collectWindow = 10 * time.Minute

// An Identity is what makes two requests the same call.
type Identity struct {
	Agent, Conversation string
	Tool                tool.Ref
	Context, Arguments  jsontext.Value
	// Key is the caller's Idempotency-Key, if it sent one.
	Key string
	// MayWait is set if such a call may be stored, and so perhaps by another replica just now.
	MayWait bool
}

func (id Identity) fingerprint() string {
	return Digest(id.Agent, id.Conversation, id.Tool.String(), rawjson.Canonical(id.Context), rawjson.Canonical(id.Arguments))
}

// likeness is the same for calls that a person would take for one, whoever asked
// and however the numbers are spelt.
func (id Identity) likeness() string {
	arguments := id.Arguments.Clone()
	_ = arguments.Canonicalize(jsontext.CanonicalizeRawInts(false)) // they were checked to be JSON
	return Digest(id.Agent, id.Tool.String(), string(arguments))
}

func (id Identity) key(callID string) store.IdempotencyKey {
	return store.IdempotencyKey{Agent: id.Agent, Key: id.Key, Fingerprint: id.fingerprint(), CallID: callID}
}

// Digest returns a hash of texts that have no NUL.
func Digest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		hash.Write(append([]byte(text), 0))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Earlier returns the id of the call that a request repeats, or "". It costs
// nothing unless the request has a key, or its tool may wait or lately has.
func (l *Log) Earlier(ctx context.Context, id Identity) (string, error) {
	if id.Key == "" && !id.MayWait && !l.repeatable.has(id.Agent, id.Tool) {
		return "", nil
	}
	mark := l.giving.mark()
	earlier, err := store.Get(ctx, l.db, func(tx *store.Tx) (string, error) {
		earlier, _, err := l.earlier(tx, mark, id)
		return earlier, err
	})
	if err != nil || earlier == "" || id.Key == "" {
		return earlier, err
	}
	// From now on the key stands for the call that it joined.
	return l.enter(ctx, id, func(*store.Tx) (string, error) { return earlier, nil })
}

// Hold stores a call as pending, and returns its id. If it has become a repeat
// meanwhile, it stores nothing and returns the earlier call's id.
func (l *Log) Hold(ctx context.Context, id Identity, a store.Approval) (string, error) {
	a.Status, a.Fingerprint, a.Likeness = tool.Pending, id.fingerprint(), id.likeness()
	l.repeatable.add(id.Agent, id.Tool, a.ExpiresAt)
	entered, err := l.enter(ctx, id, func(tx *store.Tx) (string, error) {
		calls, size, err := tx.Waiting(a.Agent)
		switch limits := l.limits(); {
		case err != nil:
			return "", err
		case calls >= limits.WaitingCalls:
			return "", fault.New(fault.Limited, "The agent is at its waiting_calls limit of %d", limits.WaitingCalls)
		case size+len(a.WholeArguments) > int(limits.WaitingSize):
			return "", fault.New(fault.Limited, "The agent's waiting calls are at their waiting_size limit of %v", limits.WaitingSize)
		}
		if err := tx.AddApproval(a); err != nil {
			return "", err
		}
		return a.ID, tx.Announce(store.CallWaits, a.ID, a.StartedAt)
	})
	if entered == a.ID {
		l.announce(a.Call)
	}
	return entered, err
}

// Begin is [Log.Hold] for a call that has a key and may run at once.
func (l *Log) Begin(ctx context.Context, id Identity, c store.Call) (string, error) {
	c.Status = tool.Running
	entered, err := l.enter(ctx, id, func(tx *store.Tx) (string, error) { return c.ID, tx.SaveCalls(c) })
	if entered == c.ID {
		l.announce(c)
	}
	return entered, err
}

// enter returns the call that id repeats, or else the one that add stores, and
// ties id's key to it.
func (l *Log) enter(ctx context.Context, id Identity, add func(*store.Tx) (string, error)) (entered string, _ error) {
	var added bool
	mark := l.giving.mark()
	err := l.write(ctx, func(tx *store.Tx) (err error) {
		if err := tx.Lock("calls of " + id.Agent); err != nil {
			return err
		}
		var byKey bool
		if entered, byKey, err = l.earlier(tx, mark, id); entered == "" && err == nil {
			if err = l.Trouble(); err == nil {
				entered, err = add(tx)
				added = err == nil
			}
		}
		if err != nil || id.Key == "" || byKey {
			return err
		}
		return tx.PutIdempotencyKey(id.key(entered), time.Now())
	})
	if added {
		const reason = "The gateway's database went away as this call was being stored, so it did not run."
		l.doubt(err, store.Move{ID: entered, From: []tool.Status{tool.Pending, tool.Running}, To: tool.Unavailable, Reason: reason, Ours: true})
	}
	if err != nil {
		return "", fmt.Errorf("store a call to %s: %w", id.Tool, err)
	}
	return entered, nil
}

func (l *Log) earlier(tx *store.Tx, mark *given, id Identity) (callID string, byKey bool, err error) {
	if id.Key != "" {
		used, err := tx.IdempotencyKey(id.Agent, id.Key, time.Now().Add(-l.limits().ResultRetention.Std()))
		switch {
		case err != nil:
			return "", false, err
		case used != nil && used.Fingerprint != id.fingerprint():
			return "", false, fault.New(fault.Conflict, "This Idempotency-Key was used with another tool, other arguments or in another conversation. Use a new key for a new call.")
		case used != nil:
			return used.CallID, true, nil
		}
	}
	// With no conversation, the one who missed an outcome may be someone else.
	var collectSince time.Time
	if id.Conversation != "" {
		collectSince = time.Now().Add(-collectWindow)
	}
	callID, err = tx.Repeated(id.fingerprint(), collectSince, id.Key != "")
	if callID != "" && l.giving.since(mark, callID) {
		callID = ""
	}
	return callID, false, err
}
