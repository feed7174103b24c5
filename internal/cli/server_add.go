package cli

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/config"
)

func newServerAddCommand() *cobra.Command {
	var spec config.Server
	cmd := &cobra.Command{
		Use:   "add NAME",
		Short: "Add a server, by its address or behind a tunnel",
		Long:  "Add a server, by its address or behind a tunnel. To change one, or for a credential that is no bearer token, use 'toolgate apply'.",
		Example: "  toolgate server add crm --url https://crm.example.com/mcp --key-env CRM_TOKEN\n" +
			"  toolgate server add shop --openapi shop.yaml --only getOrder,listOrders\n" +
			"  toolgate server add schedule --transport tunnel",
		Args: takes(1, 1),
	}
	flags := cmd.Flags()
	flags.StringVar(&spec.Kind, "kind", "", "mcp (the default), api, 1c or robot")
	flags.StringVar(&spec.URL, "url", "", "the `address` of its MCP endpoint, or the base of its routes")
	flags.StringVar(&spec.Transport, "transport", "", "http (the default), or tunnel for a server whose connector dials in")
	flags.StringVar(&spec.Credential, "credential", "", "the `name` of a stored credential to send")
	flags.StringVar(&spec.Title, "title", "", "what people call it")
	flags.StringVar(&spec.Description, "description", "", "what it is for")
	flags.StringVar(&spec.OpenAPI, "openapi", "", "make it an HTTP API, with the tools of the OpenAPI spec in this `file` or at this address")
	flags.StringSliceVar(&spec.Only, "only", nil, "offer only these `tools`, separated by commas")
	keyVariable := flags.String("key-env", "", "store the bearer token in this environment `variable` as the credential NAME, and send that")
	cmd.MarkFlagsMutuallyExclusive("credential", "key-env")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		switch {
		case !slices.Contains([]string{"", config.KindMCP, config.KindAPI, config.Kind1C, config.KindRobot}, spec.Kind):
			return nil, usagef("--kind is mcp, api, 1c or robot, not %q", spec.Kind)
		case spec.Transport != "" && spec.Transport != config.TransportHTTP && !spec.Tunnelled():
			return nil, usagef("--transport is http or tunnel, not %q", spec.Transport)
		case spec.Tunnelled() && spec.URL != "", !spec.Tunnelled() && spec.URL == "" && !spec.Imports():
			return nil, usagef("give either --url URL or --transport tunnel")
		}
		if err := includeSpec(&spec, os.ReadFile); err != nil {
			return nil, err
		}
		if *keyVariable != "" {
			spec.Credential = args[0]
		}
		server, err := addWithKey(ctx, c, s, addition{"servers", args[0], spec, *keyVariable}, admin.Server{Name: args[0], Server: spec})
		if err != nil {
			return nil, err
		}
		if server.Import != nil {
			s.showImport(*server.Import)
			s.gap()
		}
		if server.Tunnelled() {
			s.say("Added the server %s.", server.Name)
			s.gap()
			s.showDownload(c.publicURL())
			s.showConnector(c.publicURL(), server)
		} else {
			s.say("Added the server %s. It is %s", server.Name, condition(server))
			s.showTools(server)
		}
		s.gap()
		if server.Described() && server.ToolCount == 0 {
			s.say("It has no tools yet. Describe them in the console, or in a file for 'toolgate apply'.")
		}
		s.say("No agent may use it until you say so: toolgate grant AGENT '%s/*' allow", server.Name)
		s.warn(server.Warnings)
		return server, nil
	})
}
