package cli

import (
	"cmp"
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

const usualTrialCalls = 100

func newRuleCommand() *cobra.Command {
	return newGroup("rule", "Try a rule before it goes into toolgate.yaml", newRuleTryCommand())
}

func newRuleTryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "try AGENT SERVER/TOOL CONDITION",
		Short:   "Say what a rule would have done to an agent's past calls",
		Long:    "Say what a rule would have done to an agent's past calls. Nothing is saved or run.\nCONDITION is CEL over args, context, agent and now.",
		Example: "  toolgate rule try reception crm/refund 'args.amount <= 5000'",
		Args:    takes(3, 3),
	}
	then := cmd.Flags().String("then", string(tool.Allow), "the `right` that the rule gives: allow, confirm or deny")
	last := cmd.Flags().Int("last", usualTrialCalls, "how many of the latest calls to try it on")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		rule := admin.ProposedRule{Tool: args[1], When: args[2], Then: tool.Right(*then), Last: *last}
		if err := cmp.Or(checkToolName(rule.Tool), checkRight(rule.Then), checkLimit("--last", rule.Last)); err != nil {
			return nil, err
		}
		trial, err := send[admin.RuleTrial](ctx, c, http.MethodPost, pathOf("agents", args[0])+"/rule-trials", rule)
		if err != nil {
			return nil, err
		}
		s.say("%s", trial.Summary)
		return trial, nil
	})
}
