package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"toolgate/internal/connector/toolsts"
)

const initNextSteps = `
Edit tools.ts. Then, with a gateway running ('toolgate serve'), add a server for it:

  toolgate server add NAME --transport tunnel

That prints the 'toolgate mcp --tools ./tools.ts' command to run here, with its token.
To use the tools from an MCP client with no gateway, give the client this command:

  toolgate mcp --tools ./tools.ts --transport stdio
`

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a tools.ts to start from, with editor types",
		Long: "Writes tools.ts and toolgate.d.ts into the current folder. Nothing needs to be installed.\n" +
			"A file that exists is kept. To renew the types, delete toolgate.d.ts and run this again.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			files, err := toolsts.Starter()
			if err != nil {
				return err
			}
			wrote := false
			for _, file := range files {
				switch err := file.Create("."); {
				case errors.Is(err, fs.ErrExist):
					fmt.Fprintf(cmd.OutOrStdout(), "Kept %s, which already exists.\n", file.Name)
				case err != nil:
					return err
				default:
					wrote = true
					fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s.\n", file.Name)
				}
			}
			if !wrote {
				return errors.New("nothing was written. To start afresh, run this in another folder")
			}
			fmt.Fprint(cmd.OutOrStdout(), initNextSteps)
			return nil
		},
	}
}
