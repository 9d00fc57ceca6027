package api

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"holdfast/routing"
)

// A guarded text is one that a switch dials, plays, writes to or obeys, so only an admin may set it.
type guarded struct{ kind, text string }

// A rewrite is shown every guarded text of an item, and every queue that the item sends callers to. It returns what to put there.
type rewrite func(guarded) string

const sendsTo = "queue"

func (r rewrite) text(kind, text string) string {
	if text == "" {
		return ""
	}
	return r(guarded{kind, text})
}

func (r rewrite) destination(to routing.Destination) routing.Destination {
	to.Queue, to.Transfer, to.Sound = r.text(sendsTo, to.Queue), r.text("transfer", to.Transfer), r.text("sound", to.Sound)
	if to.Menu != nil {
		m := *to.Menu
		m.Prompt, m.Options, m.Default = r.text("sound", m.Prompt), mapValues(m.Options, r.destination), r.destination(m.Default)
		to.Menu = &m
	}
	return to
}

func (r rewrite) queue(q routing.Queue) routing.Queue {
	q.Music, q.MaxWaitSound = r.text("sound", q.Music), r.text("sound", q.MaxWaitSound)
	q.MaxWaitTransfer, q.Record = r.text("transfer", q.MaxWaitTransfer), r.text("record", q.Record)
	q.Closed, q.Classes, q.Keys = r.destination(q.Closed), mapValues(q.Classes, r.destination), mapValues(q.Keys, r.destination)
	q.Overflow, q.Announce.Sounds = slices.Clone(q.Overflow), slices.Clone(q.Announce.Sounds)
	for i, o := range q.Overflow {
		q.Overflow[i].To = r.destination(o.To)
	}
	for i, sound := range q.Announce.Sounds {
		q.Announce.Sounds[i] = r.text("sound", sound)
	}
	return q
}

// An item names one thing in a configuration.
type item struct{ section, name string }

// rewritten returns a configuration in which the item has been rewritten. The original is not altered.
func (it item) rewritten(c routing.Config, r rewrite) routing.Config {
	if i := slices.IndexFunc(c.Queues, func(q routing.Queue) bool { return q.Name == it.name }); i >= 0 && it.section == "queues" {
		c.Queues = slices.Clone(c.Queues)
		c.Queues[i] = r.queue(c.Queues[i])
	}
	if i := slices.IndexFunc(c.Numbers, func(n routing.Number) bool { return n.Number == it.name }); i >= 0 && it.section == "numbers" {
		c.Numbers = slices.Clone(c.Numbers)
		n := &c.Numbers[i]
		n.Destination, n.Action = r.destination(n.Destination), routing.PhoneAction(r.text("action", string(n.Action)))
	}
	return c
}

func (it item) texts(c routing.Config) map[guarded]bool {
	all := map[guarded]bool{}
	it.rewritten(c, func(g guarded) string {
		all[g] = true
		return g.text
	})
	return all
}

// secrets lists the item's sounds that are URLs, which may hold a credential. Each is shown as its place in the list.
func (it item) secrets(c routing.Config) (urls []string) {
	for g := range it.texts(c) {
		if g.kind == "sound" && fetched.MatchString(g.text) {
			urls = append(urls, g.text)
		}
	}
	slices.Sort(urls)
	return urls
}

func standIn(place int) string { return hiddenSound + "-" + strconv.Itoa(place+1) }

// shown returns a configuration whose item holds only what the principal may see.
func (p Principal) shown(c routing.Config, it item) routing.Config {
	if p.Role == RoleAdmin {
		return c
	}
	c.Site.Lookup, c.Site.Callback = nil, nil
	secrets := it.secrets(c)
	return it.rewritten(c, func(g guarded) string {
		if place, secret := slices.BinarySearch(secrets, g.text); secret {
			return standIn(place)
		}
		return g.text
	})
}

// vetted puts back into an edited configuration what shown left out, and refuses a change that is not the principal's to make.
func (p Principal) vetted(old, next routing.Config, it item) (routing.Config, error) {
	if p.Role == RoleAdmin {
		return next, nil
	}
	if it.section == "site" {
		if s := next.Site; s.Lookup != nil || s.Callback != nil || s.Retention != old.Site.Retention {
			return next, forbidden("only an admin can set lookup, callback or retention")
		}
		next.Site.Lookup, next.Site.Callback = old.Site.Lookup, old.Site.Callback
	}
	if a, b := old.Analytics, next.Analytics; a.TopicModel != b.TopicModel || a.SentimentModel != b.SentimentModel || a.MaxSeries != b.MaxSeries || a.Retention != b.Retention {
		return next, forbidden("only an admin can change the models, max_series or retention")
	}
	hidden := map[guarded]string{}
	for place, url := range it.secrets(old) {
		hidden[guarded{"sound", standIn(place)}] = url
	}
	next = it.rewritten(next, func(g guarded) string {
		if url, was := hidden[g]; was {
			return url
		}
		return g.text
	})
	had, has := it.texts(old), it.texts(next)
	for _, g := range slices.AppendSeq(slices.Collect(maps.Keys(had)), maps.Keys(has)) {
		switch {
		case had[g] == has[g]:
		case g.kind != sendsTo:
			return next, forbidden("only an admin can add, change or remove %q", g.kind)
		case has[g] && !p.seesQueue(g.text):
			return next, p.needQueue(g.text)
		}
	}
	if len(p.Queues) > 0 {
		before, existed := old.Queue(it.name)
		after, _ := next.Queue(it.name)
		if !existed || !maps.Equal(before.Skills, after.Skills) || len(before.Widen)+len(after.Widen) > 0 && !reflect.DeepEqual(before.Widen, after.Widen) {
			return next, forbidden("skills and widen decide which agents a queue has, so changing them needs a supervisor of every queue")
		}
	}
	return next, nil
}
