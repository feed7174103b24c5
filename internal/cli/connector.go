package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/go-envparse"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"toolgate/internal/outbound"
	"toolgate/internal/paste"
	"toolgate/internal/tunnel"
)

func connectorCommands() []*cobra.Command {
	return []*cobra.Command{
		newInitCommand(),
		newMCPCommand(),
		newTunnelCommand(),
	}
}

// connectorFlags are what every connector command takes.
type connectorFlags struct {
	envFile   string
	caFile    string
	allowHTTP bool
}

func (f *connectorFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.envFile, "env-file", "", "read environment variables from this `file`; those already set win")
	flags.StringVar(&f.caFile, "ca-file", "", "also trust the PEM certificates in this `file` (TOOLGATE_CA_FILE)")
	flags.BoolVar(&f.allowHTTP, "allow-http", false, "allow plain HTTP to a gateway on another machine")
}

// loadEnv adds the variables of --env-file to the process's environment. Call
// it before anything reads that.
func (f *connectorFlags) loadEnv() error {
	if f.envFile == "" {
		return nil
	}
	data, err := os.ReadFile(f.envFile)
	if err != nil {
		return fmt.Errorf("read --env-file: %w", err)
	}
	variables, err := parseEnvFile(data)
	if err != nil {
		return fmt.Errorf("read %s: %w", f.envFile, err)
	}
	for name, value := range variables {
		if _, set := os.LookupEnv(name); set {
			continue
		}
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("set %s from %s: %w", name, f.envFile, err)
		}
	}
	return nil
}

// parseEnvFile expands nothing, so a password may hold a dollar sign.
func parseEnvFile(data []byte) (map[string]string, error) {
	variables, err := envparse.Parse(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	if bad, ok := errors.AsType[*envparse.ParseError](err); ok { // whose own words can quote part of a secret
		return nil, fmt.Errorf("line %d is not NAME=value, or has an open quote or a bad escape", bad.Line)
	}
	for name, value := range variables {
		// The library cuts a byte off a value that ends beyond ASCII, if a comment follows.
		if !utf8.ValidString(value) {
			return nil, fmt.Errorf("the value of %s is not UTF-8; save the file as UTF-8, and give a comment a line of its own", name)
		}
	}
	return variables, err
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
	return &tunnel.Connector{URL: gateway.String(), Token: token, Transport: transport, Logger: newLogger(cmd)}, nil
}
