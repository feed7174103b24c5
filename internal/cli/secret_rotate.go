package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"toolgate/internal/datafolder"
)

func newSecretRotateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rotate",
		Short: "Encrypt the stored secrets with a new key, with the gateway stopped",
		Long: `Encrypt the stored secrets with a new key, with the gateway stopped.

The new key is made in the data folder. If you keep the key in
TOOLGATE_SECRET_KEY, or want to from now on, give the new one in
TOOLGATE_NEW_SECRET_KEY: 32 bytes in base64.`,
		Args: cobra.NoArgs,
	}
	return onDataFolder(cmd, func(ctx context.Context, place datafolder.Place, s *screen, _ []string) (any, error) {
		r, err := place.Rotate(ctx, os.Getenv(datafolder.KeyVariable), os.Getenv(datafolder.NewKeyVariable))
		if err != nil {
			return nil, err
		}
		s.warn(r.Warnings)
		s.say("Encrypted %s with a new key%s.", count(r.Resealed, "stored value"), datafolder.Fingerprinted(r.New))
		if r.KeyFile != "" {
			s.say("It is in %s.", r.KeyFile)
		} else {
			s.say("Before you start the gateway, set %s to the value of %s.", datafolder.KeyVariable, datafolder.NewKeyVariable)
		}
		if place.Database != "" {
			s.say("Every replica needs the new key in %s.", datafolder.KeyVariable)
		}
		s.say("Older backups need the old key%s, unless they hold it. Take a new backup now.", datafolder.Fingerprinted(r.Old))
		if r.OldKeyFile != "" {
			s.say("The old key is in %s. Delete it when no backup needs it.", r.OldKeyFile)
		}
		return r, nil
	})
}
