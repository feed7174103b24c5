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
			report, err := writeStarter()
			if err == nil {
				report += initNextSteps
			}
			_, printErr := fmt.Fprint(cmd.OutOrStdout(), report)
			return errors.Join(err, printErr)
		},
	}
}

// writeStarter writes the files that are missing, and says what became of each.
func writeStarter() (string, error) {
	files, err := toolsts.Starter()
	if err != nil {
		return "", err
	}
	report, wrote := "", false
	for _, file := range files {
		switch err := file.Create("."); {
		case errors.Is(err, fs.ErrExist):
			report += "Kept " + file.Name + ", which already exists.\n"
		case err != nil:
			return report, err
		default:
			report += "Wrote " + file.Name + ".\n"
			wrote = true
		}
	}
	if !wrote {
		return report, errors.New("nothing was written. To start afresh, run this in another folder")
	}
	return report, nil
}
