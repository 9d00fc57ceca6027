package api

import (
	"maps"
	"regexp"
	"slices"

	"holdfast/routing"
)

func (p Principal) seesQueue(name string) bool {
	return len(p.Queues) == 0 || slices.Contains(p.Queues, name)
}

func (p Principal) needQueue(name string) error {
	if !p.seesQueue(name) {
		return forbidden("queue %.128q is not one of yours", name)
	}
	return nil
}

// A scene is a floor, or a picture of one.
type scene interface {
	Setup() *routing.Setup
	Contact(key string) *routing.Contact
}

// A sight decides which agents and contacts a principal sees. It holds until the configuration changes.
type sight struct {
	Principal
	// needs holds the skills that each of the principal's queues asks for.
	needs []routing.Skills
	chat  routing.ChatRules
}

func (p Principal) sight(f scene) sight {
	v, setup := sight{Principal: p, chat: routing.DefaultChatRules()}, f.Setup()
	if setup == nil {
		return v
	}
	if v.chat = setup.Site.ChatRules(); len(p.Queues) > 0 {
		for _, q := range setup.Queues {
			if p.seesQueue(q.Name) {
				v.needs = append(v.needs, q.Skills)
			}
		}
	}
	return v
}

// staffs reports whether an agent has the skills of one of the principal's queues.
func (v sight) staffs(a *routing.Agent) bool {
	return len(v.Queues) == 0 || slices.ContainsFunc(v.needs, a.Skills.Meet)
}

func (v sight) seesAgent(a *routing.Agent) bool {
	return a != nil && (a.ID == v.Agent || v.Role != RoleAgent && v.staffs(a))
}

func (v sight) seesContact(ct *routing.Contact) bool {
	return ct != nil && (v.Role != RoleAgent && v.seesQueue(ct.Queue) ||
		slices.ContainsFunc(ct.Offers, func(o routing.Offer) bool { return o.Agent == v.Agent }))
}

// agent returns as much of an agent as the principal may see, or nil.
func (v sight) agent(f *routing.Floor, a *routing.Agent) *routing.Agent {
	if !v.seesAgent(a) {
		return nil
	}
	return v.masked(f, a)
}

// masked hides the dial string, which may hold a password, and the keys of other queues' contacts, which hold their numbers.
func (v sight) masked(f scene, a *routing.Agent) *routing.Agent {
	if v.Role == RoleAdmin {
		return a
	}
	shown := *a
	if shown.Endpoint = ""; a.ID != v.Agent && len(v.Queues) > 0 {
		if !v.seesContact(f.Contact(a.Contact)) {
			shown.Contact = ""
		}
		if a.Last != nil && !v.seesQueue(a.Last.Queue) {
			shown.Last = nil
		}
		shown.Chats.Held = slices.Clone(a.Chats.Held)
		for i, held := range a.Chats.Held {
			if !v.seesContact(f.Contact(held.Key)) {
				shown.Chats.Held[i].Key = ""
			}
		}
	}
	return &shown
}

// contact returns as much of a contact as the principal may see, or nil.
func (v sight) contact(ct *routing.Contact) *routing.Contact {
	if !v.seesContact(ct) {
		return nil
	}
	return v.unwatched(ct)
}

// unwatched hides from an agent who is listening to them.
func (p Principal) unwatched(ct *routing.Contact) *routing.Contact {
	if p.Role != RoleAgent {
		return ct
	}
	shown := *ct
	shown.Offers = slices.DeleteFunc(slices.Clone(ct.Offers), func(o routing.Offer) bool { return o.Role == routing.Listen && o.Agent != p.Agent })
	shown.Round = 0 // A listener's offer would show in the count.
	return &shown
}

// sound hides from all but an admin a sound whose URL may hold a credential.
func (p Principal) sound(name string) string {
	if p.Role != RoleAdmin && fetched.MatchString(name) {
		return hiddenSound
	}
	return name
}

const hiddenSound = "hidden"

var fetched = regexp.MustCompile(`(?i)(https?|http_cache|shout)://`)

// needAgent refuses an agent who is out of the principal's sight, as if there were none.
func (p Principal) needAgent(f *routing.Floor, id string) error {
	switch {
	case p.Role == RoleAgent && id != p.Agent:
		return forbidden("an agent reaches only their own desk")
	case !p.sight(f).seesAgent(f.Agent(id)):
		return routing.ErrNoAgent
	}
	return nil
}

// needContact refuses a change to a contact that is out of the principal's sight, or that an agent does not serve.
func (p Principal) needContact(f *routing.Floor, key string) error {
	ct := f.Contact(key)
	if !p.sight(f).seesContact(ct) {
		return routing.ErrNoContact
	}
	if serving, _ := ct.Serving(); serving.Agent != p.Agent || p.Agent == "" {
		if p.Role == RoleAgent {
			return forbidden("only the agent who is serving the caller can do that")
		}
		return p.needQueue(ct.Queue)
	}
	return nil
}

// needTarget refuses to involve a queue that is not the principal's, or an agent who staffs none of them. Either may be empty.
func (p Principal) needTarget(f *routing.Floor, queue, agent string) error {
	if a := f.Agent(agent); a != nil && a.ID != p.Agent && !p.sight(f).staffs(a) {
		return routing.ErrNoAgent
	}
	if queue == "" {
		return nil
	}
	return p.needQueue(queue)
}

// mayEdit refuses a new dial string from anyone but an admin, and any change that reaches beyond the principal's queues.
func (p Principal) mayEdit(f *routing.Floor, old, next routing.Profile) error {
	if p.Role != RoleAdmin && next.Endpoint != old.Endpoint {
		return forbidden("only an admin can set an endpoint")
	}
	if len(p.Queues) == 0 {
		return nil
	}
	ours := map[string]bool{}
	for _, q := range inForce(f).Queues {
		if p.seesQueue(q.Name) {
			for skill := range q.Skills {
				ours[skill] = true
			}
		} else if old.Skills.Meet(q.Skills) != next.Skills.Meet(q.Skills) {
			return forbidden("that would move agent %q into or out of a queue that is not yours", old.ID)
		}
	}
	for _, skill := range differing(old.Skills, next.Skills) {
		if !ours[skill] {
			return forbidden("none of your queues asks for skill %q", skill)
		}
	}
	for _, queue := range differing(old.Tiers, next.Tiers) {
		if err := p.needQueue(queue); err != nil {
			return err
		}
	}
	return nil
}

// differing returns, in order, the keys whose values differ or that only one map has.
func differing[V comparable](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return a[key] == b[key] })
}
