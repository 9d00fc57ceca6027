package api

import (
	"context"
	"slices"
	"time"

	"holdfast/routing"
)

// A Queue is a queue's figures and its main settings.
type Queue struct {
	Name                 string          `json:"name"`
	Waiting              int             `json:"waiting" doc:"Callers not yet answered, including those for whom a phone rings."`
	Talking              int             `json:"talking"`
	ChatsWaiting         int             `json:"chats_waiting" doc:"Those of waiting who write."`
	ChatsOpen            int             `json:"chats_open" doc:"Those of talking who write."`
	LongestWaitSeconds   float64         `json:"longest_wait_seconds"`
	OldestJoinedAt       time.Time       `json:"oldest_joined_at,omitzero"`
	EstimatedWaitSeconds *float64        `json:"estimated_wait_seconds,omitempty" doc:"For a caller who joins now. Absent while nobody is at work."`
	Open                 bool            `json:"open" doc:"False outside the queue's hours, or while it has a closure."`
	Closure              *Closure        `json:"closure,omitempty"`
	Agents               AgentStates     `json:"agents" doc:"The agents who have the queue's skills, by state."`
	Activities           AgentActivities `json:"activities" doc:"The same agents by activity. Only ready agents count as idle."`

	Skills               routing.Skills   `json:"skills"`
	Strategy             routing.Strategy `json:"strategy"`
	RingTimeoutSeconds   float64          `json:"ring_timeout_seconds"`
	RetryDelaySeconds    float64          `json:"retry_delay_seconds"`
	WrapUpSeconds        float64          `json:"wrap_up_seconds"`
	MaxWaitSeconds       float64          `json:"max_wait_seconds"`
	ServiceTargetSeconds float64          `json:"service_target_seconds"`
	Music                string           `json:"music,omitempty"`
	MaxWaitSound         string           `json:"max_wait_sound,omitempty"`
	MaxWaitTransfer      string           `json:"max_wait_transfer,omitempty"`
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
	var setup *routing.Setup
	t, err := s.view(ctx, in.Scope, func(f *routing.Floor) { queues, setup = f.Summary(), f.Setup() })
	if err != nil {
		return nil, err
	}
	p, now := principalOf(ctx), t.Now()
	queues = slices.DeleteFunc(queues, func(q routing.QueueSummary) bool { return !p.seesQueue(q.Name) })
	return page(in.Paging, queues, func(q routing.QueueSummary) string { return q.Name }, func(q routing.QueueSummary) Queue {
		return p.queue(presentQueue(&q, setup, now))
	})
}

func presentQueue(q *routing.QueueSummary, setup *routing.Setup, now time.Time) Queue {
	_, closed := setup.Closed(&q.Queue, now)
	return Queue{
		Name: q.Name, Waiting: q.Waiting, Talking: q.Talking, LongestWaitSeconds: q.LongestWait(now).Seconds(), OldestJoinedAt: q.OldestJoin,
		ChatsWaiting: q.ChatsWaiting, ChatsOpen: q.Chatting,
		EstimatedWaitSeconds: estimate(q.Newcomer), Open: !closed, Closure: presentClosure(setup, q.Name, now), Strategy: q.Strategy,
		Agents: AgentStates{Offline: q.States[routing.Offline], Ready: q.States[routing.Ready], Paused: q.States[routing.Paused]},
		Activities: AgentActivities{
			Idle: q.Activities[routing.Idle], Ringing: q.Activities[routing.BeingRung],
			Talking: q.Activities[routing.OnCall], WrapUp: q.Activities[routing.WrappingUp],
		},
		Skills: presentSkills(q.Skills), RingTimeoutSeconds: q.RingTimeout.Seconds(), RetryDelaySeconds: q.RetryDelay.Seconds(),
		WrapUpSeconds: q.WrapUp.Seconds(), MaxWaitSeconds: q.MaxWait.Seconds(), ServiceTargetSeconds: q.ServiceLevel(setup.Site).Target.Seconds(),
		Music: q.Music, MaxWaitSound: q.MaxWaitSound, MaxWaitTransfer: q.MaxWaitTransfer,
	}
}

// queue hides what the principal may not see of one.
func (p Principal) queue(q Queue) Queue {
	q.Music, q.MaxWaitSound, q.Closure = p.sound(q.Music), p.sound(q.MaxWaitSound), p.closure(q.Closure)
	return q
}
