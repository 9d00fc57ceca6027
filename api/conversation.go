package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"holdfast/internal/config"
	"holdfast/routing"
)

// A HoldChange puts a caller on hold, or takes them off it.
type HoldChange struct {
	Held bool `json:"held"`
}

// A RecordingChange pauses a recording, or has it go on.
type RecordingChange struct {
	Paused bool `json:"paused"`
}

// A Transfer sends the caller to a queue, an agent or an extension.
type Transfer struct {
	Queue           string  `json:"queue,omitempty" doc:"With an agent, the queue that takes over if they do not answer."`
	Agent           string  `json:"agent,omitempty"`
	Extension       string  `json:"extension,omitempty" example:"9000 XML default" doc:"Any for an admin. For others, the transfer of one of the configuration's numbers."`
	PrioritySeconds float64 `json:"priority_seconds,omitempty" minimum:"-86400" maximum:"86400"`
}

// A Consultation names the agent to consult, or the queue that chooses one.
type Consultation struct {
	Agent string `json:"agent,omitempty"`
	Queue string `json:"queue,omitempty"`
}

// A Monitoring names a supervisor, and how they join a conversation.
type Monitoring struct {
	Agent string       `json:"agent" doc:"The supervisor, who must be an agent and off the phone."`
	Mode  routing.Role `json:"mode" enum:"listen,whisper,barge"`
}

func (s *server) conversationRoutes() {
	accepted := func(op *huma.Operation) { op.DefaultStatus = http.StatusAccepted }
	awaited := func(op *huma.Operation) {
		op.Description = "Answers 200 once the switch has done it, or 202 if it is still pending after 5 s."
	}
	route(s, staff, "PUT /v1/contacts/{key}/hold", "hold", "Put a caller on hold, or take them off it", s.hold, awaited)
	route(s, staff, "PUT /v1/contacts/{key}/recording", "pause-recording", "Pause or resume a recording", s.pauseRecording, awaited)
	route(s, staff, "POST /v1/contacts/{key}/transfer", "transfer", "Send a caller to a queue, an agent or an extension", s.transfer, awaited)
	route(s, staff, "POST /v1/contacts/{key}/consult", "consult", "Ring another agent, while the caller holds", s.consult, accepted)
	route(s, staff, "POST /v1/contacts/{key}/consult/complete", "complete-consult", "Hand the caller to the consulted agent", s.endConsult(true), accepted)
	route(s, staff, "POST /v1/contacts/{key}/consult/cancel", "cancel-consult", "End a consultation, and take the caller back", s.endConsult(false), accepted)
	route(s, supervisors, "POST /v1/contacts/{key}/monitor", "monitor", "Have a supervisor listen, whisper or barge", s.monitor, accepted)
}

func (s *server) hold(ctx context.Context, in *contactRequest[HoldChange]) (*wishReply, error) {
	note(ctx, "held", in.Body.Held)
	return s.wish(ctx, in.ContactPath, func(c *routing.Change) error { return c.Hold(in.Key, in.Body.Held) },
		handled(in.Body.Held, func(h routing.Handling) bool { return h.Held }))
}

func (s *server) pauseRecording(ctx context.Context, in *contactRequest[RecordingChange]) (*wishReply, error) {
	note(ctx, "paused", in.Body.Paused)
	return s.wish(ctx, in.ContactPath, func(c *routing.Change) error { return c.PauseRecording(in.Key, in.Body.Paused) },
		handled(in.Body.Paused, func(h routing.Handling) bool { return h.RecordingPaused }))
}

func (s *server) transfer(ctx context.Context, in *contactRequest[Transfer]) (*wishReply, error) {
	to := routing.Transfer{Queue: in.Body.Queue, Agent: in.Body.Agent, Extension: in.Body.Extension, Priority: seconds(in.Body.PrioritySeconds)}
	if (to.Extension == "") == (to.Queue == "" && to.Agent == "") {
		return nil, invalid(errors.New("give a queue or an agent, or else an extension"))
	}
	if err := config.CheckExtension(to.Extension); to.Extension != "" && err != nil {
		return nil, invalid(fmt.Errorf("extension: %w", err))
	}
	note(ctx, "to", in.Body)
	return s.wish(ctx, in.ContactPath, func(c *routing.Change) error {
		p := principalOf(ctx)
		if to.Extension != "" && p.Role != RoleAdmin && !slices.Contains(extensions(inForce(c.Floor())), to.Extension) {
			return forbidden("only an admin can transfer to an extension that no number of the configuration transfers to")
		}
		return cmp.Or(p.needTarget(c.Floor(), to.Queue, to.Agent), c.Transfer(in.Key, to))
	}, transferred)
}

// extensions lists the places in the dialplan that an admin has opened to every caller, and so to any transfer.
func extensions(c routing.Config) []string {
	all := []string{}
	for _, n := range c.Numbers {
		if n.Transfer != "" {
			all = append(all, n.Transfer)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (s *server) consult(ctx context.Context, in *contactRequest[Consultation]) (*reply[Contact], error) {
	if in.Body == (Consultation{}) {
		return nil, invalid(errors.New("give an agent or a queue"))
	}
	offer := uuid.NewString()
	note(ctx, "to", in.Body)
	return s.updateContact(ctx, in.ContactPath, func(c *routing.Change) error {
		return cmp.Or(principalOf(ctx).needTarget(c.Floor(), in.Body.Queue, in.Body.Agent), c.Consult(in.Key, in.Body.Agent, in.Body.Queue, offer))
	})
}

func (s *server) endConsult(handOver bool) func(context.Context, *ContactPath) (*reply[Contact], error) {
	return func(ctx context.Context, in *ContactPath) (*reply[Contact], error) {
		return s.updateContact(ctx, *in, func(c *routing.Change) error { return c.EndConsult(in.Key, handOver) })
	}
}

func (s *server) monitor(ctx context.Context, in *contactRequest[Monitoring]) (*reply[Contact], error) {
	offer := uuid.NewString()
	note(ctx, "agent", in.Body.Agent)
	note(ctx, "mode", in.Body.Mode)
	return s.updateContact(ctx, in.ContactPath, func(c *routing.Change) error {
		return cmp.Or(principalOf(ctx).needTarget(c.Floor(), "", in.Body.Agent), c.Monitor(in.Key, in.Body.Agent, in.Body.Mode, offer))
	})
}
