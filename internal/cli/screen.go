package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"toolgate/internal/rawjson"
)

const (
	columnGap = 2
	indented  = true
)

// A screen is where a command prints. Servers and callers wrote much of the
// text, so nothing passes that a terminal would obey.
type screen struct {
	out, log io.Writer
	// asJSON silences the words on stdout, and lets JSON through.
	asJSON bool
	err    error // of the first write that failed
}

func newScreen(cmd *cobra.Command) *screen {
	return &screen{out: cmd.OutOrStdout(), log: cmd.ErrOrStderr()}
}

// say prints one line.
func (s *screen) say(format string, args ...any) { s.text(oneLine(fmt.Sprintf(format, args...))) }

// gap prints an empty line.
func (s *screen) gap() { s.text("") }

// text prints any number of lines.
func (s *screen) text(text string) {
	if !s.asJSON {
		s.write(printable(strings.TrimSuffix(text, "\n")))
	}
}

// note prints a line on stderr, for what is not the result.
func (s *screen) note(format string, args ...any) {
	_, _ = fmt.Fprintln(s.log, oneLine(fmt.Sprintf(format, args...)))
}

func (s *screen) warn(warnings []string) {
	for _, warning := range warnings {
		s.note("warning: %s", warning)
	}
}

// A table is rows of cells.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

// field adds a label and its value, unless that is empty.
func (t *table) field(label, value string) {
	if value != "" {
		t.add(label, value)
	}
}

// table prints rows in aligned columns.
func (s *screen) table(rows table) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, columnGap, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			_, _ = io.WriteString(columns, oneLine(cell)+"\t") // a Builder takes all
		}
		_, _ = io.WriteString(columns, "\n")
	}
	_ = columns.Flush()
	for line := range strings.Lines(aligned.String()) {
		s.text(strings.TrimRight(line, " \n"))
	}
}

// json prints a value with every digit, if JSON was asked for.
func (s *screen) json(value any, multiline bool) {
	if !s.asJSON {
		return
	}
	layout := jsontext.Multiline(false)
	if multiline {
		layout = jsontext.WithIndent("  ")
	}
	data, err := json.Marshal(value, rawjson.Tolerant, json.Deterministic(true), layout)
	if s.err = cmp.Or(s.err, err); err == nil {
		s.write(escapeControls(data))
	}
}

func (s *screen) write(line string) {
	_, err := io.WriteString(s.out, line+"\n")
	s.err = cmp.Or(s.err, err)
}

// obeyed reports whether a terminal would act on r, or reorder text for it.
func obeyed(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }

// printable keeps line breaks and tabs, and shows U+FFFD for any other control.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if obeyed(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// oneLine is [printable] for text that must not start a row or a column of its own.
func oneLine(text string) string {
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(printable(text))
}

// escapeControls is [printable] for JSON and YAML, and loses nothing: they have
// controls only inside double quotes, where an escape means the same.
func escapeControls(document []byte) string {
	var escaped strings.Builder
	for _, r := range string(document) {
		if r > ' ' && obeyed(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
