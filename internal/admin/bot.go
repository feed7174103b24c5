package admin

import (
	"context"
	"maps"
	"slices"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/telegram"
	"toolgate/internal/tool"
)

// sendMessage is the tool that comes with a bot.
var sendMessage = tool.Ref{Server: tool.TelegramServer, Name: tool.SendMessage}

// A Bot is an agent's Telegram bot, without its token.
type Bot struct {
	Agent string `json:"agent"`
	telegram.State
	Link    string           `json:"link,omitzero" doc:"Where customers find it."`
	Chats   map[string]int64 `json:"chats,omitempty"`
	MaySend bool             `json:"may_send" doc:"Whether a grant gives the agent telegram/send_message."`
}

// Bots lists the agents' bots, with how each is doing.
func (s *Service) Bots(ctx context.Context, in Paging) (Page[Bot], error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Page[Bot]{}, err
	}
	agents := maps.Clone(s.Catalog.Snapshot().Permanent)
	maps.DeleteFunc(agents, func(_ string, agent *catalog.Agent) bool { return agent.Spec.Telegram == nil })
	return pageOf(agents, in, s.viewBot)
}

// Bot returns one agent's bot.
func (s *Service) Bot(ctx context.Context, in Named) (Bot, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Bot{}, err
	}
	agent, err := find("agent", s.Catalog.Snapshot().Permanent, in.Name)
	if err != nil {
		return Bot{}, err
	}
	return s.viewBot(agent)
}

func (s *Service) viewBot(agent *catalog.Agent) (Bot, error) {
	if agent.Spec.Telegram == nil {
		return Bot{}, fault.New(fault.NotFound, "The agent %q has no Telegram bot. Give it one under `telegram`.", agent.Name)
	}
	state := s.Pollers.State(agent.Name)
	return Bot{Agent: agent.Name, State: state, Link: state.Link(), Chats: agent.Spec.Telegram.Chats, MaySend: agent.Grants.Offers(sendMessage)}, nil
}

// A BotChange is a bot's spec, and perhaps the right that goes with it.
type BotChange struct {
	config.TelegramBot
	MaySend *bool `json:"may_send,omitzero" doc:"Allow or deny telegram/send_message, unless that is so already. Left out, the grants stay."`
}

// PutBot gives an agent a bot, or changes it. The rest of the agent stays.
func (s *Service) PutBot(ctx context.Context, in Put[BotChange]) (Bot, error) {
	_, err := s.editAgent(ctx, in.Name, func(spec *config.Agent) error {
		spec.Telegram = &in.Body.TelegramBot
		if may := in.Body.MaySend; may != nil && *may != offersSending(*spec) {
			grant := spec.Grants[sendMessage.String()] // its presets and its limit stay
			if grant.Right = tool.Allow; !*may {
				grant.Right, grant.Rules = tool.Deny, nil
			}
			spec.Grants[sendMessage.String()] = grant
		}
		return nil
	})
	if err != nil {
		return Bot{}, err
	}
	return s.Bot(ctx, Named{in.Name})
}

// DeleteBot forgets an agent's bot and its right to send, and returns the bot as it was.
func (s *Service) DeleteBot(ctx context.Context, in Named) (Bot, error) {
	last, err := s.Bot(ctx, in)
	if err != nil {
		return Bot{}, err
	}
	_, err = s.editAgent(ctx, in.Name, func(spec *config.Agent) error {
		spec.Telegram = nil
		delete(spec.Grants, sendMessage.String())
		return nil
	})
	return last, err
}

// sendingGrant returns the grant that speaks of telegram/send_message, if any does.
func sendingGrant(spec config.Agent) (config.Grant, bool) {
	for _, ref := range []tool.Ref{sendMessage, {Server: tool.TelegramServer, Name: tool.Every}} {
		if grant, found := spec.Grants[ref.String()]; found {
			return grant, true
		}
	}
	return config.Grant{}, false
}

func offersSending(spec config.Agent) bool {
	grant, found := sendingGrant(spec)
	return found && grant.Right != tool.Deny
}

// putBot seals the token of a stored agent's spec, and reports whether it is a new one.
func (e *edit) putBot(agent string, spec config.Agent) (rekeyed bool, _ error) {
	had := e.stored.Agents[agent].Telegram != nil
	if spec.Telegram == nil {
		if !had {
			return false, nil
		}
		e.warn("is left out, so the bot has stopped, and its token and its chats are forgotten", "agents", agent, "telegram")
		return false, e.tx.DeleteBot(agent)
	}
	if _, found := sendingGrant(spec); !found && (!had || len(spec.Telegram.Chats) > 0) {
		e.warn("the bot will answer customers; for the agent to send messages of its own, grant "+sendMessage.String(), "agents", agent, "telegram")
	}
	token := spec.Telegram.Token
	if token == nil {
		if !had {
			e.refuse("is left out, and none is stored; get one from @BotFather", "agents", agent, "telegram", "token")
		}
		return false, nil
	}
	sealed, err := e.tx.BotToken(agent)
	if err != nil {
		return false, err
	}
	bot := store.Bot{Agent: agent, ID: config.BotID(*token)}
	if old, err := e.service.Box.Open(sealed, bot.Label()); err == nil && string(old) == *token {
		return false, nil
	}
	bot.Token = e.service.Box.Seal([]byte(*token), bot.Label())
	return true, e.tx.PutBot(bot)
}

// refuseSharedBots runs once all is written, so that two may swap their bots.
// Telegram gives each message to only one of a bot's readers.
func (e *edit) refuseSharedBots(document config.Document) error {
	bots, err := e.tx.Bots()
	if err != nil || len(bots) == 0 {
		return err
	}
	approvers, err := e.approversBot()
	readers := map[int64][]string{approvers: {store.ApprovalsBotLabel}}
	for _, agent := range slices.Sorted(maps.Keys(bots)) {
		readers[bots[agent].ID] = append(readers[bots[agent].ID], bots[agent].Label())
	}
	check := func(token *string, self string, path ...string) {
		if token == nil {
			return
		}
		if others := slices.DeleteFunc(slices.Clone(readers[config.BotID(*token)]), func(r string) bool { return r == self }); len(others) > 0 {
			e.refuse("this bot is already that of "+others[0]+"; each needs its own, so make another with @BotFather", path...)
		}
	}
	for _, agent := range slices.Sorted(maps.Keys(document.Agents)) {
		if bot := document.Agents[agent].Telegram; bot != nil {
			check(bot.Token, store.Bot{Agent: agent}.Label(), "agents", agent, "telegram", "token")
		}
	}
	if document.Notify != nil && document.Notify.Telegram != nil {
		check(document.Notify.Telegram.Token, store.ApprovalsBotLabel, "notify", "telegram", "token")
	}
	return err
}

// approversBot returns the id of notify.telegram's bot as it is now written, or 0.
func (e *edit) approversBot() (int64, error) {
	channels, err := e.tx.Channels()
	if err != nil || channels.Notify.Telegram == nil {
		return 0, err
	}
	token, _ := e.service.Box.Open(channels.Notify.Telegram.Token, store.ApprovalsBotLabel) // a lost one is nobody's
	return config.BotID(string(token)), nil
}
