package cli

import (
	"context"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

type gatewayStatus struct {
	URL       string           `json:"url"`
	Servers   []admin.Server   `json:"servers"`
	Models    []admin.Model    `json:"models"`
	Agents    []admin.Agent    `json:"agents"`
	Bots      []admin.Bot      `json:"bots,omitempty"`
	Approvers *admin.Approvers `json:"approvers,omitzero"`
	Replicas  []admin.Replica  `json:"replicas,omitempty"`
	Attention admin.Attention  `json:"attention"`
}

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show how the servers and models are doing, and what waits for people", Args: cobra.NoArgs}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, _ []string) (any, error) {
		servers, err := c.Servers(ctx)
		if err != nil {
			return nil, err
		}
		agents, err := getAll[admin.Agent](ctx, c, "/agents")
		if err != nil {
			return nil, err
		}
		models, err := c.Models(ctx)
		if err != nil {
			return nil, err
		}
		bots, err := c.Bots(ctx)
		if err != nil {
			return nil, err
		}
		approvers, err := c.Approvers(ctx)
		if err != nil {
			return nil, err
		}
		replicas, err := getAll[admin.Replica](ctx, c, "/replicas")
		if unlessTooOld(err) != nil {
			return nil, err
		}
		attention, err := get[admin.Attention](ctx, c, "/attention")
		if err != nil {
			return nil, err
		}
		s.say("The gateway at %s has %s and %s.", c.publicURL(), count(len(servers), "server"), count(len(agents.Items), "agent"))
		s.gap()
		s.showServers(servers)
		if len(servers) > 0 {
			s.gap()
			s.showAgents(agents.Items)
		}
		if len(models) > 0 {
			s.gap()
			s.showModels(models)
		}
		s.showBots(bots, approvers)
		s.showReplicas(replicas.Items)
		s.showAttention(attention)
		return gatewayStatus{c.publicURL().String(), servers, models, agents.Items, bots, approvers, replicas.Items, attention}, nil
	})
}

func (s *screen) showReplicas(replicas []admin.Replica) {
	if len(replicas) == 0 {
		return
	}
	rows := table{{"REPLICA", "ADVERTISE", "VERSION", "STATUS"}}
	for _, r := range replicas {
		if r.Leads {
			r.Status += ", leads"
		}
		rows.add(r.ID, r.Advertise, r.Version, r.Status)
	}
	s.gap()
	s.table(rows)
}
