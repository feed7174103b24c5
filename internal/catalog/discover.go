package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"toolgate/internal/config"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

type discovery struct {
	stale   atomic.Bool
	triedAt atomic.Int64 // Unix nanoseconds
	// haste is how many thousandths early the next reading is, so that servers which started together drift apart.
	haste atomic.Int64

	turn   *semaphore.Weighted // held from reading to storing, so that an older list never wins
	digest [sha256.Size]byte
	tools  *Tools    // as they were published then; another replica may have stored others since
	readAt time.Time // when the last reading that succeeded began
	// unpublished is set while the database has newer tools than the snapshot.
	unpublished bool

	shelving *shelving
}

// rereadDue is sooner for a catalog that is stale, or empty because its
// server may still be warming up.
func (c *Connection) rereadDue() time.Time {
	limits := c.catalog.Limits()
	every := limits.CatalogRefresh
	if c.discovery.stale.Load() || !c.hasTools() {
		every = min(every, limits.ProbeOffline)
	}
	return time.Unix(0, c.discovery.triedAt.Load()).Add(every.Std() - every.Std()/1000*time.Duration(c.discovery.haste.Load()))
}

func (c *Connection) hasTools() bool {
	tools := c.tools()
	return tools != nil && len(tools.All) > 0
}

// tools returns nil if the server is gone.
func (c *Connection) tools() *Tools {
	if server := c.catalog.Snapshot().Servers[c.endpoint.Server]; server != nil {
		return server.Tools
	}
	return nil
}

// Reread brings the catalog up to date, or fails if the server does not list it in good time.
func (c *Connection) Reread(ctx context.Context) error {
	if c.builtIn != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.patience(c.catalog.Limits().ProbeTimeout).Std())
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	err := c.discover(ctx)
	if err != nil {
		c.wake.raise()
	}
	return err
}

// discover reads the server's whole catalog, and publishes it if it has changed.
// Those who ask while a reading is under way share the next one.
func (c *Connection) discover(ctx context.Context) (err error) {
	d, asked := &c.discovery, time.Now()
	if err := d.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer d.turn.Release(1)
	began := time.Now()
	if d.readAt.After(asked) {
		return nil
	}
	d.haste.Store(rand.Int64N(100))
	d.stale.Store(false) // first, so that a notice during the reading counts
	defer func() {
		if err != nil {
			d.stale.Store(true)
		} else {
			d.readAt = began
			c.health.warn("")
		}
		d.triedAt.Store(time.Now().UnixNano())
	}()

	limits := c.catalog.Limits()
	timeout := c.patience(limits.CallTimeout)
	listCtx, cancel := context.WithTimeoutCause(ctx, timeout.Std(), fmt.Errorf("it did not list its tools within %v", timeout))
	defer cancel()
	d.shelving.reading.Ask()
	listed, err := c.Source.List(listCtx)
	if err != nil {
		return err
	}
	digest := digestOf(listed, limits)
	if digest == d.digest && c.tools() == d.tools && !d.unpublished {
		return nil
	}
	tools := make([]store.Tool, len(listed))
	for i, definition := range listed {
		tools[i] = c.catalog.revet(c.endpoint.Server, i, definition, c.Redactor, limits)
		tools[i].MayDefer = definition.MayDefer
	}
	if err := c.store(ctx, tools); err != nil {
		return fmt.Errorf("its tools could not be stored: %w", err)
	}
	d.digest, d.tools = digest, c.tools()
	return nil
}

func digestOf(listed []tool.Definition, limits config.Limits) [sha256.Size]byte {
	hash := sha256.New()
	fmt.Fprint(hash, limits.SchemaSize)
	for _, definition := range listed {
		hash.Write(definition.JSON)
		fmt.Fprint(hash, definition.MayDefer)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// putTools stores a server's catalog, if that differs from the stored one.
func putTools(tx *store.Tx, server string, tools []store.Tool) (changed bool, _ error) {
	stored, err := tx.Tools(server)
	if err != nil || slices.EqualFunc(stored, tools, func(a, b store.Tool) bool { a.Function, a.Accepted = "", ""; return a == b }) {
		return false, err
	}
	if err := tx.PutTools(server, tools); err != nil {
		return false, err
	}
	return true, recordChanges(tx, server, stored, tools)
}

func (c *Connection) store(ctx context.Context, tools []store.Tool) error {
	name, changed := c.endpoint.Server, false
	err := c.catalog.options.DB.Write(ctx, func(tx *store.Tx) (err error) {
		if err := tx.LockConfig(); err != nil {
			return err
		}
		if changed, err = putTools(tx, name, tools); !changed || err != nil {
			return err
		}
		// A connection that an edit has just replaced must not undo [Catalog.PutDescribed].
		server, err := tx.Server(name)
		if server == nil || server.Spec.Described() && !reflect.DeepEqual(server.Spec.Tools, c.endpoint.Tools) {
			return cmp.Or(err, errors.New("the server was edited meanwhile"))
		}
		return errors.Join(nameFunctionsOf(tx, *server), tx.Revise())
	})
	d := &c.discovery
	if d.unpublished = d.unpublished || changed; err != nil {
		return err
	} else if !d.unpublished {
		return c.catalog.catchUp(ctx)
	}
	if err := c.catalog.Publish(ctx); err != nil {
		return err
	}
	d.unpublished = false
	c.logger.Info("tools changed", "tools", len(tools))
	c.catalog.logMisfits(name)
	return nil
}
