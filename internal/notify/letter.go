package notify

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"toolgate/internal/catalog"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	// maxCallsListed keeps a letter readable. The other calls are counted.
	maxCallsListed = 20
	// maxTitle bounds a title, which a server may have written.
	maxTitle = 200
)

// letter returns an email's subject and text. The subject has our words alone.
func (w words) letter(messages []message, zone *time.Location, publicURL string) (subject, text string) {
	var paragraphs []string
	calls := 0
	for _, m := range messages {
		switch data := m.Data.(type) {
		case callData:
			if calls++; calls <= maxCallsListed {
				paragraphs = append(paragraphs, fmt.Sprintf(w.call, spoken(data.Agent, data.AgentTitle), title(data.Title), spoken(data.Server, data.ServerTitle), w.when(data.ExpiresAt, zone))+"\n"+data.Link)
			}
		case serverData:
			paragraphs = append(paragraphs, w.outage(m, data, zone))
		case trialData:
			paragraphs = append(paragraphs, w.trial+"\n"+data.Link)
		}
	}
	if calls > maxCallsListed {
		paragraphs = append(paragraphs, fmt.Sprintf(w.moreCalls, calls-maxCallsListed)+"\n"+publicURL+"/approvals")
	}
	return "Toolgate: " + w.subject(messages, calls), strings.Join(paragraphs, "\n\n") + "\n"
}

// outage tells that a server has gone or returned.
func (w words) outage(m message, data serverData, zone *time.Location) string {
	lines, perAgent := []string{fmt.Sprintf(w.online, spoken(data.Server, data.ServerTitle), w.when(m.Timestamp, zone))}, w.regained
	if m.Type == store.ServerOffline {
		lines[0], perAgent = fmt.Sprintf(w.offline, spoken(data.Server, data.ServerTitle), w.when(data.Since, zone)), w.lost
	}
	if m.Type == store.ServerOffline && data.Reason != "" {
		lines = append(lines, fmt.Sprintf(w.reason, oneLine(data.Reason)))
	}
	for _, agent := range data.Agents {
		lines = append(lines, fmt.Sprintf(perAgent, spoken(agent.Agent, agent.AgentTitle), agent.Tools))
	}
	return strings.Join(append(lines, data.Link), "\n")
}

func (w words) when(t time.Time, zone *time.Location) string { return t.In(zone).Format(w.timeLayout) }

// subject names each kind of event once, in the order that they came.
func (w words) subject(messages []message, calls int) string {
	var topics []string
	for _, m := range messages {
		topic := w.subjects[m.Type]
		if m.Type == store.CallWaits && calls > 1 {
			topic = fmt.Sprintf(w.manyCalls, calls)
		}
		if !slices.Contains(topics, topic) {
			topics = append(topics, topic)
		}
	}
	return strings.Join(topics, "; ")
}

func title(text string) string { return oneLine(tool.Clip(text, maxTitle)) }

// oneLine keeps someone else's text from passing for a line of ours.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

// spoken is [title], with words in place of a name that stands for a missing title.
func spoken(name, text string) string {
	if text == name {
		text = catalog.Humanise(name)
	}
	return title(text)
}
