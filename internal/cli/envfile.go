package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/hashicorp/go-envparse"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	urlVariable   = "TOOLGATE_URL"
	tokenVariable = "TOOLGATE_TOKEN"
)

func addEnvFileFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "env-file", "", "read environment variables from this `file`; those already set win")
}

// loadEnvFile adds the variables of --env-file to the process's environment. Call
// it before anything reads that. It returns those that lead to a gateway and which
// the shell has set otherwise.
func loadEnvFile(path string) (shadowed []string, _ error) {
	if path == "" {
		return nil, nil
	}
	variables, err := readEnvFile(path)
	if err != nil {
		return nil, err
	}
	for name, value := range variables {
		if _, set := os.LookupEnv(name); set {
			continue
		}
		if err := os.Setenv(name, value); err != nil {
			return nil, fmt.Errorf("set %s from %s: %w", name, path, err)
		}
	}
	for _, name := range []string{urlVariable, tokenVariable} {
		if value, ok := variables[name]; ok && value != os.Getenv(name) {
			shadowed = append(shadowed, name)
		}
	}
	return shadowed, nil
}

func readEnvFile(path string) (map[string]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read --env-file: %w", err)
	}
	variables, err := parseEnvFile(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return variables, nil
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

// flagsFromEnvironment gives each flag that was left out its TOOLGATE_ variable.
func flagsFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "TOOLGATE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !flag.Changed && flag.Value.Set(value) != nil {
			err = usagef("%s is %q, which is not a %s", name, value, flag.Value.Type())
		}
	})
	return err
}
