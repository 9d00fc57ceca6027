package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"

	"holdfast/acd"
	"holdfast/routing"
)

// No event is this early or this late, and sums of times in between cannot overflow.
const (
	year2000 = 946_684_800 * second
	year2200 = 7_258_118_400 * second
)

var errSenseless = errors.New("it lacks its subject, or has an impossible time")

// news is one tenant's share of a batch, sorted by where it goes.
type news struct {
	contacts         map[string][]journal
	agents           map[string][]agentStep
	audit            []AuditEntry
	gaps             []Gap
	erasures         map[string]int64
	earliest, latest int64
}

func newNews() *news {
	return &news{contacts: map[string][]journal{}, agents: map[string][]agentStep{}, erasures: map[string]int64{}, earliest: math.MaxInt64}
}

func sensible(at int64) bool { return at >= year2000 && at < year2200 }

// sort files an event. Types that history has no use for are passed over.
func (n *news) sort(e acd.Event) (err error) {
	at, kind := micro(e.Time), strings.TrimPrefix(e.Type, acd.EventPrefix)
	if !sensible(at) {
		return errSenseless
	}
	n.earliest, n.latest = min(n.earliest, at), max(n.latest, at)
	switch family, step, _ := strings.Cut(kind, "."); {
	case family == "contact":
		return n.sortContact(e, step)
	case kind == routing.ChatMessage, kind == routing.ChatRated:
		return n.sortChat(e, kind)
	case family == "agent":
		return n.sortAgent(e)
	case kind == "audit":
		var entry AuditEntry
		if err = json.Unmarshal(e.Data, &entry); err == nil {
			entry.Time, entry.id = e.Time, digest(e.ID)
			n.audit = append(n.audit, entry)
		}
	case kind == routing.CustomerErased:
		var data routing.ErasureData
		if err = json.Unmarshal(e.Data, &data); err == nil && data.Customer != "" {
			n.erasures[name(data.Customer)] = max(at, n.erasures[name(data.Customer)])
		}
	case e.Type == acd.GapType: // Its keys hold callers' numbers, and are not kept.
		var data acd.GapData
		if err = json.Unmarshal(e.Data, &data); err == nil {
			n.gaps = append(n.gaps, Gap{To: e.Time, Cause: name(data.Cause)})
		}
	}
	return err
}

func (n *news) sortContact(e acd.Event, kind string) error {
	var data struct {
		routing.ContactData
		Code string `json:"code"`
	}
	if err := json.Unmarshal(e.Data, &data); err != nil {
		return err
	}
	s := step{Kind: name(kind), Agent: name(data.Agent), Round: data.Round, Role: data.Role, Detail: name(cmp.Or(string(data.Cause), data.Code))}
	switch kind {
	case "queued", "reranked":
		s.Detail, s.Seconds = data.Class, data.PrioritySeconds
	case "ended":
		s.Detail = name(string(data.Outcome))
	}
	return n.addStep(e, journal{Key: data.Key, CallerName: data.CallerName, Chat: data.Chat, Gateway: name(data.Gateway)}, visit{
		Number: data.Visit, Dialled: data.Dialled, Queue: name(data.Queue), Joined: micro(data.JoinedAt), Answered: micro(data.AnsweredAt),
		Callback: data.Callback, Outbound: data.Outbound, Recording: data.Recording, Steps: []step{s},
	})
}

func (n *news) sortChat(e acd.Event, kind string) error {
	var data struct {
		routing.MessageData
		Rating  int    `json:"rating"`
		Comment string `json:"comment"`
	}
	if err := json.Unmarshal(e.Data, &data); err != nil {
		return err
	}
	entry := journal{Key: data.Key, Chat: true, Gateway: name(data.Gateway), Comment: data.Comment}
	s := step{Kind: rated, Agent: name(data.Agent), Detail: strconv.Itoa(data.Rating)}
	if kind == routing.ChatMessage {
		if s.Kind, s.Detail = said, name(string(data.From)); data.From != routing.FromAgent {
			s.Agent = ""
		}
		entry.message = &Message{ID: data.ID, From: data.From, Agent: s.Agent, Text: data.Text, At: moment(micro(e.Time))}
	}
	return n.addStep(e, entry, visit{Number: data.Visit, Queue: name(data.Queue), Steps: []step{s}})
}

// addStep completes an entry, which has its event's key, with a visit of one step.
func (n *news) addStep(e acd.Event, entry journal, v visit) error {
	if entry.Key == "" || v.Joined != 0 && !sensible(v.Joined) || v.Answered != 0 && !sensible(v.Answered) {
		return errSenseless
	}
	v.Steps[0].ID, v.Steps[0].At = digest(e.ID)[:10], micro(e.Time)
	entry.Key, entry.Caller, entry.Visits = recordKey(entry.Key, v.Number), CallerOf(entry.Key), []visit{v}
	id := digest("contact", entry.Key)
	n.contacts[id] = append(n.contacts[id], entry)
	return nil
}

func (n *news) sortAgent(e acd.Event) error {
	var data routing.AgentData
	if err := json.Unmarshal(e.Data, &data); err != nil {
		return err
	}
	if data.Agent == "" || data.Sequence != 0 && !sensible(data.Sequence) {
		return errSenseless
	}
	agent, at := name(data.Agent), micro(e.Time)
	n.latest = max(n.latest, data.Sequence)
	n.agents[agent] = append(n.agents[agent], agentStep{
		sequence: cmp.Or(data.Sequence, at), at: at,
		state: routing.State(name(string(data.State))), reason: name(data.Reason), activity: routing.Activity(name(string(data.Activity))),
	})
	if w := data.WrappedUp; w != nil {
		return n.addStep(e, journal{Key: w.Key}, visit{Number: w.Visit, Steps: []step{{Kind: wrappedUp, Agent: agent, Seconds: w.Seconds}}})
	}
	return nil
}
