package admin

import (
	"context"

	"toolgate/internal/catalog"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// A Review is a tool that is withheld until an admin accepts it.
type Review struct {
	Tool        string `json:"tool" doc:"SERVER/TOOL"`
	Title       string `json:"title"`
	Description string `json:"description"`
	ReadOnly    bool   `json:"read_only"`
	Change      string `json:"change" enum:"new,changed"`
	Diff        string `json:"diff" doc:"A unified diff from the definition that was last accepted."`
	Digest      string `json:"digest" doc:"Send it back to accept this very definition."`
}

// Reviews lists the tools that wait to be accepted.
func (s *Service) Reviews(ctx context.Context, in Paging) (Page[Review], error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Page[Review]{}, err
	}
	return pageOf(awaitingReview(s.Catalog.Snapshot()), in, func(t *catalog.Tool) (Review, error) { return viewReview(t), nil })
}

// Review returns one tool that waits to be accepted, named as SERVER/TOOL.
func (s *Service) Review(ctx context.Context, in Named) (Review, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Review{}, err
	}
	ref, _ := tool.ParseRef(in.Name)
	snapshot := s.Catalog.Snapshot()
	t := snapshot.Tool(ref)
	if t == nil || !snapshot.Servers[ref.Server].AwaitsReview(t) {
		return Review{}, fault.New(fault.NotFound, "Nothing waits for review as %s.", in.Name)
	}
	return viewReview(t), nil
}

// An Acceptance names what is accepted.
type Acceptance struct {
	Tool   string `json:"tool" doc:"SERVER/TOOL, or SERVER/* for all that wait."`
	Digest string `json:"digest,omitzero" doc:"If the tool has changed again since this digest, nothing is accepted."`
}

// Accept offers tools that waited for review, and returns what it accepted.
func (s *Service) Accept(ctx context.Context, in Post[Acceptance]) (accepted Page[Review], _ error) {
	asked, _ := tool.ParseRef(in.Body.Tool)
	err := s.change(ctx, func(tx *store.Tx, stored store.Config) error {
		snapshot := s.Catalog.Snapshot()
		server, err := find("server", snapshot.Connected, asked.Server)
		if err != nil {
			return err
		}
		changedAgain := fault.New(fault.Conflict, "%s has changed again. Read its diff once more.", asked)
		if !server.Tools.AreOf(stored.Servers[asked.Server]) {
			return changedAgain
		}
		for _, t := range server.Tools.All {
			if !server.AwaitsReview(t) || asked != t.Ref && asked.Name != tool.Every {
				continue
			}
			if in.Body.Digest != "" && in.Body.Digest != t.Digest() {
				return changedAgain
			}
			review := viewReview(t)
			accepted.Items = append(accepted.Items, review)
			if err := tx.Audit(actorOf(ctx), "tool.accepted", review.Tool, review.Diff); err != nil {
				return err
			}
		}
		if len(accepted.Items) == 0 {
			return fault.New(fault.NotFound, "Nothing waits for review as %s. `toolgate review list` shows what does.", in.Body.Tool)
		}
		return tx.AcceptTools(asked)
	})
	return accepted, err
}

func awaitingReview(snapshot *catalog.Snapshot) map[string]*catalog.Tool {
	waiting := map[string]*catalog.Tool{}
	for _, server := range snapshot.Connected {
		if !server.Spec.Review {
			continue // every page of the console counts these
		}
		for _, t := range server.Tools.All {
			if server.AwaitsReview(t) {
				waiting[t.Ref.String()] = t
			}
		}
	}
	return waiting
}

func viewReview(t *catalog.Tool) Review {
	review := Review{Tool: t.Ref.String(), Title: t.Title, Description: t.Description, ReadOnly: t.ReadOnly, Change: "changed", Diff: t.Diff(), Digest: t.Digest()}
	if t.IsNew() {
		review.Change = "new"
	}
	return review
}
