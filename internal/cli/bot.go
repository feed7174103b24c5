package cli

import (
	"toolgate/internal/admin"
	"toolgate/internal/telegram"
)

func (s *screen) showBots(bots []admin.Bot, approvers *admin.Approvers) {
	if len(bots) == 0 && approvers == nil {
		return
	}
	rows := table{{"TELEGRAM BOT OF", "LINK", "STATUS"}}
	add := func(owner string, bot telegram.State) {
		status := string(bot.Status)
		if bot.Reason != "" {
			status += ": " + bot.Reason
		}
		rows.add(owner, bot.Link(), status)
	}
	for _, bot := range bots {
		add(bot.Agent, bot.State)
	}
	if approvers != nil {
		add("the approvers", approvers.State)
	}
	s.gap()
	s.table(rows)
}
