package llm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"toolgate/internal/clock"
	"toolgate/internal/config"
)

const (
	// audioTimeout and audioRetries are small, since someone listens to the silence.
	audioTimeout = 30 * time.Second
	audioRetries = 1
)

// Transcribe returns the words in a WAV file, which may be none. Its errors are as those of [Client.Reply].
func (c *Client) Transcribe(ctx context.Context, recording []byte) (string, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body) // which cannot fail to write to memory
	_ = form.WriteField("model", c.spec.Model)
	_ = form.WriteField("response_format", "json")
	if c.spec.Language != "" {
		_ = form.WriteField("language", c.spec.Language)
	}
	file, _ := form.CreateFormFile("file", "speech.wav")
	_, _ = file.Write(recording)
	_ = form.Close()

	answer, err := c.exchange(ctx, "audio/transcriptions", form.FormDataContentType(), body.Bytes())
	if err != nil {
		return "", err
	}
	var transcript struct {
		Text *string `json:"text"`
	}
	if json.Unmarshal(answer, &transcript) != nil || transcript.Text == nil {
		return "", c.explain(unreadable())
	}
	return strings.TrimSpace(c.line.redactor.Text(*transcript.Text)), nil
}

// Speak returns a text as a file of sound. Its errors are as those of [Client.Reply].
func (c *Client) Speak(ctx context.Context, text string) ([]byte, error) {
	body := texts("model", c.spec.Model, "voice", c.spec.Voice, "input", text, "response_format", "wav")
	sound, err := c.exchange(ctx, "audio/speech", "application/json", body.JSON())
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(http.DetectContentType(sound), "text/") {
		return nil, c.explain(&failure{kind: ErrRefused, what: "answered with no sound", next: "Check its kind and its url."})
	}
	return sound, nil
}

// probeAudio has a speech model say a word, or a transcription model hear a second of silence.
func (c *Client) probeAudio(ctx context.Context) (err error) {
	if c.spec.Kind == config.ModelSpeech {
		_, err = c.Speak(ctx, ProbeText)
	} else {
		_, err = c.Transcribe(ctx, WAV(make([]int16, SampleRate)))
	}
	return err
}

// exchange posts a body to a route below the model's url, and returns the whole answer.
func (c *Client) exchange(ctx context.Context, route, contentType string, body []byte) ([]byte, error) {
	limited, cancel := context.WithTimeoutCause(ctx, audioTimeout, &failure{kind: ErrUnavailable, what: "took too long", next: tryLater})
	defer cancel()
	for failures := 1; ; failures++ {
		answer, err := c.post(limited, route, contentType, body)
		if err == nil || ctx.Err() != nil {
			return answer, ctx.Err()
		}
		failed, known := errors.AsType[*failure](cmp.Or(context.Cause(limited), err))
		if !known {
			failed = brokenOff(err)
		}
		pause, worthIt := failed.pause(failures)
		if !worthIt || failures > audioRetries {
			return nil, c.explain(failed)
		}
		clock.Sleep(limited, pause)
	}
}

func (c *Client) post(ctx context.Context, route, contentType string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.line.url.JoinPath(route).String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := c.line.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
