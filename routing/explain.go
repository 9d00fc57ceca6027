package routing

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"
)

// An Explanation says why a contact is still waiting.
type Explanation struct {
	Outlook
	Needs Skills
	// OpenTier is the highest whose agents may take the contact now.
	OpenTier int
	// WidensAt is when the wait next changes who may take it, or zero.
	WidensAt time.Time
	// Agents holds everyone, those who are nearest to taking the contact first.
	Agents []PassedOver
}

// PassedOver says why one agent does not have the contact.
type PassedOver struct {
	Agent string
	// Why is one of Whys.
	Why    string
	Detail string
}

// Whys lists the reasons for passing an agent over, from the nearest miss to the furthest.
var Whys = []string{
	"offered", "free", "contact_not_ready", "resting", "wrap_up", "busy", "chatting", "direct_call", "tier_closed", "kept_for_another",
	"other_switch", "chats_off", "paused", "offline", "no_capacity", "lacks_skill",
}

// Explain says which agents a waiting contact has passed over, and why.
func (f *Floor) Explain(key string) (e Explanation, err error) {
	ct := f.Contact(key)
	if ct == nil || ct.Phase == Ended {
		return e, ErrNoContact
	}
	h := f.index.hallOf(ct)
	if h == nil || !ct.inLine() {
		return e, ErrNotWaiting
	}
	d := f.index.demandOf(h.queue, ct)
	e = Explanation{Outlook: f.Outlook(ct.Queue, key), Needs: d.needs, OpenTier: (&line{pool: h.base, tier: d.tier}).limit(), WidensAt: d.changesAt}
	for a := range f.Agents() {
		why, detail := f.index.passOver(a, ct, d, e.OpenTier)
		e.Agents = append(e.Agents, PassedOver{a.ID, why, detail})
	}
	slices.SortFunc(e.Agents, func(a, b PassedOver) int {
		return cmp.Or(slices.Index(Whys, a.Why)-slices.Index(Whys, b.Why), cmp.Compare(a.Agent, b.Agent))
	})
	return e, nil
}

func (x *index) passOver(a *Agent, ct *Contact, d demand, openTier int) (why, detail string) {
	chat := ct.Chat != nil
	if a.Contact == ct.Key || slices.ContainsFunc(a.Chats.Held, func(h HeldChat) bool { return h.Key == ct.Key }) {
		return "offered", ""
	}
	for _, skill := range slices.Sorted(maps.Keys(d.needs)) {
		if a.Skills[skill] < d.needs[skill] {
			return "lacks_skill", skill + ": has " + strconv.Itoa(a.Skills[skill]) + ", needs " + strconv.Itoa(d.needs[skill])
		}
	}
	switch tier := a.TierIn(ct.Queue).Level; {
	case chat && a.ChatCapacity(x.chat) == 0, !chat && !a.TakesCalls():
		return "no_capacity", ""
	case a.State != Ready:
		return string(a.State), a.Reason
	case chat && a.Chats.Off:
		return "chats_off", ""
	case a.Standby != nil && d.onSwitch != "" && a.Standby.Switch != d.onSwitch:
		return "other_switch", a.Standby.Switch
	case d.only != "" && d.only != a.ID:
		return "kept_for_another", d.only
	case tier > openTier:
		return "tier_closed", "tier " + strconv.Itoa(tier)
	case chat && len(a.Chats.Held) >= a.ChatCapacity(x.chat), !chat && len(a.Chats.Held) > 0 && x.chat.CallExcludes:
		return "chatting", strconv.Itoa(len(a.Chats.Held))
	case chat && !a.Chats.Until.IsZero():
		return "resting", "until " + a.Chats.Until.Format(time.RFC3339)
	case x.free(a, chat) && d.wants:
		return "free", ""
	case x.free(a, chat): // Another phone rings for it, it has no node, or it is a callback between attempts.
		return "contact_not_ready", ""
	case a.Offer != "":
		return "busy", string(a.Activity)
	case len(a.Direct) > 0:
		return "direct_call", ""
	case a.Activity == WrappingUp:
		return "wrap_up", "until " + a.Until.Format(time.RFC3339)
	}
	return "resting", "until " + a.Until.Format(time.RFC3339)
}
