// Package cli is the toolgate command line, one file to a command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"toolgate/internal/garbage"
	"toolgate/internal/service"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// Main runs the command line and returns its exit status. The first SIGINT or
// SIGTERM asks the command to finish, and a second one ends the process. The
// stop of a Windows service is that first signal.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	go garbage.Pace(ctx)
	return service.Run(ctx, execute)
}

func execute(ctx context.Context) int {
	root := newRoot()
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		// Cobra checks these after this hook, too late to count as usage.
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "toolgate:", printable(err.Error()))
	if _, wrongUsage := errors.AsType[usageError](err); started && !wrongUsage {
		return exitFailed
	}
	fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitUsage
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "toolgate",
		Short:         "Let AI agents use a company's own systems, under their owner's rights",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	section("Run the gateway:", slices.Concat([]*cobra.Command{newServeCommand(), newServiceCommand(), newDoctorCommand()}, dataCommands())...)
	section("Connect tools to it:", newInitCommand(), newMCPCommand(), newTunnelCommand(), newLintCommand())
	section("Manage it:", newApplyCommand(), newImportCommand(), newExportCommand(), newStatusCommand(), newServerCommand(), newModelCommand(),
		newAgentCommand(), newGrantCommand(), newKeyCommand(), newUserCommand(), newCallCommand(), newChatCommand(), newCallsCommand())
	section("Oversee it:", newApprovalCommand(), newRuleCommand(), newReviewCommand(), newAuditCommand())
	addVersion(root)
	addCompletions(root) // last, since it walks the whole tree
	return root
}

// newGroup returns a command that only holds others. Left to itself, cobra
// would answer a misspelt one with help and success.
func newGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use:   name,
		Short: short,
		RunE: func(_ *cobra.Command, args []string) error {
			var names []string
			for _, cmd := range commands {
				names = append(names, cmd.Name())
			}
			if len(args) == 0 {
				return usagef("add one of these commands: %s", strings.Join(names, ", "))
			}
			return usagef("unknown command %q; use one of %s", args[0], strings.Join(names, ", "))
		},
	}
	group.AddCommand(commands...)
	return group
}

// takes is [cobra.RangeArgs] with an error that says which arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most || slices.Contains(args, "") {
			return usagef("write it as: %s %s", cmd.Parent().CommandPath(), cmd.Use)
		}
		return nil
	}
}

// A usageError is a mistake on the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}
