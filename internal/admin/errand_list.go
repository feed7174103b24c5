package admin

import (
	"context"
	"slices"
	"time"

	"toolgate/internal/call"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// maxListedArguments is the size of the longest arguments that a list has.
const maxListedArguments = 2 << 10

// An ErrandFilter picks errands.
type ErrandFilter struct {
	Paging
	// Status is pending or approved, which come oldest first, or unknown, for
	// those that need a look, newest first.
	Status tool.Status
	// Shown are the ids that the reader has before them. Those keep their places
	// whatever has become of them, and others follow.
	Shown []string
}

// Errands lists the errands that wait.
func (s *Service) Errands(ctx context.Context, in ErrandFilter) (Page[Errand], error) {
	if err := Permit(ctx, store.Operator); err != nil {
		return Page[Errand]{}, err
	}
	rows, err := store.Get(ctx, s.DB, in.read)
	return pageFrom(rows, in.Paging, func(a store.Approval) (string, Errand) {
		words := s.wordingFor(ctx, a.Tool)
		errand := s.viewErrand(a, words)
		if arguments := argumentsOf(a); len(arguments) <= maxListedArguments {
			errand.Arguments = words.arguments(arguments)
		}
		return a.ID, errand
	}), err
}

func (f ErrandFilter) read(tx *store.Tx) (rows []store.Approval, _ error) {
	cursor := call.Storable(f.Cursor)
	if f.Status == tool.Unknown {
		calls, err := tx.Calls(store.CallFilter{NeedsLook: true, Before: cursor}, f.Limit+1)
		for _, c := range calls {
			rows = append(rows, store.Approval{Call: c})
		}
		return rows, err
	}
	if f.Status != tool.Approved {
		f.Status = tool.Pending
	}
	waiting, err := tx.BriefApprovals(store.ApprovalFilter{Status: f.Status, LiveAt: time.Now(), After: cursor}, nil, maxListedArguments, f.Limit+1)
	if err != nil || len(f.Shown) == 0 {
		return waiting, err
	}
	var ids []string
	for _, id := range f.Shown[:min(len(f.Shown), f.Limit)] {
		ids = append(ids, call.Storable(id))
	}
	if rows, err = tx.BriefApprovals(store.ApprovalFilter{}, ids, maxListedArguments, f.Limit); err != nil {
		return nil, err
	}
	fresh := slices.DeleteFunc(slices.Clone(waiting), func(a store.Approval) bool { return slices.Contains(ids, a.ID) })
	if len(rows) == f.Limit && len(fresh) == len(waiting) && len(fresh) > 0 {
		return fresh, nil // a full page on which nothing waits gives way
	}
	slices.SortFunc(rows, func(a, b store.Approval) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
	return append(rows, fresh...), nil
}
