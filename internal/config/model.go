package config

import "cmp"

// The providers of models.
const (
	ProviderOpenAI    = "openai"
	ProviderAnthropic = "anthropic"
)

// The kinds of models.
const (
	ModelChat          = "chat"
	ModelTranscription = "transcription"
	ModelSpeech        = "speech"
)

// A Model is what a hosted agent thinks, hears or speaks with.
type Model struct {
	Title       string            `json:"title,omitzero"`
	Kind        string            `json:"kind,omitzero" enum:"chat,transcription,speech" doc:"chat by default; transcription turns speech into text, and speech text into speech."`
	Provider    string            `json:"provider" enum:"openai,anthropic" doc:"openai stands for all that are compatible with it."`
	URL         string            `json:"url,omitzero" doc:"The base of its API; the provider's own by default."`
	Model       string            `json:"model" doc:"Its name at the provider."`
	Credential  string            `json:"credential,omitzero" doc:"The name of the credential to send."`
	Headers     map[string]string `json:"headers,omitempty" doc:"Sent with every request. A secret belongs in the credential."`
	CA          string            `json:"ca,omitzero" file:"true" doc:"Certificates to trust beside the system's, as PEM."`
	ToolCalling *bool             `json:"tool_calling,omitzero" doc:"Whether it can call tools. Left out, a probe finds out."`
	ReplyTokens int               `json:"reply_tokens,omitzero" doc:"The most that it may write in one reply."`
	HistorySize Size              `json:"history_size,omitzero" doc:"How much of a conversation it is shown."`
	Voice       string            `json:"voice,omitzero" doc:"The voice of a speech model, by its name at the provider."`
	Language    string            `json:"language,omitzero" doc:"What a transcription model will hear, as an ISO 639 code. Left out, it guesses."`
}

// Does returns the model's kind, also where that is left out.
func (m Model) Does() string { return cmp.Or(m.Kind, ModelChat) }

// Chats reports whether an agent can run on the model.
func (m Model) Chats() bool { return m.Does() == ModelChat }

// A Voice names the models of an agent's web calls. One that is left out is the catalog's only model of its kind.
type Voice struct {
	Transcription string `json:"transcription,omitzero" doc:"The name of the model that it hears with."`
	Speech        string `json:"speech,omitzero" doc:"The name of the model that it speaks with."`
}

// Of returns the name that is given for a kind of model.
func (v Voice) Of(kind string) string {
	return map[string]string{ModelTranscription: v.Transcription, ModelSpeech: v.Speech}[kind]
}
