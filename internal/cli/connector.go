package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"toolgate/internal/outbound"
	"toolgate/internal/paste"
	"toolgate/internal/tunnel"
)

// connectorFlags are what every connector command takes.
type connectorFlags struct {
	envFile   string
	caFile    string
	allowHTTP bool

	shadowed []string // see [loadEnvFile]
}

func (f *connectorFlags) register(cmd *cobra.Command) {
	addEnvFileFlag(cmd, &f.envFile)
	flags := cmd.Flags()
	flags.StringVar(&f.caFile, "ca-file", "", "also trust the PEM certificates in this `file` (TOOLGATE_CA_FILE)")
	flags.BoolVar(&f.allowHTTP, "allow-http", false, "allow plain HTTP to a gateway on another machine")
}

func (f *connectorFlags) loadEnv() (err error) {
	f.shadowed, err = loadEnvFile(f.envFile)
	return err
}

// connector returns the connector that the flags and the environment describe.
// The caller sets its Peer and Handler.
func (f *connectorFlags) connector(cmd *cobra.Command) (*tunnel.Connector, error) {
	gateway, err := gatewayURL()
	if err != nil {
		return nil, err
	}
	if paste.Exposed(gateway) && !f.allowHTTP {
		return nil, fmt.Errorf("plain HTTP to %s would show the token and every call to the network; "+
			"use https in TOOLGATE_URL, or pass --allow-http", gateway.Host)
	}
	token := strings.TrimSpace(os.Getenv("TOOLGATE_TOKEN"))
	if token == "" {
		return nil, errors.New("TOOLGATE_TOKEN is not set; set it to the token that 'toolgate server add NAME --transport tunnel' printed")
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r == '\x7f' }) {
		return nil, errors.New("TOOLGATE_TOKEN holds a line break or another control character; copy the token again")
	}
	transport, err := outbound.NewTransport(outbound.Options{CAFile: cmp.Or(f.caFile, os.Getenv("TOOLGATE_CA_FILE"))})
	if err != nil {
		return nil, err
	}
	log := newLogger(cmd)
	for _, name := range f.shadowed {
		log.Warn(fmt.Sprintf("this shell's %s wins over another in %s; unset it to use the file's", name, f.envFile))
	}
	return &tunnel.Connector{URL: gateway.String(), Token: token, Transport: transport, Logger: log}, nil
}
