package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"toolgate/internal/datafolder"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// A Target is where to restore.
type Target struct {
	Folder string
	// Database is a PostgreSQL URL, or empty for the folder's SQLite.
	Database string
	// KeyVariable is the value of TOOLGATE_SECRET_KEY.
	KeyVariable string
	// Replace sets aside a database that is there.
	Replace bool
	// ForgetSecrets goes on without them if their key is nowhere to be found.
	ForgetSecrets bool
}

// Restored describes a restore that has been made.
type Restored struct {
	Manifest
	// Aside is the folder that keeps what was replaced or, for PostgreSQL, a backup of it.
	Aside string `json:"replaced_data,omitzero"`
	// The calls that were waiting, by id. Reopened ones had been approved, and
	// are pending too now. Unknown ones had run out of time.
	Pending  []string `json:"pending"`
	Reopened []string `json:"reopened"`
	Unknown  []string `json:"unknown"`

	Forgotten *datafolder.Loss `json:"forgotten,omitzero"`

	// The rest is for PostgreSQL. Key is the fingerprint of the key that every
	// replica needs, and KeyFile is empty if that is in TOOLGATE_SECRET_KEY.
	Key      string   `json:"replicas_key_fingerprint,omitzero"`
	KeyFile  string   `json:"key_file,omitzero"`
	Warnings []string `json:"warnings,omitempty"`
}

// Restore brings a backup back. It makes a draft of the new folder, and checks
// and opens that as a gateway would, before it touches what is there.
func (t Target) Restore(ctx context.Context, from io.Reader) (Restored, error) {
	archive, err := newReader(from)
	if err != nil {
		return Restored{}, err
	}
	r := Restored{Manifest: archive.Manifest}
	fill := func(draft string) error {
		if err := archive.unpack(draft); err != nil {
			return err
		}
		secrets, err := verify(ctx, draft)
		if err != nil {
			return err
		}
		if r.Forgotten, err = t.provideKey(ctx, draft, r.HoldsKey, secrets); err != nil {
			return err
		}
		folder, err := datafolder.Open(ctx, datafolder.Place{Folder: draft}, t.KeyVariable)
		if err != nil {
			return err
		}
		return errors.Join(folder.DB.Write(ctx, r.record), folder.Close())
	}
	if t.Database != "" {
		err = t.load(ctx, fill, &r)
		return r, err
	}
	r.Aside, err = datafolder.Replace(t.Folder, t.Replace, fill)
	if errors.Is(err, datafolder.ErrOccupied) {
		err = fmt.Errorf("%w; name another folder with --data, or add --replace, which keeps the old data aside", err)
	}
	return r, err
}

func (t Target) load(ctx context.Context, fill func(draft string) error, r *Restored) error {
	load := datafolder.Load{Place: datafolder.Place{Folder: t.Folder, Database: t.Database}, KeyVariable: t.KeyVariable, Fill: fill}
	if t.Replace {
		load.Keep = func(file string) error {
			kept, err := Source{Folder: t.Folder, Database: t.Database, KeyVariable: t.KeyVariable}.Save(ctx, file, false)
			if !kept.HoldsKey && kept.Fingerprint != "" {
				r.Warnings = append(r.Warnings, "the backup of what was replaced does not hold its key"+datafolder.Fingerprinted(kept.Fingerprint)+"; keep that key")
			}
			return err
		}
	}
	done, err := load.Run(ctx)
	if errors.Is(err, datafolder.ErrInstalled) {
		return fmt.Errorf("%w; name another with --database, or add --replace, which first saves it as a backup", err)
	}
	r.Aside, r.Key, r.KeyFile, r.Warnings = done.Aside, done.Fingerprint, done.KeyFile, append(r.Warnings, done.Warnings...)
	return err
}

func verify(ctx context.Context, draft string) (secrets store.Secrets, _ error) {
	database, err := datafolder.Database(draft)
	if err != nil {
		return secrets, damaged(errors.New("it holds no database"))
	}
	err = store.InspectAtRest(ctx, database, func(s *store.Snapshot) (err error) {
		if s.Schema == 0 {
			return damaged(errors.New("its database is not Toolgate's"))
		}
		if err := s.CheckIntegrity(); err != nil {
			return cmp.Or(ctx.Err(), damaged(err))
		}
		secrets, err = s.Secrets()
		return err
	})
	return secrets, err
}

// provideKey finds the key for a backup that lacks it: in the variable, or in the target.
func (t Target) provideKey(ctx context.Context, draft string, holdsKey bool, secrets store.Secrets) (*datafolder.Loss, error) {
	if holdsKey {
		return nil, nil
	}
	key, err := datafolder.FindKey(t.Folder, t.KeyVariable, secrets)
	wrong, lost := errors.AsType[*datafolder.KeyError](err)
	switch {
	case lost && t.ForgetSecrets:
		loss, err := datafolder.Place{Folder: draft}.Forget(ctx, t.KeyVariable, true)
		return &loss, err
	case lost:
		return nil, fmt.Errorf("the backup does not hold its key, and %w", wrong.OrElse("--forget-secrets restores all but the secrets"))
	case !key.InFolder:
		return nil, err
	}
	return nil, datafolder.WriteWhole(filepath.Join(draft, datafolder.KeyFile), func(file *os.File) error {
		_, err := file.Write(key.Encode())
		return err
	})
}

// record makes the only changes that a restore makes to the data.
func (r *Restored) record(tx *store.Tx) error {
	taken := r.TakenAt.UTC().Format(time.DateTime) + " UTC"
	warning := "This call came back from a backup of " + taken + ", and may have run after that. Check before running it again."
	if err := tx.SettleBotChats(); err != nil {
		return err
	}
	doubted, err := tx.DoubtWaiting(warning, time.Now())
	if err != nil {
		return err
	}
	for _, call := range doubted {
		switch {
		case call.Expired:
			r.Unknown = append(r.Unknown, call.ID)
		case call.Was == tool.Approved:
			r.Reopened = append(r.Reopened, call.ID)
		default:
			r.Pending = append(r.Pending, call.ID)
		}
	}
	detail := taken
	if len(r.Reopened) > 0 {
		detail += "\napproved → pending: " + strings.Join(r.Reopened, ", ")
	}
	return tx.Audit("toolgate restore", "backup.restored", "", detail)
}
