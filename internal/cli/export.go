package cli

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"toolgate/internal/config"
)

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print the configuration as a toolgate.yaml, without secrets",
		Example: "  toolgate export > toolgate.yaml",
		Args:    cobra.NoArgs,
	}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, _ []string) (any, error) {
		document, err := get[config.Document](ctx, c, "/export")
		if err != nil {
			return nil, err
		}
		text, err := document.YAML()
		if err != nil {
			return nil, err
		}
		s.text(escapeControls(text))
		return exported(document), nil
	})
}

// An exported document is JSON that apply reads back equal.
type exported config.Document

// MarshalJSON keeps a ${ in a value from being taken for a variable.
func (e exported) MarshalJSON() ([]byte, error) {
	escape := json.MarshalToFunc(func(enc *jsontext.Encoder, text string) error {
		if kind, length := enc.StackIndex(enc.StackDepth()); kind != '{' || length%2 == 1 {
			text = strings.ReplaceAll(text, "${", "$${")
		}
		return enc.WriteToken(jsontext.String(text))
	})
	return json.Marshal(config.Document(e), json.Deterministic(true), json.WithMarshalers(escape))
}
