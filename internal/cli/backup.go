package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"toolgate/internal/backup"
	"toolgate/internal/datafolder"
)

func newBackupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Save the gateway's data in one file, while it runs or not",
		Long: `Save the gateway's data in one file, while it runs or not. With - for FILE, the
backup goes to standard output.

The file is not encrypted. It holds the secret key too, unless you add
--without-key or the key is in TOOLGATE_SECRET_KEY.

A backup of PostgreSQL is made by way of a copy in TMPDIR, and restores to
either database.`,
		Example: "  toolgate backup toolgate-$(date +%F).tar.gz --data /var/lib/toolgate",
		Args:    takes(1, 1),
	}
	withoutKey := cmd.Flags().Bool("without-key", false, "leave out the secret key and the certificates")
	replace := cmd.Flags().Bool("replace", false, "replace FILE if it is an older backup")
	return onDataFolder(cmd, func(ctx context.Context, place datafolder.Place, s *screen, args []string) (_ any, err error) {
		source := backup.Source{Folder: place.Folder, Database: place.Database, KeyVariable: os.Getenv(datafolder.KeyVariable), WithoutKey: *withoutKey}
		file := args[0]
		var taken backup.Taken
		switch {
		case file != "-":
			taken, err = source.Save(ctx, file, *replace)
		case isatty.IsTerminal(os.Stdout.Fd()):
			return nil, usagef("a backup is not text; name a file, or send the output to another program")
		default:
			taken, err = source.Write(ctx, s.out)
			file, s.out = "standard output", s.log
		}
		if err != nil {
			return nil, err
		}
		s.warn(taken.Warnings)
		s.say("Saved %s to %s, %s: %s.", place, file, roughly(taken.Bytes), contentsOf(taken.Manifest))
		if taken.HoldsKey {
			s.say("It holds the secret key%s, so whoever has the backup can read every stored secret. Keep it as you would a password.", datafolder.Fingerprinted(taken.Fingerprint))
		} else {
			s.say("It does not hold the secret key%s. Keep that key elsewhere: without it, a restore loses the stored secrets.", datafolder.Fingerprinted(taken.Fingerprint))
		}
		return taken, nil
	})
}

func roughly(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

func contentsOf(m backup.Manifest) string {
	return fmt.Sprintf("%s, %s, %s and %s", count(m.Rows["servers"], "server"), count(m.Rows["agents"], "agent"),
		count(m.Rows["users"], "user"), count(m.Rows["calls"], "call"))
}
