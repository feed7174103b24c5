package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"toolgate/internal/demo"
	"toolgate/internal/fault"
	"toolgate/internal/paste"
)

const tour = `
The demo clinic is open. This link signs you in:

  %[1]s

There, choose "Try a call": ask as an agent to cancel booking 1, then approve it.

  schedule   four tools, behind a tunnel
  printer    two tools, over HTTP with a credential
  prices     one tool, of a plain HTTP API
  robot      one tool, whose job takes five seconds
  reception  an agent that may use them all, but needs approval to cancel a booking
  website    an agent that may read the schedule, and is denied cancelling

In another terminal, call a tool with reception's key:

  curl %[2]s -H 'Authorization: Bearer %[3]s' -d '{"doctor": "dentist"}'

Or give the tools to Claude Code:

  %[4]s

See how it stands, change a right, use it, and read the log:

  %[5]s status
  %[5]s agent show website
  %[5]s grant website schedule/book_slot allow
  %[5]s call schedule/book_slot --as website '{"doctor": "dentist", "time": "10:00", "patient": "a visitor"}'
  %[5]s calls

Ask the HTTP API, and wait for the robot:

  %[5]s call prices/get_price --as reception '{"service": "cleaning"}'
  %[5]s call robot/file_claim --as reception '{"patient": "a visitor"}'

Have reception cancel a booking. The call waits, and runs only when you approve it:

  %[5]s call schedule/cancel_booking --as reception '{"booking": 2}'
  %[5]s approval list
  %[5]s approval approve $(%[5]s approval list --quiet)

%[6]s

Ctrl-C ends the demo.

`

const (
	tourWithoutModel = `To chat with the agents, add a model under Settings, or start the demo with one, such as Ollama's:
--demo-model qwen3 --demo-model-url http://127.0.0.1:11434/v1 (a key goes in TOOLGATE_DEMO_MODEL_KEY).`
	tourWithModel = `Two agents run on %[2]s: reception, and booking, which follows a flow. The model: %[3]s.
Talk to them under Chat in the console, or with: %[1]s chat reception`
)

const demoKeyVariable = "TOOLGATE_DEMO_MODEL_KEY"

func (f *serveFlags) checkDemoModel(flags *pflag.FlagSet) error {
	detailed := flags.Changed("demo-model-url") || flags.Changed("demo-model-provider")
	switch {
	case !f.demo && (detailed || flags.Changed("demo-model")):
		return usagef("the --demo-model flags need --demo; add a model to your own gateway with 'toolgate model add'")
	case f.demo && f.demoModel.Model == "" && (detailed || f.demoModel.URL != ""):
		return usagef("name the model too, with --demo-model NAME")
	}
	return nil
}

// hostDemo gives the clinic its model, if one was named. A refusal names the flag at fault.
func (f *serveFlags) hostDemo(ctx context.Context, clinic *demo.Clinic) error {
	if f.demoModel.Model == "" {
		return nil
	}
	err := clinic.Host(ctx, f.demoModel, strings.TrimSpace(os.Getenv(demoKeyVariable)))
	given := map[string]string{"model": "--demo-model", "url": "--demo-model-url", "provider": "--demo-model-provider", "token": demoKeyVariable}
	for _, detail := range fault.From(err).Details {
		if len(detail.Path) == 3 && given[detail.Path[2]] != "" {
			return usagef("%s: %s", given[detail.Path[2]], detail.Message)
		}
	}
	return err
}

// showTour waits for the clinic, so that each command works once it can be read.
func showTour(ctx context.Context, s *screen, clinic *demo.Clinic, at *ports, logger *slog.Logger) {
	err := clinic.Online(ctx)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		logger.Warn("the demo did not come online", "reason", err)
		return
	}
	link, err := clinic.Link(ctx)
	if err != nil {
		logger.Warn("the demo could not make its link", "reason", err)
		return
	}
	program := commandFor(os.Args[0])
	if at.local.Host != defaultAddress {
		program = "TOOLGATE_URL=" + paste.QuoteSh(at.local.String()) + " " + program
	}
	freeSlots := paste.QuoteSh(at.public.String() + "/api/v1/tools/schedule__free_slots")
	chatting := tourWithoutModel
	if model, err := clinic.Model(ctx); err == nil {
		chatting = fmt.Sprintf(tourWithModel, program, model.Model.Model, ability(model))
	}
	s.text(fmt.Sprintf(tour, link, freeSlots, clinic.Key, paste.ClaudeCommand(at.public, clinic.Key), program, chatting))
}

// builtByGoRun matches where go run leaves a program: in its work folder, or in its cache.
var builtByGoRun = regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{64}-d)/[^/]+$`)

// commandFor returns what runs the program again, given the name that it was started by.
func commandFor(program string) string {
	if program = filepath.ToSlash(program); builtByGoRun.MatchString(program) {
		return "go run ./cmd/toolgate"
	}
	return paste.QuoteSh(program)
}
