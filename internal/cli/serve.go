package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"toolgate/internal/account"
	"toolgate/internal/admin"
	"toolgate/internal/app"
	"toolgate/internal/config"
	"toolgate/internal/datafolder"
	"toolgate/internal/demo"
	"toolgate/internal/fault"
	"toolgate/internal/secret"
)

// startupDiscovery is how long a start waits for the servers of a new --config,
// so that the first request usually finds their tools.
const startupDiscovery = 2 * time.Second

type serveFlags struct {
	listen, data, config, caFile, publicURL string
	envFile                                 string
	tls                                     tlsFlags
	replica                                 replicaFlags
	telemetry                               telemetryFlags
	demo                                    bool
	demoModel                               config.Model
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gateway",
		Long: `Run the gateway. It needs no configuration to start.

For https give --domain, which gets and renews a certificate and so accepts the
CA's terms, or give --tls-cert and --tls-key. Behind a proxy give --public-url.

For several replicas give each the same --database and TOOLGATE_SECRET_KEY.

Each flag has a variable too, such as TOOLGATE_LISTEN or TOOLGATE_CA_FILE.
TOOLGATE_ADMIN_KEY is an admin key to accept. TOOLGATE_SECRET_KEY is 32 bytes in
base64 that encrypt stored secrets; by default they are made in the data folder.
TOOLGATE_DEMO_MODEL_KEY is the API key of --demo-model, and has no flag.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := loadEnvFile(cmp.Or(flags.envFile, os.Getenv("TOOLGATE_ENV_FILE"))); err != nil {
				return err
			}
			if err := flagsFromEnvironment(cmd.Flags()); err != nil {
				return err
			}
			if err := flags.checkDemoModel(cmd.Flags()); err != nil {
				return err
			}
			if err := flags.tls.check(); err != nil {
				return err
			}
			return flags.serve(cmd)
		},
	}
	cmd.Flags().StringVar(&flags.listen, "listen", "", "the `address` to listen on (default "+defaultAddress+", or :443 for https)")
	cmd.Flags().StringVar(&flags.data, "data", "", "the `folder` of the database (default: toolgate in the user's data folder)")
	cmd.Flags().StringVar(&flags.config, "config", "", "a toolgate.yaml `file`, applied if it has changed since the last start")
	cmd.Flags().StringVar(&flags.caFile, "ca-file", "", "also trust the PEM certificates in this `file`")
	cmd.Flags().StringVar(&flags.publicURL, "public-url", "", "the `URL` that printed links and commands start with (default: from the certificate, or else the listen address)")
	cmd.Flags().BoolVar(&flags.demo, "demo", false, "run a small clinic to try; without --data, nothing is kept")
	cmd.Flags().StringVar(&flags.demoModel.Model, "demo-model", "", "run the demo's agents on the model that has this `name` at its provider")
	cmd.Flags().StringVar(&flags.demoModel.URL, "demo-model-url", "", "the base `URL` of that model's API (default: the provider's own)")
	cmd.Flags().StringVar(&flags.demoModel.Provider, "demo-model-provider", config.ProviderOpenAI, "that model's `provider`: openai, for all that are compatible with it, or anthropic")
	addEnvFileFlag(cmd, &flags.envFile)
	flags.replica.register(cmd)
	flags.tls.register(cmd)
	flags.telemetry.register(cmd)
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) (err error) {
	ctx, logger := cmd.Context(), newLogger(cmd)
	if f.demo && f.data == "" {
		if f.data, err = os.MkdirTemp("", "toolgate-demo-"); err != nil {
			return fmt.Errorf("%w; name a folder with --data", err)
		}
		defer func() { err = errors.Join(err, os.RemoveAll(f.data)) }()
	}
	localKey := secret.NewToken("tg_admin_")
	options, err := f.options(localKey, logger)
	if err != nil {
		return err
	}
	var file *config.File
	if f.config != "" {
		if file, err = readConfig(cmd, f.config); err != nil {
			return err
		}
	}
	ports, err := f.openPorts(ctx, options)
	if err != nil {
		return err
	}
	defer ports.close()
	if err := f.replica.apply(&options, ports); err != nil {
		return err
	}
	options.PublicURL = cmp.Or(options.PublicURL, ports.public.String())
	stopTelemetry, err := f.telemetry.start(ctx, &options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopTelemetry()) }()
	options.Logger = quietScanners(options.Logger)
	gateway, err := app.Open(ctx, options)
	if err != nil {
		return err
	}
	var clinic *demo.Clinic
	defer func() {
		err = errors.Join(err, gateway.Close())
		if clinic != nil {
			clinic.Close() // last, or the gateway would record its servers as lost
		}
	}()
	if f.demo {
		if clinic, err = demo.Open(ctx, gateway.Admin, ports.local.String(), logger); err != nil {
			return err
		}
		if err := f.hostDemo(ctx, clinic); err != nil {
			return err
		}
	}
	if file != nil {
		if err := applyAtStart(cmd, gateway.Admin, file, ports.public, logger); err != nil {
			return err
		}
	}

	if remove, err := leaveLocalKey(localKey, ports.local.Host, localAddress(ports.gateway.Addr())); err != nil {
		logger.Warn("commands on this machine will need TOOLGATE_KEY; set TOOLGATE_ADMIN_KEY to give the gateway one", "error", err)
	} else {
		defer remove()
	}
	setup, err := gateway.Admin.Accounts.Start(ctx)
	if err != nil {
		return err
	}
	ports.announce(logger, datafolder.Place{Folder: options.Data, Database: options.Database}.String())
	if setup != "" && !f.demo {
		fmt.Fprintf(cmd.OutOrStdout(), "\nOpen this link to create the owner's account. It works once:\n\n  %s\n\n", gateway.Admin.PublicURL+account.LinkPath+setup)
	}
	running, ctx := errgroup.WithContext(ctx)
	running.Go(func() error { return gateway.Serve(ctx, ports.gateway) })
	ports.run(ctx, running)
	if clinic != nil {
		showTour(ctx, newScreen(cmd), clinic, ports, logger)
	}
	return running.Wait()
}

func (f *serveFlags) options(localKey string, logger *slog.Logger) (options app.Options, err error) {
	options = app.Options{
		CAFile: f.caFile, SecretKey: os.Getenv("TOOLGATE_SECRET_KEY"),
		AdminKeys: map[string]string{"local admin": localKey}, Logger: logger,
	}
	if key := strings.TrimSpace(os.Getenv("TOOLGATE_ADMIN_KEY")); key != "" {
		if err := config.CheckKey(key); err != nil {
			return options, fmt.Errorf("TOOLGATE_ADMIN_KEY: %w", err)
		}
		options.AdminKeys["TOOLGATE_ADMIN_KEY"] = key
	}
	if options.PublicURL, err = readPublicURL(f.publicURL); err != nil {
		return options, err
	}
	options.Data, err = dataFolder(f.data)
	return options, err
}

func applyAtStart(cmd *cobra.Command, service *admin.Service, file *config.File, public *url.URL, logger *slog.Logger) error {
	ctx, cancel := context.WithTimeout(admin.As(cmd.Context(), "serve --config"), startupDiscovery)
	defer cancel()
	applied, err := service.ApplyIfChanged(ctx, file.Document)
	if details := fault.From(err).Details; details != nil {
		return file.Explain(details)
	}
	for _, warning := range applied.Warnings {
		logger.Warn(warning)
	}
	for _, report := range applied.Imports {
		newScreen(cmd).showImport(report)
	}
	for _, model := range applied.Models {
		logger.Info("applied", "model", model.Name, "status", ability(model))
	}
	for _, server := range applied.Servers {
		logger.Info("applied", "server", server.Name, "status", server.Status, "tools", server.ToolCount, "reason", server.Reason)
		if server.Token != "" {
			newScreen(cmd).showConnector(public, server)
		}
	}
	return err
}
