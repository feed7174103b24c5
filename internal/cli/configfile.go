package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"toolgate/internal/config"
)

// readConfig reads a toolgate.yaml, or standard input for "-". Its variables
// are filled in here, so the gateway never reads an environment for a caller.
func readConfig(cmd *cobra.Command, name string) (_ *config.File, err error) {
	var data []byte
	if name == "-" {
		name = "stdin"
		data, err = io.ReadAll(cmd.InOrStdin())
	} else {
		data, err = os.ReadFile(name)
	}
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	return config.Parse(name, data, os.LookupEnv)
}
