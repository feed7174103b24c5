package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"toolgate/internal/doctor"
)

type doctorFlags struct {
	connectorFlags
	runtime             string
	timeout             time.Duration
	probeModels, asJSON bool
}

type diagnosis struct {
	OK       bool             `json:"ok"`
	Findings []doctor.Finding `json:"findings"`
}

func newDoctorCommand() *cobra.Command {
	var f doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the gateway, its servers and models, Node and the clock",
		Long: `Check the gateway at TOOLGATE_URL from this machine, and say what to do about
whatever is wrong. With an admin key it checks each server and model too.

On a connector's machine, give it the connector's --env-file and --ca-file. It
tries TOOLGATE_TOKEN without disturbing a connector that is running.

The exit status is 1 if any check fails. Warnings leave it 0.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.runtime, "runtime", "", "check this `program` in place of node, as the connector's --runtime")
	cmd.Flags().DurationVar(&f.timeout, "timeout", time.Minute, "how long to wait for the gateway, servers and models in all")
	cmd.Flags().BoolVar(&f.probeModels, "probe-models", false, "ask each model now, which its provider may charge for")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
	return cmd
}

func (f *doctorFlags) run(cmd *cobra.Command) error {
	if f.timeout <= 0 {
		return usagef("--timeout must be above zero, such as 30s")
	}
	var findings []doctor.Finding
	if visit, err := f.visit(); err != nil {
		findings = []doctor.Finding{{Check: "settings", Verdict: doctor.Failure, Detail: err.Error()}}
	} else {
		defer visit.Client.CloseIdleConnections()
		ctx, cancel := context.WithTimeoutCause(cmd.Context(), f.timeout, fmt.Errorf("no answer within the --timeout of %v", f.timeout))
		defer cancel()
		findings = append(f.shadowWarnings(), visit.Run(ctx)...)
	}

	var rows table
	failures := 0
	for _, finding := range findings {
		rows.add(string(finding.Verdict), strings.TrimSpace(finding.Check+" "+finding.Name), finding.Detail)
		if finding.Advice != "" {
			rows.add("", "", finding.Advice)
		}
		if finding.Verdict == doctor.Failure {
			failures++
		}
	}
	s := newScreen(cmd)
	s.asJSON = f.asJSON
	s.table(rows)
	s.json(diagnosis{OK: failures == 0, Findings: findings}, indented)
	if failures > 0 {
		return fmt.Errorf("%s failed", count(failures, "check"))
	}
	return s.err
}

func (f *doctorFlags) visit() (visit doctor.Visit, _ error) {
	if err := f.loadEnv(); err != nil {
		return visit, err
	}
	if err := os.Setenv("TOOLGATE_CA_FILE", cmp.Or(f.caFile, os.Getenv("TOOLGATE_CA_FILE"))); err != nil {
		return visit, err
	}
	c, err := newClient()
	if err != nil {
		return visit, err
	}
	visit = doctor.Visit{
		URL: c.url, Client: c.http, Token: strings.TrimSpace(os.Getenv("TOOLGATE_TOKEN")), AllowHTTP: f.allowHTTP,
		ProbeModels: f.probeModels, Runtime: f.runtime,
	}
	if strings.ContainsFunc(visit.Token, unicode.IsControl) {
		return visit, errors.New("TOOLGATE_TOKEN holds a line break or another control character; copy the token again")
	}
	if c.key != "" {
		visit.Admin = c
	}
	for _, folder := range []string{".", filepath.Dir(f.envFile)} {
		if _, err := os.Stat(filepath.Join(folder, "tools.ts")); err == nil {
			visit.Tools = filepath.Join(folder, "tools.ts")
		}
	}
	return visit, nil
}

// shadowWarnings tell where the checks go by this shell, and a service would go by the env file.
func (f *doctorFlags) shadowWarnings() (found []doctor.Finding) {
	for _, name := range f.shadowed {
		found = append(found, doctor.Finding{
			Check: "settings", Verdict: doctor.Warning, Detail: fmt.Sprintf("this shell's %s is checked, and %s has another", name, f.envFile),
			Advice: "A service reads only the file. To check that, unset the variable or open a new terminal.",
		})
	}
	return found
}
