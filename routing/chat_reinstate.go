package routing

import (
	"maps"
	"slices"
)

// ReinstateChats puts back the steps and the messages of chats that a failover has lost. It only
// moves a chat on, so any process may do it, however far the others have gone without it.
func (c *Change) ReinstateChats(before *Floor) {
	for _, id := range slices.Sorted(maps.Keys(before.index.chats)) {
		seen := *before.Chat(id)
		ct, known := c.contact(seen.Key)
		// A failover loses only recent commits, or else all. So an old chat that is missing has been forgotten.
		if !known && c.floor.Setup() != nil && c.now.Sub(seen.ArrivedAt) >= chatAfterlife-tombstoneBatch {
			continue
		}
		said := map[[2]string]bool{}
		for _, m := range c.floor.Transcript(id, 0) {
			said[[2]string{string(m.From), m.ID}] = true
		}
		for _, m := range before.Transcript(id, 0) {
			if !said[[2]string{string(m.From), m.ID}] {
				c.say(&seen, *m)
			}
		}
		switch {
		case ct.Phase == Ended:
		case seen.Phase == Ended && seen.Visit < ct.Visit:
			c.closeChat(&ct)
		case seen.Phase == Ended || slices.Compare(seen.progress(), ct.progress()) > 0:
			c.reinstate(seen)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.Contacts)) {
		if ct, err := c.openChat(key); err == nil && len(ct.Offers) > 0 {
			if _, known := c.agent(ct.Offers[0].Agent); !known {
				c.giveBack(&ct, Cancelled)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.Agents)) {
		c.shed(id)
	}
}

// progress orders the records of a chat that has not ended. An acceptance outranks any offer made in ignorance of it.
func (c *Contact) progress() []int {
	stage := slices.Index([]Phase{InMenu, Ringing, Waiting, Talking}, c.Phase)
	if c.Phase == Talking {
		return []int{c.Visit, 1, c.Round}
	}
	return []int{c.Visit, 0, c.Round, stage}
}

// shed takes from an agent what two histories together have left them: all their chats if they have logged out, and else the offers beyond their capacity.
func (c *Change) shed(id string) {
	a, _ := c.agent(id)
	if a.State == Offline && a.Reason != ShiftEnded && a.Reason != HungUp {
		c.giveAllBack(id)
		return
	}
	excess := len(a.Chats.Held) - a.ChatCapacity(c.site().ChatRules())
	for _, held := range slices.Backward(a.Chats.Held) {
		if ct, err := c.offeredChat(held.Key, id); excess > 0 && err == nil && !held.Accepted {
			c.giveBack(&ct, Cancelled)
			excess--
		}
	}
}
