package catalog

import (
	"context"
	"time"

	"toolgate/internal/fault"
	"toolgate/internal/secret"
	"toolgate/internal/store"
)

// Authenticate returns the live key that a caller has presented.
func (s *Snapshot) Authenticate(token string) (store.Key, error) {
	if token == "" {
		return store.Key{}, fault.New(fault.Unauthorized, "A key is needed. Send it as the header Authorization: Bearer KEY.")
	}
	return s.Key(secret.Hash(token))
}

// Key returns the live key with that hash. It reads the clock for a rotated
// one, which so ends on time however old the snapshot is.
func (s *Snapshot) Key(hash string) (store.Key, error) {
	switch key, known := s.keys[hash]; {
	case !known:
		return store.Key{}, fault.New(fault.Unauthorized, "The key is unknown or has been revoked. Ask the gateway's admin for a new one.")
	case !key.Live():
		return store.Key{}, fault.New(fault.Unauthorized, "The key was rotated, and its overlap has ended. Ask the gateway's admin for the new one.")
	default:
		return key, nil
	}
}

// HasKey reports whether the key with that hash is live.
func (s *Snapshot) HasKey(hash string) bool {
	key, known := s.keys[hash]
	return known && key.Live()
}

// Lapsed reports whether a token was rotated, and its overlap has ended.
func (s *Snapshot) Lapsed(token string) bool { return s.keys[secret.Hash(token)].Lapsed() }

// AgentOf returns the agent that a key stands for, if the key is still live.
func (s *Snapshot) AgentOf(key store.Key) (*Agent, error) {
	switch key, err := s.Key(key.Hash); {
	case err != nil:
		return nil, err
	case key.Kind != store.AgentKey:
		return nil, fault.New(fault.Forbidden, "This route takes an agent's key. Make one with `toolgate key create --agent NAME`.")
	default:
		return s.Agents[key.Owner], nil
	}
}

// AgentFor returns a named agent, if the key that asks is still live. keyHash is "" if none does.
func (s *Snapshot) AgentFor(name, keyHash string) (*Agent, error) {
	switch agent := s.Agents[name]; {
	case agent == nil:
		return nil, NoAgent(name)
	case keyHash != "" && !s.HasKey(keyHash):
		return nil, fault.New(fault.Unauthorized, "The key has been revoked. Ask the gateway's admin for a new one.")
	default:
		return agent, nil
	}
}

// NoAgent is the error for an agent that does not exist.
func NoAgent(name string) error {
	return fault.New(fault.NotFound, "There is no agent %q. See `toolgate agent list`.", name)
}

// nextLapse returns when the first of the rotated keys will end, or the zero time.
func (s *Snapshot) nextLapse() (first time.Time) {
	for _, key := range s.keys {
		if key.Rotated() && key.Live() && (first.IsZero() || key.EndsAt.Before(first)) {
			first = key.EndsAt
		}
	}
	return first
}

// awaitLapseLocked has a snapshot published when a rotated key ends, which cuts
// off the links and the streams that were opened with it.
func (c *Catalog) awaitLapseLocked(at time.Time) {
	if c.lapse != nil {
		c.lapse.Stop()
	}
	if !at.IsZero() {
		c.lapse = time.AfterFunc(time.Until(at), c.publishLapse)
	}
}

func (c *Catalog) publishLapse() {
	const retry = time.Second
	err := c.Reload(context.Background())
	c.reloading.Lock()
	defer c.reloading.Unlock()
	if err != nil && !c.closed {
		c.options.Logger.Error("could not cut off what uses a rotated key; trying again", "error", err)
		c.awaitLapseLocked(time.Now().Add(retry))
	}
}
