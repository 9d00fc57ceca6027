package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"holdfast/acd"
	"holdfast/routing"
)

// A Move names the queue that a waiting caller is to be put in.
type Move struct {
	Queue string `json:"queue" doc:"Their own takes back a move that has yet to be made."`
}

// A TeamEdit is one change to many agents.
type TeamEdit struct {
	IDs          []string       `json:"ids" minItems:"1" maxItems:"1000" nullable:"false"`
	State        routing.State  `json:"state,omitempty" enum:"offline,ready,paused"`
	Reason       string         `json:"reason,omitempty" maxLength:"256"`
	SetSkills    routing.Skills `json:"set_skills,omitempty" maxProperties:"100" doc:"Levels to give. Their other skills stay."`
	RemoveSkills []string       `json:"remove_skills,omitempty" maxItems:"100"`
}

// An OutboundCall asks for a call from an agent to a customer.
type OutboundCall struct {
	Agent  string `json:"agent"`
	Number string `json:"number" maxLength:"64" example:"+1 202 555 0100" doc:"Spaces, dots, hyphens and brackets are dropped."`
	Queue  string `json:"queue,omitempty" doc:"Gives the call its recording and wrap-up. By default the first whose skills the agent has."`
}

type floorRequest[T any] struct {
	Scope
	Body T
}

func (s *server) move(ctx context.Context, in *contactRequest[Move]) (*wishReply, error) {
	note(ctx, "queue", in.Body.Queue)
	return s.wish(ctx, in.ContactPath, func(c *routing.Change) error {
		return cmp.Or(principalOf(ctx).needQueue(in.Body.Queue), c.Move(in.Key, in.Body.Queue))
	}, moved)
}

func moved(asked, now *routing.Contact) (bool, error) {
	switch {
	case asked.Move.Queue == "", now.Visit > asked.Visit && now.Queue == asked.Move.Queue:
		return true, nil
	case now.Outcome == routing.Moved: // The next visit is on its way.
		return false, nil
	case over(asked, now):
		return false, huma.Error409Conflict("the caller left the queue first")
	case now.Phase == routing.Talking:
		return false, huma.Error409Conflict("an agent answered first")
	case now.Move.Queue != asked.Move.Queue:
		return false, huma.Error409Conflict("a later command replaced this one")
	}
	return false, nil
}

func (e TeamEdit) check() error {
	switch {
	case e.State == "" && len(e.SetSkills)+len(e.RemoveSkills) == 0:
		return errors.New("give a state, or skills to set or remove")
	case e.State == "" && e.Reason != "":
		return errors.New("a reason needs a state")
	case strings.ContainsFunc(e.Reason, unicode.IsControl):
		return fmt.Errorf("reason %q holds a control character", e.Reason)
	case slices.ContainsFunc(e.RemoveSkills, func(skill string) bool { return e.SetSkills[skill] > 0 }):
		return errors.New("a skill cannot be both set and removed")
	}
	return e.SetSkills.Check()
}

func (s *server) editTeam(ctx context.Context, in *floorRequest[TeamEdit]) (*reply[List[Agent]], error) {
	if err := in.Body.check(); err != nil {
		return nil, invalid(err)
	}
	p, ids := principalOf(ctx), slices.Compact(slices.Sorted(slices.Values(in.Body.IDs)))
	edit := routing.TeamEdit{State: in.Body.State, Reason: in.Body.Reason, Set: in.Body.SetSkills, Remove: in.Body.RemoveSkills}
	note(ctx, "edit", in.Body)
	agents := make([]*routing.Agent, len(ids))
	var v sight
	_, err := s.update(ctx, in.Scope, func(c *routing.Change) error {
		f := c.Floor()
		v = p.sight(f)
		if i := slices.IndexFunc(ids, func(id string) bool { return !v.seesAgent(f.Agent(id)) }); i >= 0 {
			return fmt.Errorf("%.128q: %w", ids[i], routing.ErrNoAgent)
		}
		if err := c.EditTeam(ids, edit); err != nil {
			return err
		}
		for i, id := range ids {
			old := f.Agent(id)
			next := cmp.Or(c.Agents[id], old)
			if agents[i] = v.masked(f, next); maps.Equal(old.Skills, next.Skills) {
				continue
			}
			if err := p.mayEdit(f, old.Profile, next.Profile); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return page(Paging{Limit: len(ids)}, agents, func(a *routing.Agent) string { return a.ID }, v.presentAgent)
}

var numberSpelling = strings.NewReplacer(".", "", "-", "", "(", "", ")", "")

func (s *server) placeCall(ctx context.Context, in *floorRequest[OutboundCall]) (*reply[Contact], error) {
	t, err := s.findTenant(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	p, contactID, offerID := principalOf(ctx), uuid.NewString(), uuid.NewString()
	call := routing.Outbound{Agent: in.Body.Agent, Number: numberSpelling.Replace(strings.Join(strings.Fields(in.Body.Number), "")), Queue: in.Body.Queue}
	hasSwitches := t.HasSwitches()
	var ct *routing.Contact
	err = t.Transact(ctx, func(tx *acd.Tx) error {
		f := tx.Floor()
		if err := cmp.Or(p.needAgent(f, call.Agent), p.needTarget(f, in.Body.Queue, "")); err != nil {
			return err
		}
		config := inForce(f)
		if q, named := config.Queue(in.Body.Queue); named && p.Role == RoleAgent && !f.Agent(call.Agent).Skills.Meet(q.Skills) {
			return forbidden("an agent calls only from a queue whose skills they have") // The queue decides whether the call is recorded.
		}
		call.Dialplan, call.Queue = t.Entry(tx.Rows), cmp.Or(in.Body.Queue, p.firstQueueOf(f, call.Agent))
		key, err := tx.Place(call, contactID, offerID)
		aim(ctx, key)
		note(ctx, "agent", call.Agent)
		if ct = tx.Contacts[key]; err == nil && !hasSwitches {
			return huma.Error409Conflict("the worker has no --switch, so it can place no call")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &reply[Contact]{presentContact(p.unwatched(ct), t.Now())}, nil
}

// firstQueueOf returns the first of the principal's queues whose skills an agent has, or "".
func (p Principal) firstQueueOf(f *routing.Floor, agent string) string {
	for _, q := range inForce(f).Queues {
		if p.seesQueue(q.Name) && f.Agent(agent).Skills.Meet(q.Skills) {
			return q.Name
		}
	}
	return ""
}
