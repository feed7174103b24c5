package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/chat"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

func newChatCommand() *cobra.Command {
	var options admin.ChatOptions
	cmd := &cobra.Command{
		Use:   "chat AGENT",
		Short: "Talk to an agent that has a model",
		Long: `Talk to an agent that has a model. Its calls really run, and are logged.

Each line of input is a message. Answers go to standard output, and each call is
a line on standard error. After an approval the agent carries on by itself.
With piped input, the exit status is 1 as soon as a message gets no answer.`,
		Example: `  toolgate chat reception
  echo 'Is the dentist free tomorrow?' | toolgate chat reception`,
		Args: takes(1, 1),
	}
	cmd.Flags().StringVar(&options.ID, "conversation", "", "start or go on with your conversation of this `id`")
	cmd.Flags().String("context", "", "the conversation's context, as a JSON `object`, for presets, rules and prompts")
	wait := cmd.Flags().Duration("wait", 0, "when the input ends, wait this `long` for calls that wait, and their answers")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (_ any, err error) {
		if options.Context, err = readContext(cmd); err != nil {
			return nil, err
		}
		opened, err := send[admin.Chat](ctx, c, http.MethodPost, pathOf("agents", args[0])+"/chats", options)
		if err != nil {
			return nil, err
		}
		t := &talk{
			client: c, screen: s, chat: opened, path: pathOf("agents", args[0]) + "/chats/" + url.PathEscape(opened.ID),
			typed: isTerminal(cmd.InOrStdin()), waiting: map[string]bool{},
		}
		err = t.run(ctx, cmd.InOrStdin(), *wait)
		if t.endLine(); t.typed || len(t.waiting) > 0 || t.owed || t.unanswered != 0 {
			s.note("To go on: toolgate chat %s --conversation %s", opened.Agent, opened.ID)
		}
		if ctx.Err() != nil {
			err = nil // Ctrl-C is how a chat ends
		}
		return nil, err
	})
}

// A talk is one sitting of a chat.
type talk struct {
	*screen
	client *client
	chat   admin.Chat
	path   string
	typed  bool // a person is at the keyboard

	unanswered int             // the number of the message that was sent last, until its turn ends
	speaking   bool            // a turn is under way
	waiting    map[string]bool // the calls that are not over
	owed       bool            // a call has ended late, and the agent has not answered since
	midLine    bool
	prompted   bool
	failure    error
}

func (t *talk) run(ctx context.Context, input io.Reader, wait time.Duration) error {
	var following sync.WaitGroup
	defer following.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// The stream opens first, so that nothing falls between it and the history.
	stream, err := t.client.open(ctx, http.MethodGet, t.path+"/events", nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	if err := t.recall(ctx); err != nil {
		return err
	}
	events, lines := make(chan chat.Event), make(chan string)
	following.Go(func() { cancel(readEvents(ctx, stream, events)) })
	go func() { // nothing can interrupt a read of the terminal, so nobody waits for this one
		if err := readLines(ctx, input, lines); err != nil {
			cancel(err)
		}
	}()

	for patience := (<-chan time.Time)(nil); t.err == nil; {
		var next <-chan string
		if t.unanswered == 0 && !t.speaking {
			if t.failure != nil || lines == nil && (wait <= 0 || len(t.waiting) == 0 && !t.owed) {
				return t.failure
			}
			if next = lines; lines != nil {
				t.prompt()
			}
		}
		select {
		case e := <-events:
			t.show(e)
		case line, more := <-next:
			if t.prompted = t.prompted && !more; !more { // Enter ends the prompt's line, and Ctrl-D does not
				if lines = nil; wait > 0 {
					patience = time.After(wait)
				}
			} else if err := t.send(ctx, line); err != nil {
				return err
			}
		case <-patience:
			return fmt.Errorf("no late answer came within %v", wait)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return t.err
}

func (t *talk) send(ctx context.Context, line string) error {
	if line == "" {
		return nil
	}
	said, err := send[chat.Entry](ctx, t.client, http.MethodPost, t.path+"/messages", admin.Words{Text: line})
	if t.unanswered = said.Seq; err != nil && t.typed {
		t.note("%v", err)
		return nil
	}
	return err
}

// readLines closes lines at the end of the input.
func readLines(ctx context.Context, input io.Reader, lines chan<- string) error {
	for reader := bufio.NewReader(input); ; {
		line, err := reader.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("read the input: %w", err)
		}
		if len(line) == 0 {
			close(lines)
			return nil
		}
		select {
		case lines <- strings.TrimSpace(string(rawjson.TrimBOM(line))):
		case <-ctx.Done():
			return nil
		}
	}
}

func readEvents(ctx context.Context, stream io.Reader, events chan<- chat.Event) error {
	for reader := mcpwire.NewEventReader(stream, maxEvent); ; {
		var e chat.Event
		data, err := reader.Next()
		if err == nil {
			err = json.Unmarshal(data, &e, rawjson.Tolerant)
		}
		if err != nil {
			return fmt.Errorf("the chat was cut off (%w): the gateway stopped, the key was revoked, or this command fell behind", err)
		}
		select {
		case events <- e:
		case <-ctx.Done():
			return nil
		}
	}
}
