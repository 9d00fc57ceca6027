package esl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"holdfast/routing"
)

// This file builds the worker's commands. Each checks, inside the switch, that
// its legs are still where the look found them: a phone may have moved one since.

// waits is the leg's channel for as long as it is in the held extension.
func (sc *scene) waits(p *party) channel {
	extension, _, _ := strings.Cut(heldIn(sc.Dialplan), " ")
	return p.serving().when(p.id.get(varBond)+api("url_encode", p.id.get(varDestination)), unset+extension)
}

// serving is the leg's channel, unless it is an off-hook agent's that has gone on to another offer.
func (p *party) serving() channel {
	if p.offer.Standby == "" {
		return p.id
	}
	return p.id.when(p.id.get(varOffer), p.offer.ID)
}

// keep has an agent go to the held extension, rather than hang up, when their bridge ends.
func (sc *scene) keep(p *party) string {
	return p.serving().set(varKeep+"="+p.offer.ID, varWaiting, varAfterBridge+"="+strings.ReplaceAll(heldIn(sc.Dialplan), " ", ":"))
}

// letGo undoes keep.
func (p *party) letGo() string {
	if p.offer.Standby != "" {
		return p.serving().set(varKeep)
	}
	return p.id.set(varKeep, varAfterBridge)
}

// part sends the caller, and with them a kept agent, to the held extension.
func (sc *scene) part(agent *party) string {
	caller := sc.caller.id.when(sc.caller.id.get(varBond), string(agent.id))
	return caller.set(varWaiting) + caller.transfer(heldIn(sc.Dialplan))
}

// reunite bridges the caller and an agent, so that either's hang-up ends the call.
func (sc *scene) reunite(agent *party) string {
	caller := sc.waits(sc.caller)
	return agent.letGo() + caller.set("hangup_after_bridge=true") + api("uuid_bridge", string(caller), string(sc.waits(agent)))
}

// confer bridges two agents, so that each outlasts the other.
func (sc *scene) confer(a, b *party) string {
	// If the bridge fails, keep has cleared the mark of a leg that still waits.
	return sc.keep(a) + sc.keep(b) + api("uuid_bridge", string(sc.waits(a)), string(sc.waits(b))) +
		sc.waits(a).set(varWaiting+"=true") + sc.waits(b).set(varWaiting+"=true")
}

// dismiss ends an agent's leg, or frees the line of one who is off-hook.
func (sc *scene) dismiss(p *party) string {
	switch {
	case p.place == ringing:
		return cancelRing(&p.offer)
	case p.offer.Standby == "":
		return p.id.hangUp("NORMAL_CLEARING")
	}
	return p.letGo() + p.serving().transfer(heldIn(sc.Dialplan))
}

// dismissAll dismisses the agents who are present, and whom a test picks.
func (sc *scene) dismissAll(picked func(*party) bool) (commands string) {
	for _, p := range sc.agents {
		if p.present() && picked(p) {
			commands += sc.dismiss(p)
		}
	}
	return commands
}

func everyone(*party) bool { return true }

// summon rings an agent, who then waits or monitors. An off-hook agent is waiting already.
func (sc *scene) summon(p *party) string {
	offer, target := p.offer, heldIn(sc.Dialplan)
	if offer.Standby != "" {
		free := p.id.when(p.id.get(varOffer)+p.id.get(varBond), unset+unset)
		taken := choose(p.id.get(varOffer), offer.ID, "eval", "echo")
		return free.set(varKeep+"="+offer.ID, varOffer+"="+offer.ID) + api("bgapi", taken, api("url_decode", escape(p.ring().note("+OK"))))
	}
	variables := agentMarks(sc.Call, offer)
	if offer.Role != "" && offer.Role != routing.Consult {
		// Keys would let a listener make themselves heard.
		target, variables = "&eavesdrop("+sc.Channel+")", []string{
			"eavesdrop_enable_dtmf=false",
			fmt.Sprint("eavesdrop_whisper_aleg=", offer.Role != routing.Listen),
			fmt.Sprint("eavesdrop_whisper_bleg=", offer.Role == routing.Barge),
		}
	}
	return p.ring().start(originate(offer, sc.CallerName, sc.Caller, variables...), target, sc.now)
}

// send transfers a waiting caller out of the visit. The agents go in the same command, since the next visit ends the record of them.
func (sc *scene) send(to routing.Transfer, skills routing.Skills, admit bool) string {
	caller := sc.waits(sc.caller)
	commands := sc.dismissAll(everyone) + caller.record("stop", sc.Recording)
	if to.Extension != "" {
		return commands + caller.transfer(to.Extension)
	}
	var needs []string
	for _, skill := range slices.Sorted(maps.Keys(skills)) {
		needs = append(needs, fmt.Sprint(skill, "=", skills[skill]))
	}
	return commands + caller.setText(varQueue, to.Queue) + caller.setText(varAgent, to.Agent) + caller.setText(varSkills, strings.Join(needs, ",")) +
		caller.set(fmt.Sprintf("%s=%.3f", varPriority, to.Priority.Seconds()), fmt.Sprint(varAdmit, "=", admit)) + caller.transfer(sc.Dialplan)
}

// requeue sends the caller back into their queue, with the priority that gives them their old rank.
func (sc *scene) requeue() string {
	q := sc.queue()
	priority := sc.now.Sub(sc.Rank) - q.Priority - q.Classes[sc.Class].Priority
	return sc.send(routing.Transfer{Queue: sc.Queue, Priority: max(min(priority, routing.MaxPriority), -routing.MaxPriority)}, sc.Skills, true)
}

func (sc *scene) queue() routing.Queue {
	q, _ := cmp.Or(sc.config, &routing.Config{}).Queue(sc.Queue)
	return q
}
