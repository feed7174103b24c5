package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newServerDisconnectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "disconnect NAME",
		Short: "Remove a server for good, with its grants and its token",
		Long:  "Remove a server for good, with its grants and its token. Its calls stay in the log.\nTo pause it, use 'toolgate server disable'.",
		Args:  takes(1, 1),
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask first; only a terminal is ever asked")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		path := pathOf("servers", args[0])
		if !*yes && isTerminal(cmd.InOrStdin()) {
			server, err := get[admin.Server](ctx, c, path)
			if err != nil {
				return nil, err
			}
			s.note("This removes %s for good. %s", server.Name, affected(server))
			if !agrees(ctx, cmd) {
				return nil, errors.New("nothing was removed")
			}
		}
		server, err := send[admin.Server](ctx, c, http.MethodDelete, path, nil)
		if err != nil {
			return nil, err
		}
		s.say("Disconnected %s. %s", server.Name, affected(server))
		if server.Credential != "" {
			s.say("Its credential %s is kept.", server.Credential)
		}
		return server, nil
	})
}

func affected(server admin.Server) string {
	return "Agents affected: " + cmp.Or(strings.Join(server.UsedBy, ", "), "none") + "."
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
