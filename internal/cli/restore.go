package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"toolgate/internal/backup"
	"toolgate/internal/datafolder"
)

func newRestoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Bring back a backup, with the gateway stopped",
		Long: `Bring back a backup, with the gateway stopped. With - for FILE, it is read from
standard input. The whole of it is checked before anything changes.

A backup without its secret key needs that key in TOOLGATE_SECRET_KEY, or in the
data folder's secret.key.

Any backup restores to SQLite or, with --database, to PostgreSQL. That is how an
installation moves from one to the other.`,
		Args: takes(1, 1),
	}
	var target backup.Target
	cmd.Flags().BoolVar(&target.Replace, "replace", false, "replace the database, and keep the old one aside")
	cmd.Flags().BoolVar(&target.ForgetSecrets, "forget-secrets", false, "if the backup's secret key is lost, restore all but the secrets")
	return onDataFolder(cmd, func(ctx context.Context, place datafolder.Place, s *screen, args []string) (any, error) {
		from := cmd.InOrStdin()
		if args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return nil, err
			}
			defer file.Close()
			from = file
		}
		target.Folder, target.Database, target.KeyVariable = place.Folder, place.Database, os.Getenv(datafolder.KeyVariable)
		restored, err := target.Restore(ctx, from)
		if err == nil {
			s.showRestored(place, restored)
		}
		return restored, err
	})
}

func (s *screen) showRestored(place datafolder.Place, r backup.Restored) {
	s.warn(r.Warnings)
	s.say("Restored the backup of %s into %s: %s.", moment(&r.TakenAt), place, contentsOf(r.Manifest))
	if r.Aside != "" {
		s.say("What it replaced is in %s. Delete that when you no longer need it.", r.Aside)
	}
	if r.Forgotten != nil {
		s.showLoss(*r.Forgotten)
	}
	if r.KeyFile != "" {
		s.say("The secret key%s is in %s. Every replica needs it: put that file's text in %s.", datafolder.Fingerprinted(r.Key), r.KeyFile, datafolder.KeyVariable)
	} else if r.Key != "" {
		s.say("Every replica needs the secret key%s in %s, as this command had it.", datafolder.Fingerprinted(r.Key), datafolder.KeyVariable)
	}
	s.gap()
	s.say("The gateway knows nothing of what happened after the backup:")
	if waiting := len(r.Pending) + len(r.Reopened); waiting > 0 {
		s.say("- %s may have run since, and will now wait for a person, with a warning (approved before: %d). See `toolgate approval list`.",
			count(waiting, "waiting call"), len(r.Reopened))
	}
	if len(r.Unknown) > 0 {
		s.say("- %s may have run since, and can wait no longer. See `toolgate calls --status unknown`.", count(len(r.Unknown), "waiting call"))
	}
	s.say("- Keys, tokens, users, passwords and rights that were taken away since work again. Check `toolgate key list`, `toolgate user list` and the grants.")
	s.say("- Keys and tokens that were made since do not work.")
}
