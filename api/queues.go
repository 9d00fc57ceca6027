package api

import (
	"context"
	"slices"

	"holdfast/routing"
)

// A Queue is a queue's figures and its main settings.
type Queue struct {
	Name                 string          `json:"name"`
	Waiting              int             `json:"waiting" doc:"Callers not yet answered, including those for whom a phone rings."`
	Talking              int             `json:"talking"`
	LongestWaitSeconds   float64         `json:"longest_wait_seconds"`
	EstimatedWaitSeconds *float64        `json:"estimated_wait_seconds,omitempty" doc:"For a caller who joins now. Absent while nobody is at work."`
	Open                 bool            `json:"open" doc:"False outside the queue's hours."`
	Agents               AgentStates     `json:"agents" doc:"The agents who have the queue's skills, by state."`
	Activities           AgentActivities `json:"activities" doc:"The same agents by activity. Only ready agents count as idle."`

	Skills             routing.Skills   `json:"skills"`
	Strategy           routing.Strategy `json:"strategy"`
	RingTimeoutSeconds float64          `json:"ring_timeout_seconds"`
	RetryDelaySeconds  float64          `json:"retry_delay_seconds"`
	WrapUpSeconds      float64          `json:"wrap_up_seconds"`
	MaxWaitSeconds     float64          `json:"max_wait_seconds"`
	Music              string           `json:"music,omitempty"`
	MaxWaitSound       string           `json:"max_wait_sound,omitempty"`
	MaxWaitTransfer    string           `json:"max_wait_transfer,omitempty"`
}

// AgentStates counts agents by state.
type AgentStates struct {
	Offline int `json:"offline"`
	Ready   int `json:"ready"`
	Paused  int `json:"paused"`
}

// AgentActivities counts agents by activity.
type AgentActivities struct {
	Idle    int `json:"idle"`
	Ringing int `json:"ringing"`
	Talking int `json:"talking"`
	WrapUp  int `json:"wrap_up"`
}

func (s *server) queueRoutes() {
	route(s, watchers, "GET /v1/queues", "list-queues", "List the queues, by name", s.listQueues)
}

func (s *server) listQueues(ctx context.Context, in *listRequest) (*reply[List[Queue]], error) {
	var queues []routing.QueueSummary
	var hours []routing.Hours
	outlooks := map[string]routing.Outlook{}
	t, err := s.view(ctx, in.Scope, func(f *routing.Floor) {
		queues, hours = f.Summary(), inForce(f).Hours
		for _, q := range queues {
			outlooks[q.Name] = f.Outlook(q.Name, "")
		}
	})
	if err != nil {
		return nil, err
	}
	p := principalOf(ctx)
	queues = slices.DeleteFunc(queues, func(q routing.QueueSummary) bool { return !p.seesQueue(q.Name) })
	now, closed := t.Now(), map[string]bool{}
	for _, h := range hours {
		closed[h.Name] = !h.Open(now)
	}
	return page(in.Paging, queues, func(q routing.QueueSummary) string { return q.Name }, func(q routing.QueueSummary) Queue {
		return Queue{
			Name: q.Name, Waiting: q.Waiting, Talking: q.Talking, LongestWaitSeconds: q.LongestWait(now).Seconds(),
			EstimatedWaitSeconds: estimate(outlooks[q.Name]), Open: !closed[q.Hours], Strategy: q.Strategy,
			Agents: AgentStates{Offline: q.States[routing.Offline], Ready: q.States[routing.Ready], Paused: q.States[routing.Paused]},
			Activities: AgentActivities{
				Idle: q.Activities[routing.Idle], Ringing: q.Activities[routing.BeingRung],
				Talking: q.Activities[routing.OnCall], WrapUp: q.Activities[routing.WrappingUp],
			},
			Skills: presentSkills(q.Skills), RingTimeoutSeconds: q.RingTimeout.Seconds(), RetryDelaySeconds: q.RetryDelay.Seconds(),
			WrapUpSeconds: q.WrapUp.Seconds(), MaxWaitSeconds: q.MaxWait.Seconds(),
			Music: p.sound(q.Music), MaxWaitSound: p.sound(q.MaxWaitSound), MaxWaitTransfer: q.MaxWaitTransfer,
		}
	})
}
