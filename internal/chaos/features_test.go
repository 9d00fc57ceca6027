//go:build real

package chaos

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"

	"holdfast/api/client"
	"holdfast/internal/chaos/check"
	"holdfast/internal/telephony"
	"holdfast/routing"
)

var plainFlag = flag.Bool("plain", false, "leave transfers, ring-all and callbacks out of the traffic")

// The percentage of the callers who get each feature.
const ringAllShare, blindShare, attendedShare, callbackShare = 6, 4, 5, 5

const (
	// ringAllQueue has agents of its own, so that several are free to be rung or consulted.
	ringAllQueue = "urgent"
	callbackKey  = '9'
	confirmHz    = 1500
	// agentsPatience is how long an agent waits for a transfer to happen.
	agentsPatience = 12 * time.Second
)

// featureConfig returns a tenant's site section, and what it adds to its queues and to its numbers.
func (s *site) featureConfig(tn *tenant, music string) (site, queue, number string) {
	dial := strings.Replace(tn.agents[0].phone.Endpoint(), "/"+tn.agents[0].id+"@", "/{number}@", 1)
	return fmt.Sprintf("site:\n  callback: {allow: '1555\\d+', dial: %q, attempts: 100, retry_delay: 300ms}\n", dial),
		fmt.Sprintf("  - {name: %s, skills: {%[1]s: 1}, strategy: ring-all, music: %q, ring_timeout: 3s, retry_delay: 200ms}\n", ringAllQueue, music),
		fmt.Sprintf("  - {number: %s, queue: %s}\n", tn.number(len(queues)+1), ringAllQueue)
}

func (s *site) callbackKeys() string {
	return fmt.Sprintf("{%c: {callback: true, sound: %q}}", callbackKey, s.phones.Sound(confirmHz, 700*time.Millisecond))
}

// teams returns the queues of each agent: those asked for, and then the ring-all queue's. One of these takes every queue.
func teams(agents int) (teams [][]string) {
	for i := range agents {
		teams = append(teams, skillSets[i%len(skillSets)])
	}
	for range max(3, agents/4) {
		teams = append(teams, []string{ringAllQueue})
	}
	return append(teams, append([]string{ringAllQueue}, queues...))
}

// An intent is what is to become of one call.
type intent struct {
	tenant *tenant
	call   *check.Call
	// transfer is for the first agent who hears the caller, and claims it.
	transfer check.Transfer
	complete bool
	claimed  atomic.Bool
	// delay comes before each step.
	delay time.Duration

	callback, hasty bool
	refusals        int
	talk, pressed   time.Duration
}

// intend draws a call's feature. It may change the call's queue to the ring-all one.
func (tr *traffic) intend(tn *tenant, call *check.Call, random *rand.Rand) *intent {
	in := &intent{tenant: tn, call: call, delay: between(random, 100*time.Millisecond, 600*time.Millisecond), talk: between(random, shortestTalk, longestTalk)}
	draw, coin, queue := random.IntN(100), random.IntN(2) == 0, queues[random.IntN(len(queues))]
	in.complete, in.hasty, in.refusals = coin, coin, random.IntN(3)/2
	switch {
	case *plainFlag:
	case draw < ringAllShare:
		call.Queue, call.RingAll = ringAllQueue, true
	case draw < ringAllShare+blindShare:
		in.transfer.Queue = queue
	case draw < ringAllShare+blindShare+attendedShare:
		in.transfer = check.Transfer{Queue: ringAllQueue, Attended: true}
	case draw < ringAllShare+blindShare+attendedShare+callbackShare:
		in.callback = true
	}
	tr.intents.Store(call.Number, in)
	return in
}

// askForCallback presses the key until the caller hears the confirmation, and reports whether they then hang up.
func (tr *traffic) askForCallback(in *intent, h *handset, heard check.Heard) (hangUp bool) {
	switch now := tr.now(); {
	case !in.callback:
	case heard.Sound == check.Confirmation:
		in.pressed = -1
		return in.hasty
	case in.pressed < 0: // They take it at its word, whatever they hear next.
		return true
	case heard.Sound == check.Music && now > heard.At+in.delay && (in.pressed == 0 || now > in.pressed+2*time.Second):
		if in.pressed = now; in.call.Pressed == 0 {
			in.call.Pressed = now
			if phone, err := tr.phones.AddPhone(in.call.Number); assert.NoError(tr, err) {
				tr.people.Go(func() { tr.sitAtHome(in, phone) })
			}
		}
		_ = h.Press(callbackKey) // The caller's loop notices a leg that has ended.
	}
	return false
}

