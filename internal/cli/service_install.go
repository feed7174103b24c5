package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"toolgate/internal/clock"
	"toolgate/internal/config"
	"toolgate/internal/service"
)

const (
	// defaultStopTimeout outlasts the usual call deadlines. A process that has
	// drained ends sooner by itself.
	defaultStopTimeout = config.Duration(5 * time.Minute)
	// firstBreath is how long a new service must live to count as started.
	firstBreath = 2 * time.Second
)

type serviceInstall struct {
	name, user            string
	passwordStdin, dryRun bool
	stopTimeout           config.Duration
}

func newServiceInstallCommand() *cobra.Command {
	var i serviceInstall
	cmd := &cobra.Command{
		Use:   "install -- COMMAND ARGS...",
		Short: "Install serve, mcp or tunnel as a service and start it, or replace one",
		Long: `Install serve, mcp or tunnel as a service and start it, or replace one.

A service inherits nothing. This records the working folder, the PATH and the full
path of every file and program. Everything else, and every secret, goes in the
command's --env-file, which the service reads at each start.`,
		Example: `  sudo toolgate service install -- serve --config toolgate.yaml --env-file gateway.env
  sudo env "PATH=$PATH" toolgate service install -- mcp --tools tools.ts --env-file connector.env
  sudo toolgate service install --name crm -- tunnel --to http://localhost:8080/mcp --env-file crm.env`,
		RunE: i.run,
	}
	addServiceNameFlag(cmd, &i.name)
	flags := cmd.Flags()
	flags.StringVar(&i.user, "user", "", "the `user` to run as (default: you, also under sudo; on Windows, LocalSystem)")
	flags.TextVar(&i.stopTimeout, "stop-timeout", defaultStopTimeout, "the `time` that calls in flight get at a stop; set it above the longest call deadline")
	flags.BoolVar(&i.dryRun, "dry-run", false, "print what would be installed, and change nothing")
	if runtime.GOOS == "windows" {
		flags.BoolVar(&i.passwordStdin, "password-stdin", false, "read the password of --user from standard input")
	}
	return cmd
}

func (i *serviceInstall) run(cmd *cobra.Command, words []string) error {
	ctx, s, manager := cmd.Context(), newScreen(cmd), service.System()
	plan, err := i.plan(cmd, words)
	if err != nil {
		return err
	}
	definition, err := manager.Render(plan.Spec)
	if err != nil {
		return err
	}
	s.warn(plan.warnings())
	if i.dryRun {
		s.write(definition[:len(definition)-1])
		return s.err
	}

	before, _ := manager.Status(ctx, plan.Name) // Install says it better, if the system does not answer
	replacing := before.State != service.Absent
	if replacing && i.name == "" && !plan.Gateway && !manager.Passes(plan.Name, flagArgument("env-file", plan.envFile)) {
		return fmt.Errorf("%s is installed already, with another env file; give this connector a name of its own with --name, or replace that one with --name %[1]s", plan.Name)
	}
	if plan.data != "" {
		if err := plan.Account.Provide(ctx, plan.data); err != nil {
			return err
		}
	}
	if before.State == service.Running {
		s.note("Replacing %s, once its calls in flight have finished.", plan.Name)
	}
	if err := manager.Install(ctx, plan.Spec); err != nil {
		return fmt.Errorf("install %s: %w", plan.Name, err)
	}
	status, err := awaitFirstBreath(ctx, manager, plan.Name)
	if err != nil {
		return err
	}
	s.say("Installed %s. It runs as %s, in %s, and starts at each boot.", plan.Name, plan.Account.Name, plan.Folder)
	s.gap()
	s.table(serviceFacts(status))
	if plan.Gateway {
		s.gap()
		s.say("Until the owner has an account, the log has the link that creates it.")
	}
	return s.err
}

func (i *serviceInstall) plan(cmd *cobra.Command, words []string) (*servicePlan, error) {
	served, err := parseServed(cmd, words)
	if err != nil {
		return nil, err
	}
	if i.stopTimeout.Std() < time.Second {
		return nil, usagef("--stop-timeout must be at least 1s")
	}
	spec := service.Spec{Gateway: served.Name() == "serve", StopTimeout: i.stopTimeout.Std()}
	if spec.Name, err = serviceName(cmp.Or(i.name, defaultServiceName(served))); err != nil {
		return nil, err
	}
	if spec.Account, err = service.FindAccount(i.user); err != nil {
		return nil, err
	}
	if i.passwordStdin {
		line := bufio.NewScanner(cmd.InOrStdin())
		if !line.Scan() {
			return nil, usagef("--password-stdin found no password on standard input")
		}
		spec.Account.Password = line.Text()
	}
	served.SetContext(cmd.Context())
	return planService(spec, served)
}

// awaitFirstBreath finds what only a start can, such as a busy port or a refused token.
func awaitFirstBreath(ctx context.Context, manager service.Manager, name string) (service.Status, error) {
	clock.Sleep(ctx, firstBreath)
	status, err := manager.Status(ctx, name)
	if err == nil && status.State != service.Running {
		err = fmt.Errorf("%s is installed, but ended as soon as it started, and will be started again and again; see why with: %s", name, status.Logs)
	}
	return status, err
}
