// Command bench builds Toolgate, measures it on loopback beside a bare reverse
// proxy, and prints the figures as Markdown. README.md explains them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"toolgate/bench/internal/loopback"
	"toolgate/internal/config"
)

// A scenario starts the processes that it needs, measures those of its cases
// that the options name, and returns Markdown. The rig stops the processes.
type scenario struct {
	cases   []string
	measure func(context.Context, *rig, options) (string, error)
}

// scenarios lists them all. Each has a file of its own.
func scenarios() []scenario {
	return []scenario{
		callsScenario(), scaleScenario(), linkScenario(), tunnelsScenario(), metricsScenario(),
		approvalsScenario(), listsScenario(), consoleScenario(), conversationsScenario(), voiceScenario(),
		postgresScenario(), connectorsScenario(), importScenario(), backupScenario(), retentionScenario(),
	}
}

// maxTimes keeps a large call under the request_size limit.
const maxTimes = 50

type options struct {
	cases      []string
	rounds     int
	duration   time.Duration
	waiting    int
	servers    int
	logged     int
	idle       int
	phoneCalls int
	operations int
	connectors int
	tunnels    int
	tools      int
	times      int
}

// finer is for two gateways that differ by less than the machine's noise. That
// comes in spells of seconds, so many short turns share it more evenly.
func (o options) finer() options {
	o.rounds, o.duration = 6*o.rounds, o.duration/3
	return o
}

func (o options) wants(name string) bool { return slices.Contains(o.cases, name) }

func main() {
	log.SetFlags(0)
	var o options
	cases := flag.String("cases", strings.Join(allCases(), ","), "the `names` of the cases to measure")
	flag.IntVar(&o.rounds, "rounds", 5, "how often to measure each case")
	flag.DurationVar(&o.duration, "duration", 3*time.Second, "how long a case runs in one round")
	flag.IntVar(&o.waiting, "waiting", 10_000, "how many calls wait for a person in the cases waiting and wake")
	flag.IntVar(&o.servers, "servers", 100, "how many servers there are in the case console")
	flag.IntVar(&o.logged, "logged", 1_000_000, "how many calls the log holds in the cases scale, console, backup and retention")
	flag.IntVar(&o.idle, "idle", 10_000, "how many conversations are open in the case idle")
	flag.IntVar(&o.phoneCalls, "phone-calls", 500, "how many calls come in at once in the case voice")
	flag.IntVar(&o.operations, "operations", 1000, "how many operations the spec has in the case import")
	flag.IntVar(&o.connectors, "connectors", 2000, "how many there are in the case connectors")
	flag.IntVar(&o.tunnels, "tunnels", 5000, "how many there are in the case tunnels")
	flag.IntVar(&o.tools, "tools", 10_000, "how many there are in the case scale, with an agent for each ten")
	flag.IntVar(&o.times, "times", 1, "by how much to multiply the bytes of a call in the cases small, write, tunnel, large and link")
	flag.Parse()
	o.cases = strings.Split(*cases, ",")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, o, os.Stdout)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context, o options, out io.Writer) (err error) {
	if err := o.check(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, loopback.Lifetime)
	defer cancel()
	r, err := newRig()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	if err := r.build(ctx); err != nil {
		return err
	}

	report := []string{fmt.Sprintf("%s, %d cores shared by all processes, %s/%s, %s.\n",
		processorName(), runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())}
	for _, s := range scenarios() {
		if !slices.ContainsFunc(s.cases, o.wants) {
			continue
		}
		figures, err := s.measure(ctx, r, o)
		if err := errors.Join(err, r.stopAll()); err != nil {
			return err
		}
		report = append(report, figures)
	}
	_, err = io.WriteString(out, strings.Join(report, "\n"))
	return err
}

func (o options) check() error {
	for _, name := range o.cases {
		if !slices.Contains(allCases(), name) {
			return fmt.Errorf("there is no case %q; choose from %s", name, strings.Join(allCases(), ","))
		}
	}
	if o.rounds < 1 || o.duration < time.Millisecond {
		return errors.New("-rounds must be at least 1, and -duration at least 1ms")
	}
	if slices.ContainsFunc([]string{"scale", "console", "backup", "retention"}, o.wants) && (o.servers < 1 || o.logged < 1) {
		return errors.New("-servers and -logged must be at least 1")
	}
	if o.wants("import") && (o.operations < 1 || o.operations%operationsOfResource != 0) {
		return fmt.Errorf("-operations must be a multiple of %d", operationsOfResource)
	}
	if o.times < 1 || o.times > maxTimes {
		return fmt.Errorf("-times must be from 1 to %d", maxTimes)
	}
	if o.wants("idle") && o.idle < 1 {
		return errors.New("-idle must be at least 1")
	}
	if o.wants("connectors") && o.connectors < 1 {
		return errors.New("-connectors must be at least 1")
	}
	if o.wants("tunnels") && o.tunnels < 1 {
		return errors.New("-tunnels must be at least 1")
	}
	if o.wants("scale") && o.tools < toolsPerServer {
		return fmt.Errorf("-tools must be at least %d", toolsPerServer)
	}
	if o.wants("voice") && o.phoneCalls < 1 {
		return errors.New("-phone-calls must be at least 1")
	}
	if most := waitingAgents * (config.Limits{}).WithDefaults().WaitingCalls; o.waiting < 0 || o.waiting > most {
		return fmt.Errorf("-waiting must be from 0 to %d, which is the limit of %d agents", most, waitingAgents)
	}
	return nil
}

func allCases() (names []string) {
	for _, s := range scenarios() {
		names = append(names, s.cases...)
	}
	return names
}