// sitAtHome takes every call back, to the end of the run: it is for the checker to object.
func (tr *traffic) sitAtHome(in *intent, phone telephony.Phone) {
	for n := 0; ; n++ {
		select {
		case <-tr.ctx.Done():
			return
		case leg := <-phone.Incoming():
			ring := &check.Ring{Leg: check.Leg{ID: leg, Began: tr.now()}}
			in.call.Returns = append(in.call.Returns, ring)
			mood := answers
			if n < in.refusals {
				mood = busy
			}
			tr.busy.Add(1)
			tr.people.Go(func() {
				defer tr.busy.Add(-1)
				tr.take(&handset{leg, &tr.recorder, &ring.Leg}, ring, mood, in.delay, in.talk)
			})
		}
	}
}

// Two of the moods in which a ring is taken.
const busy, answers = 5, 99

// converse hangs up only on a voice, so that whoever is left waiting shows as stuck.
func (tr *traffic) converse(h *handset, ring *check.Ring, talk time.Duration) {
	var in *intent
	if found, ok := tr.intents.Load(ring.Shown); ok {
		in = found.(*intent)
	}
	var transferring atomic.Bool
	for tr.attend(h) {
		heard, length := h.listen(), talk
		if heard.Sound != check.Voice || transferring.Load() {
			continue
		}
		if in != nil && in.transfer.Queue != "" {
			if in.claimed.CompareAndSwap(false, true) {
				transferring.Store(true)
				tr.people.Go(func() {
					defer transferring.Store(false)
					tr.transfer(in, h, ring.Agent, heard.Far)
				})
				continue
			}
			length += shortestTalk // Most consultations end by a request, and some by a hang-up.
		}
		if tr.now() > heard.At+length {
			h.hangUp()
		}
	}
}

// transfer is the agent's part, through REST.
func (tr *traffic) transfer(in *intent, h *handset, agent string, caller any) {
	rest, t := in.tenant.api, &in.transfer
	if !tr.pause(in.delay, h.Ended()) {
		return
	}
	a, err := rest.Agent(tr.ctx, agent)
	if err != nil || !strings.HasPrefix(a.Contact, in.call.Number+":") {
		return
	}
	withCaller := func() bool { return any(h.Hears().Leg) == caller }
	t.Asked, in.call.Transfer = tr.now(), t
	if !t.Attended {
		_, err = rest.Transfer(tr.ctx, a.Contact, routing.Transfer{Queue: t.Queue})
	} else if _, err = rest.Consult(tr.ctx, a.Contact, "", t.Queue); !refused(err) {
		// Some agents tire of waiting for their colleague.
		tr.await(h, 3*in.delay, func() bool { return h.Hears().Leg != nil && !withCaller() })
		tr.pause(in.delay, h.Ended())
		end, when := rest.CancelConsult, &t.Cancelled
		if in.complete {
			end, when = rest.CompleteConsult, &t.Completed
		}
		*when = tr.now()
		err = tr.insist(h, func() error { _, err := end(tr.ctx, a.Contact); return err })
	}
	if err == nil {
		t.Accepted = tr.now()
	}
	// A consultation may rightly end with the caller back, and so may a request that failed.
	if tr.await(h, agentsPatience, func() bool { return (t.Attended || err != nil) && withCaller() }) {
		return
	}
	t.GaveUp = tr.now()
	_ = tr.insist(h, func() error { _, err := rest.Hold(tr.ctx, a.Contact, false); return err }) // If it fails, the call shows as stuck.
}

// refused tells a request that was turned down from one whose fate is unknown.
func refused(err error) bool {
	problem, ok := errors.AsType[*client.Error](err)
	return ok && problem.Status < http.StatusInternalServerError
}

// insist repeats a request until it is accepted or refused, or the leg ends.
func (tr *traffic) insist(h *handset, request func() error) error {
	for {
		if err := request(); err == nil || refused(err) || !tr.pause(200*time.Millisecond, h.Ended()) {
			return err
		}
	}
}

// await reports whether the condition came true, or the leg ended, within the limit.
func (tr *traffic) await(h *handset, limit time.Duration, condition func() bool) bool {
	for until := tr.now() + limit; tr.now() < until; {
		if !tr.attend(h) || condition() {
			return true
		}
	}
	return false
}

func (s *site) mustMix(t check.Traffic) {
	for what, count := range map[string]int{
		"ring-all race": t.Raced, "blind transfer": t.Blind, "hand-over": t.HandedOver, "cancelled consultation": t.TakenBack,
		"callback": t.Reached, "second try at a callback": t.Retried,
	} {
		assert.Equal(s, !*plainFlag, count > 0, "whether the traffic had %s", what)
	}
}
