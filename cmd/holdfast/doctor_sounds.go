package main

import (
	"maps"
	"slices"

	"holdfast/routing"
)

// soundUses says, for each sound, where a configuration plays it.
type soundUses map[string][]string

func listSounds(setup routing.Config) soundUses {
	uses := soundUses{}
	for _, q := range setup.Queues {
		of := " of queue " + q.Name
		uses.add(q.Music, "the music"+of)
		uses.add(q.MaxWaitSound, "the max_wait_sound"+of)
		uses.add(q.Closed.Sound, "the closed sound"+of)
		// The first caller's announcement stands for all the others.
		for _, sound := range q.Announce.Fill(routing.Outlook{Position: 1, Staffed: true}) {
			uses.add(sound, "the announcement"+of)
		}
		for _, o := range q.Overflow {
			uses.add(o.To.Sound, "an overflow sound"+of)
		}
		for _, key := range slices.Sorted(maps.Keys(q.Keys)) {
			uses.add(q.Keys[key].Sound, "the sound for key "+key+of)
		}
		for _, class := range slices.Sorted(maps.Keys(q.Classes)) {
			uses.add(q.Classes[class].Sound, "the sound for class "+class+of)
		}
	}
	for _, n := range setup.Numbers {
		uses.follow(n.Destination, "the", " of number "+n.Number)
	}
	return uses
}

func (u soundUses) follow(to routing.Destination, article, of string) {
	u.add(to.Sound, article+" sound"+of)
	if to.Menu == nil {
		return
	}
	u.add(to.Menu.Prompt, article+" prompt"+of)
	for _, next := range append(slices.Collect(maps.Values(to.Menu.Options)), to.Menu.Default) {
		u.follow(next, "a nested", of)
	}
}

func (u soundUses) add(sound, use string) {
	// A menu's default is often one of its options again.
	if known := u[sound]; sound != "" && (len(known) == 0 || known[len(known)-1] != use) {
		u[sound] = append(known, use)
	}
}
