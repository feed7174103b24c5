package cli

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

// maxPasswordInput is more than any password that the gateway takes.
const maxPasswordInput = 4 << 10

func newUserCommand() *cobra.Command {
	return newGroup("user", "Manage the people who sign in to the console",
		newUserListCommand(), newUserAddCommand(), newUserRoleCommand(), newUserResetCommand(), newUserRemoveCommand())
}

// readPassword leaves out what a shell or an editor puts around a line: a BOM, and one LF or CRLF.
func readPassword(cmd *cobra.Command) (string, error) {
	if isTerminal(cmd.InOrStdin()) {
		return "", usagef("a terminal would show the password; pipe it in, or leave out --password-stdin to get a link")
	}
	input, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), maxPasswordInput))
	if err != nil {
		return "", fmt.Errorf("read the password: %w", err)
	}
	password := strings.TrimPrefix(string(input), "\ufeff")
	if line, ended := strings.CutSuffix(password, "\n"); ended {
		password = strings.TrimSuffix(line, "\r")
	}
	if password == "" || strings.ContainsAny(password, "\r\n") || !utf8.ValidString(password) {
		return "", usagef("standard input must hold the password alone, as one line of UTF-8")
	}
	return password, nil
}

// showLink leaves the link alone on standard output.
func showLink(s *screen, link admin.Link, purpose string) {
	s.note("Give %s this link to %s. It works once, until %s.", link.Email, purpose, moment(&link.ExpiresAt))
	s.text(link.URL)
}
