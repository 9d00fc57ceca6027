package api

import (
	"context"

	"holdfast/routing"
)

// A Colleague is as much of an agent as a transfer needs.
type Colleague struct {
	ID    string `json:"id"`
	Ready bool   `json:"ready" doc:"They can be sent a caller, who waits while they are busy."`
	Free  bool   `json:"free" doc:"They are ready and idle, so they can be consulted."`
	Chats bool   `json:"chats" doc:"They can be sent a chat, which waits while they are full."`
}

func (s *server) listColleagues(ctx context.Context, in *listRequest) (*reply[List[Colleague]], error) {
	var agents []*routing.Agent
	var v sight
	if _, err := s.view(ctx, in.Scope, func(f *routing.Floor) {
		v = principalOf(ctx).sight(f)
		for a := range f.Agents() {
			if a.State != routing.Offline && v.staffs(a) {
				agents = append(agents, a)
			}
		}
	}); err != nil {
		return nil, err
	}
	return page(in.Paging, agents, func(a *routing.Agent) string { return a.ID }, func(a *routing.Agent) Colleague {
		ready := a.State == routing.Ready
		calls := ready && a.TakesCalls()
		return Colleague{ID: a.ID, Ready: calls, Free: calls && a.Doing() == routing.Idle, Chats: ready && !a.Chats.Off && a.ChatCapacity(v.chat) > 0}
	})
}
