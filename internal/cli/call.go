package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/call"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

func newCallCommand() *cobra.Command {
	var trial admin.Trial
	cmd := &cobra.Command{
		Use:   "call SERVER/TOOL [ARGS_JSON]",
		Short: "Call a tool, by hand or as an agent would",
		Long: `Call a tool. It really runs, and is logged. Without --as, no grant applies.

ARGS_JSON is one JSON object, or - to read it from standard input.
A call that needs approval waits for the agent's hold, and is then pending.
A robot's job is waited for until it ends; interrupting that does not stop the job.
The exit status is 1 unless the call's status is ok.`,
		Example: `  toolgate call schedule/free_slots --as reception '{"doctor": "dentist"}'`,
		Args:    takes(1, 2),
	}
	cmd.Flags().StringVar(&trial.Agent, "as", "", "call under the rights of this `agent`")
	cmd.Flags().StringVar(&trial.Conversation, "conversation", "", "call in the agent's conversation with this `id`")
	cmd.Flags().String("context", "", "the conversation's context, as a JSON `object`, for presets and rules")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (_ any, err error) {
		trial.Tool = args[0]
		if err := checkToolName(trial.Tool); err != nil {
			return nil, err
		}
		// An unset shell variable must not turn an agent's call into an admin's.
		if cmd.Flags().Changed("as") && trial.Agent == "" {
			return nil, usagef("--as needs the name of an agent")
		}
		if trial.Context, err = readContext(cmd); err != nil {
			return nil, err
		}
		if len(args) > 1 {
			if trial.Arguments, err = readArguments(args[1], cmd.InOrStdin()); err != nil {
				return nil, err
			}
		}
		answer, err := send[call.Answer](ctx, c, http.MethodPost, "/calls", trial)
		if answer.Status == tool.Running {
			s.note("It is running as %s. Waiting for it to end.", answer.CallID)
		}
		for err == nil && answer.Status == tool.Running {
			answer, err = getOutcome(ctx, c, answer.CallID, readTimeout/2)
		}
		if err != nil {
			return nil, err
		}
		if answer.Status.Final() {
			s.text(answer.Text)
		} else {
			s.text(nextStep(answer))
		}
		if answer.Status != tool.OK {
			return answer, outcomeError{answer}
		}
		return answer, nil
	})
}

// nextStep words a call that is not over for a person, as its own text is for a model.
func nextStep(answer call.Answer) string {
	words := "It is still running. See how it ends: toolgate calls ID"
	switch answer.Status {
	case tool.Pending:
		words = `It has not run: it waits for a person.
  toolgate approval show ID
  toolgate approval approve ID
  toolgate approval reject ID [REASON]`
	case tool.Approved:
		words = "It has not run yet: it waits for its server. See how it ends: toolgate calls ID"
	default:
	}
	return strings.ReplaceAll(words, "ID", answer.CallID)
}

func isObject(value jsontext.Value) bool { return value.IsValid() && value.Kind() == '{' }

// readContext returns nil if --context is left out.
func readContext(cmd *cobra.Command) (jsontext.Value, error) {
	if !cmd.Flags().Changed("context") {
		return nil, nil
	}
	value := jsontext.Value(flagText(cmd, "context"))
	if !isObject(value) {
		return nil, usagef(`--context must be one JSON object with no repeated key, such as '{"phone": "555-0100"}'`)
	}
	return value, nil
}

func readArguments(argument string, stdin io.Reader) (arguments jsontext.Value, err error) {
	arguments = jsontext.Value(argument)
	if argument == "-" {
		if arguments, err = io.ReadAll(stdin); err != nil {
			return nil, fmt.Errorf("read the arguments: %w", err)
		}
	}
	if arguments = rawjson.TrimBOM(arguments); !isObject(arguments) {
		return nil, usagef(`the arguments must be one JSON object with no repeated key, such as '{"doctor": "dentist"}'; ` +
			"if your shell drops the quotes, pass - and pipe the JSON in")
	}
	return arguments, nil
}
