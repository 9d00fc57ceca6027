//go:build real

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"holdfast/internal/chaos/check"
	"holdfast/internal/telephony"
	"holdfast/routing"
)

// Conversations are short, so that many begin and end during each fault.
const shortestTalk, longestTalk = 500 * time.Millisecond, 3500 * time.Millisecond

// traffic is the people: callers, agents and a supervisor. Each line places a
// new call when its last has ended, so a slow machine gets fewer calls, not an endless queue.
type traffic struct {
	*site
	// ctx ends when the run gives up on whoever is left.
	ctx     context.Context
	giveUp  context.CancelFunc
	closing atomic.Bool
	numbers atomic.Int64
	// busy counts the lines that are still in use, and the agents' legs.
	busy   atomic.Int64
	people sync.WaitGroup
	// intents holds an *intent for each caller's number.
	intents sync.Map
}

func (s *site) startTraffic() *traffic {
	tr := &traffic{site: s}
	tr.ctx, tr.giveUp = context.WithCancel(s.Context())
	s.Cleanup(tr.people.Wait)
	tr.people.Go(tr.watchMachine)
	for _, tn := range s.tenants {
		for _, a := range tn.agents {
			random := s.newRandom()
			tr.people.Go(func() { tr.sitAtPhone(a, random) })
		}
		for range tn.lines {
			random := s.newRandom()
			tr.busy.Add(1)
			tr.people.Go(func() {
				defer tr.busy.Add(-1)
				for wait := 2 * time.Second; tr.pause(between(random, 0, wait), nil) && !tr.closing.Load(); wait = 200 * time.Millisecond {
					tr.call(tn, random)
				}
			})
		}
		tr.people.Go(func() { tr.supervise(tn) })
	}
	tr.startChats()
	return tr
}

// watchMachine notes how late this process is given a core, which tells a slow recovery from a busy machine.
func (tr *traffic) watchMachine() {
	const interval = 20 * time.Millisecond
	for due := tr.now() + interval; tr.pause(interval, nil); due = tr.now() + interval {
		tr.stall.Store(max(tr.stall.Load(), int64(tr.now()-due)))
	}
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}

// pause reports whether the whole time passed.
func (tr *traffic) pause(length time.Duration, unless <-chan struct{}) bool {
	select {
	case <-time.After(length):
		return true
	case <-unless:
	case <-tr.ctx.Done():
	}
	return false
}

// attend waits until it is time to listen again, and reports whether the leg is still up.
func (tr *traffic) attend(h *handset) bool {
	if tr.realSwitch { // Finding the tones in real audio is costly.
		return tr.pause(150*time.Millisecond, h.Ended())
	}
	return tr.pause(50*time.Millisecond, h.Ended())
}

func (tr *traffic) call(tn *tenant, random *rand.Rand) {
	choice, viaMenu := random.IntN(len(queues)), random.IntN(5) < 2
	call := &check.Call{Number: fmt.Sprint(15550000000 + tr.numbers.Add(1)), Tenant: tn.name, Queue: queues[choice], Switch: random.IntN(len(tr.switches))}
	// Most callers wait for ever, so that one who is forgotten shows as stuck.
	patience, impatient := between(random, 200*time.Millisecond, 5*time.Second), random.IntN(5) == 0
	thinking, talk := between(random, 200*time.Millisecond, 1200*time.Millisecond), between(random, shortestTalk, longestTalk)
	in := tr.intend(tn, call, random)
	if call.RingAll {
		choice, viaMenu = len(queues), false
	}
	if in.transfer.Queue != "" && !impatient { // They leave the hanging up to an agent.
		talk = time.Hour
	}
	number := tn.number(0)
	if call.Began = tr.now(); !viaMenu {
		number, call.Chose = tn.number(choice+1), call.Began
	}
	leg, err := tr.switches[call.Switch].Dial(telephony.Party{Number: call.Number}, number)
	if err != nil { // That switch is down.
		return
	}
	h := tr.dialled(leg, call)
	defer h.putDown()
	var pressed, talking time.Duration
	for tr.attend(h) {
		heard, now := h.listen(), tr.now()
		if heard.Sound == check.Voice && talking == 0 {
			talking = now
		}
		switch {
		case talking > 0 && now > talking+talk, talking == 0 && impatient && now > call.Began+patience, tr.askForCallback(in, h, heard):
			h.hangUp()
		case heard.Sound == check.Prompt && now > max(heard.At, pressed)+thinking:
			if pressed = now; call.Chose == 0 {
				call.Chose = now
			}
			_ = h.Press(byte('1' + choice)) // The loop notices a leg that has ended.
		}
	}
}

// sitAtPhone takes every ring, even during a call: it is for the checker to object.
func (tr *traffic) sitAtPhone(a agent, random *rand.Rand) {
	for {
		select {
		case <-tr.ctx.Done():
			return
		case leg := <-a.phone.Incoming():
			h, ring := tr.rang(leg, a.id)
			mood, delay, talk := random.IntN(100), between(random, 100*time.Millisecond, 600*time.Millisecond), between(random, shortestTalk, longestTalk)
			tr.busy.Add(1)
			tr.people.Go(func() {
				defer tr.busy.Add(-1)
				tr.take(h, ring, mood, delay, talk)
			})
		}
	}
}

func (tr *traffic) take(h *handset, ring *check.Ring, mood int, delay, talk time.Duration) {
	defer h.putDown()
	switch {
	case mood < 4: // They let it ring out.
	case mood < 9:
		_ = h.Reject(486) // The caller may have gone already.
	case !tr.pause(delay, h.Ended()):
	case mood < 12:
		h.hangUp()
	default:
		if at := tr.now(); h.Answer() == nil {
			ring.Answered = at
		}
	}
	tr.converse(h, ring, talk)
}

// supervise readies the agents who were paused for missing rings. Any other pause stays, and counts as stuck.
func (tr *traffic) supervise(tn *tenant) {
	for tr.pause(500*time.Millisecond, nil) {
		agents, _ := tn.api.Agents(tr.ctx) // The API fails with the store, and the next round asks again.
		for _, a := range agents {
			if a.State == routing.Paused && slices.Contains([]routing.Ring{routing.NoAnswer, routing.Busy, routing.Rejected}, routing.Ring(a.Reason)) {
				_, _ = tn.api.SetState(tr.ctx, a.ID, routing.Ready, "")
			}
		}
	}
}

// finish places no more calls, and returns what is left once nothing has changed for the given time.
func (tr *traffic) finish(patience time.Duration) (leftovers []string) {
	defer tr.people.Wait()
	defer tr.giveUp()
	tr.closing.Store(true)
	for least, since := -1, time.Now(); least != 0 && time.Since(since) < patience; time.Sleep(200 * time.Millisecond) {
		left := int(tr.busy.Load())
		leftovers = tr.leftovers()
		if left += len(leftovers); least < 0 || left < least {
			least, since = left, time.Now()
		}
	}
	return leftovers
}
