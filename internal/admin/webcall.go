package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"toolgate/internal/catalog"
	"toolgate/internal/chat"
	"toolgate/internal/config"
	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/voice"
)

// A VoiceSetup is what an agent hears and speaks with in a web call.
type VoiceSetup struct {
	// Ready says that it has both models.
	Ready bool
	// The rest is for admins: the agent's own choice, and by kind the models to choose from.
	Chosen config.Voice
	Models map[string][]Model
}

// VoiceSetup returns that of an agent, by either of its handles.
func (s *Service) VoiceSetup(ctx context.Context, in Named) (VoiceSetup, error) {
	if err := Permit(ctx, store.Operator); err != nil {
		return VoiceSetup{}, err
	}
	snapshot := s.Catalog.Snapshot()
	agent, err := chatAgent(ctx, snapshot, in.Name)
	if err != nil {
		return VoiceSetup{}, err
	}
	_, noEar := voiceModel(snapshot, agent.Name, config.ModelTranscription)
	_, noMouth := voiceModel(snapshot, agent.Name, config.ModelSpeech)
	setup := VoiceSetup{Ready: cmp.Or(noEar, noMouth) == nil}
	if seesMachineNames(ctx) {
		setup.Chosen, setup.Models = agent.Spec.Voice, map[string][]Model{}
		for _, name := range slices.Sorted(maps.Keys(snapshot.Models)) {
			model := viewModel(snapshot, snapshot.Models[name])
			setup.Models[model.Does()] = append(setup.Models[model.Does()], model)
		}
	}
	return setup, nil
}

// ChooseVoice sets an agent's speech models. The rest of it stays.
func (s *Service) ChooseVoice(ctx context.Context, in Put[config.Voice]) (Agent, error) {
	return s.editAgent(ctx, in.Name, func(spec *config.Agent) error {
		spec.Voice = in.Body
		return nil
	})
}

// voiceModel returns the model of a kind that an agent names, or else the only one.
func voiceModel(snapshot *catalog.Snapshot, agent, kind string) (*catalog.Model, error) {
	var named string
	if a := snapshot.Agents[agent]; a != nil {
		named = a.Spec.Voice.Of(kind)
	}
	fitting := slices.DeleteFunc(slices.Collect(maps.Values(snapshot.Models)), func(m *catalog.Model) bool {
		return m.Spec.Does() != kind || named != "" && m.Name != named
	})
	if len(fitting) != 1 {
		return nil, fault.New(fault.Invalid, "The agent has %d %s models to choose from. Add one, or name one in its voice.", len(fitting), kind)
	}
	return fitting[0], nil
}

// A WebCall carries on a chat by voice.
type WebCall struct {
	ChatRef
	// Apology is spoken when the agent cannot answer, so it is in the person's language.
	Apology string
	Signals <-chan voice.Signal
	Tell    func(voice.Event)
}

// HoldWebCall is [voice.Run] for one of the asker's chats. An operator is told no cause of a failure.
func (s *Service) HoldWebCall(ctx context.Context, in WebCall) error {
	_, c, err := s.ownChat(ctx, in.ChatRef)
	if err != nil {
		return err
	}
	return chatError(ctx, voice.Run(ctx, voice.Options{
		Host: s.Host, Apology: in.Apology,
		Turn: chat.Turn{Agent: c.Agent, Owner: c.Owner, Door: chatDoor, Conversation: conversation.Ref{ID: c.Conversation}},
		Transcribe: func(ctx context.Context, wav []byte) (string, error) {
			model, err := voiceModel(s.Catalog.Snapshot(), c.Agent, config.ModelTranscription)
			if err != nil {
				return "", err
			}
			return model.Client.Transcribe(ctx, wav)
		},
		Speak: func(ctx context.Context, text string) ([]byte, error) {
			model, err := voiceModel(s.Catalog.Snapshot(), c.Agent, config.ModelSpeech)
			if err != nil {
				return nil, err
			}
			return model.Client.Speak(ctx, text)
		},
		Tell: func(e voice.Event) {
			if e.Cause != nil {
				s.Logger.Warn("a web call met a failure", "agent", c.Agent, "conversation", c.Conversation, "error", e.Cause)
			}
			if !seesMachineNames(ctx) {
				e.Cause = nil
			}
			in.Tell(e)
		},
	}, in.Signals))
}
