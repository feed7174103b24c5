package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/semaphore"

	"toolgate/internal/clock"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// shelving goes on beside discovery, so that a long or broken list of resources
// never keeps a server's tools from anyone.
type shelving struct {
	reading clock.Chore
	turn    *semaphore.Weighted // held from reading to publishing
	trouble atomic.Pointer[string]
}

func newShelving() *shelving { return &shelving{turn: semaphore.NewWeighted(1)} }

// ShelfTrouble says why the server's prompts or resources could not be reread, or is "".
func (c *Connection) ShelfTrouble() string {
	if trouble := c.discovery.shelving.trouble.Load(); trouble != nil {
		return *trouble
	}
	return ""
}

// RereadShelf brings the shelf up to date. [Connection.ShelfTrouble] says if it could not.
func (c *Connection) RereadShelf(ctx context.Context) {
	if c.discovery.shelving.turn.Acquire(ctx, 1) != nil {
		return
	}
	defer c.discovery.shelving.turn.Release(1)
	trouble, err := "", c.readShelf(ctx)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		trouble = c.Explain(err)
	}
	if trouble != "" && c.ShelfTrouble() == "" {
		c.logger.Warn("could not reread the server's prompts or resources", "reason", trouble)
	}
	c.discovery.shelving.trouble.Store(&trouble)
}

// readShelf publishes the shelf if it has changed.
func (c *Connection) readShelf(ctx context.Context) error {
	snapshot := c.catalog.Snapshot()
	server := snapshot.Connected[c.endpoint.Server]
	source, hasShelf := c.Source.(tool.Shelver)
	if !hasShelf || server == nil || server.Connection != c || server.Disabled || server.wanted == (tool.Wanted{}) {
		return nil
	}
	timeout := snapshot.Settings.Limits.CallTimeout
	listCtx, cancel := context.WithTimeoutCause(ctx, timeout.Std(), fmt.Errorf("it did not list them within %v", timeout))
	defer cancel()
	shelf, unread := source.Shelf(listCtx, server.wanted, server.Shelf.Shelf)
	shelf.Prompts, shelf.Resources, shelf.Templates = vetEntries(shelf.Prompts, "name"), vetEntries(shelf.Resources, "uri"), vetEntries(shelf.Templates, "uriTemplate")
	contents, err := json.Marshal(shelf, rawjson.Tolerant)
	if err != nil {
		return err
	}
	contents = c.Redactor.JSON(contents)
	digest := fmt.Sprintf("%x", sha256.Sum256(contents))
	if digest == server.Shelf.digest {
		return unread
	}
	err = c.catalog.options.DB.Write(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.LockConfig(), tx.PutShelf(server.Name, digest, string(contents)), tx.Revise())
	})
	if err == nil {
		err = c.catalog.Publish(ctx)
	}
	return errors.Join(unread, err)
}
