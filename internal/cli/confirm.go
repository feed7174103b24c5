package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"
)

// addYesFlag is for a command that asks before it removes something. asks reports whether it should now.
func addYesFlag(cmd *cobra.Command) (asks func() bool) {
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask first; only a terminal is ever asked")
	return func() bool { return !*yes && isTerminal(cmd.InOrStdin()) }
}

func isTerminal(in io.Reader) bool {
	file, ok := in.(*os.File)
	return ok && (isatty.IsTerminal(file.Fd()) || isatty.IsCygwinTerminal(file.Fd()))
}

// agrees asks the user. Anything but yes is no, and so is Ctrl-C.
func agrees(ctx context.Context, cmd *cobra.Command) bool {
	_, _ = fmt.Fprint(cmd.ErrOrStderr(), "Go on? [y/N] ")
	answers := make(chan string, 1)
	go func() { // a terminal's read cannot be cancelled; it ends with the process
		var answer string
		_, _ = fmt.Fscanln(cmd.InOrStdin(), &answer)
		answers <- strings.ToLower(answer)
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
