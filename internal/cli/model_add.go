package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/rawjson"
)

func newModelAddCommand() *cobra.Command {
	var spec config.Model
	cmd := &cobra.Command{
		Use:   "add NAME --model ITS_NAME",
		Short: "Add a model, and probe whether it can call tools",
		Long:  "Add a model, and probe whether it can call tools. To change one, use 'toolgate apply'.",
		Example: "  toolgate model add local --model qwen3 --url http://127.0.0.1:11434/v1\n" +
			"  toolgate model add claude --provider anthropic --model claude-sonnet-4-5 --key-env ANTHROPIC_API_KEY\n" +
			"  toolgate model add mouth --kind speech --model tts-1 --voice alloy --key-env OPENAI_API_KEY",
		Args: takes(1, 1),
	}
	flags := cmd.Flags()
	flags.StringVar(&spec.Model, "model", "", "its `name` at the provider")
	flags.StringVar(&spec.Kind, "kind", "", "its `kind`: chat, or for web calls transcription or speech (default: chat)")
	flags.StringVar(&spec.Voice, "voice", "", "the `name` of a speech model's voice")
	flags.StringVar(&spec.Language, "language", "", "the `code` of the language that a transcription model will hear (default: it guesses)")
	flags.StringVar(&spec.Provider, "provider", config.ProviderOpenAI, "the `provider`: openai, for all that are compatible with it, or anthropic")
	flags.StringVar(&spec.URL, "url", "", "the base `address` of its API (default: the provider's own)")
	flags.StringVar(&spec.Credential, "credential", "", "the `name` of a stored credential to send")
	flags.StringVar(&spec.Title, "title", "", "what people call it")
	keyVariable := flags.String("key-env", "", "store the API key in this environment `variable` as the credential NAME, and send that")
	headers := flags.StringArray("header", nil, "also send this `header`, written as 'Name: value'; may be repeated")
	caFile := flags.String("ca-file", "", "also trust the PEM certificates in this `file`")
	toolCalling := flags.Bool("tool-calling", false, "state that it can call tools, or with =false that it cannot, in place of a probe")
	_ = cmd.MarkFlagRequired("model")
	cmd.MarkFlagsMutuallyExclusive("credential", "key-env")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (_ any, err error) {
		if spec.Headers, err = config.ParseHeaders(strings.Join(*headers, "\n")); err != nil {
			return nil, usagef("--header: %v", err)
		}
		if *caFile != "" {
			data, err := os.ReadFile(*caFile)
			if err != nil {
				return nil, fmt.Errorf("read --ca-file: %w", err)
			}
			spec.CA = string(rawjson.TrimBOM(data))
		}
		if flags.Changed("tool-calling") {
			spec.ToolCalling = toolCalling
		}
		if *keyVariable != "" {
			spec.Credential = args[0]
		}
		model, err := addWithKey(ctx, c, s, addition{"models", args[0], spec, *keyVariable}, admin.Model{Name: args[0], Model: spec})
		if err != nil {
			return nil, err
		}
		s.say("Added the model %s: %s", model.Name, ability(model))
		if model.Chats() {
			s.gap()
			s.say("Run an agent on it: toolgate agent add NAME --model %s --prompt TEXT", model.Name)
		}
		return model, nil
	})
}
