package history

import (
	"strconv"
	"time"

	"holdfast/routing"
)

// waitLabel counts a wait in half seconds: even if it was whole seconds exactly, and else odd.
// That compares with any target of whole seconds as the wait itself would.
func waitLabel(wait int64) string {
	return strconv.FormatInt(wait/second*2+min(wait%second, 1), 10)
}

func waitOf(label string) time.Duration {
	halves, _ := strconv.Atoi(label) // waitLabel wrote it.
	return time.Duration(halves) * time.Second / 2
}

// countContact adds what a contact counts for, or with a sign of -1 takes it away.
func (l *ledger) countContact(j *journal, sign int64) {
	var medium measure
	if j.Chat {
		medium = ofChats
		l.countReplies(j, sign)
	}
	for i := range j.Visits {
		v := &j.Visits[i]
		l.countVisit(v, medium, sign)
		for _, leg := range v.legs() {
			l.countLeg(v.Queue, leg, medium, sign)
		}
	}
}

// filedAt is the moment that a visit joined its queue, or else began.
func (v *visit) filedAt() int64 {
	if v.incoming() && v.Joined != 0 {
		return v.Joined
	}
	return v.Steps[0].At
}

// countVisit files all of a visit under the moment that it joined its queue, so that each interval adds up by itself.
func (l *ledger) countVisit(v *visit, medium measure, sign int64) {
	add := func(m measure, label string, amount int64) {
		if m.byMedium() {
			m += medium
		}
		l.add(byQueue, v.Queue, v.filedAt(), counter{m, label}, sign*amount)
	}
	outcome, _ := v.ending()
	if !v.incoming() {
		if v.Answered != 0 {
			outcome = routing.Completed
		}
		add(map[bool]measure{false: calledBack, true: calledOut}[v.Outbound], string(outcome), 1)
		return
	}
	if v.Number == 1 && (v.Joined != 0 || v.find("arrived").At != 0 || outcome != "") {
		add(map[measure]measure{0: calls, ofChats: chats}[medium], "", 1)
	}
	if outcome == routing.SelfServed {
		add(selfServed, "", 1)
	}
	if v.Joined == 0 {
		if outcome != "" {
			add(endedInMenu, string(outcome), 1)
		}
		return
	}
	add(offered, "", 1)
	switch wait := v.wait(); {
	case v.Answered != 0:
		add(answered, waitLabel(wait), 1)
		add(answerWait, "", wait)
	case outcome == routing.Abandoned:
		add(abandoned, waitLabel(wait), 1)
		add(abandonWait, "", wait)
	case outcome != "":
		add(otherwise, string(outcome), 1)
	}
}

// countLeg files an agent's work under the moment of its ring, the same for the queue as for the agent.
func (l *ledger) countLeg(queue string, leg *leg, medium measure, sign int64) {
	if !leg.works() || queue == "" {
		return
	}
	add := func(m measure, label string, amount int64) {
		l.add(byQueue, queue, leg.offered, counter{m + medium, label}, sign*amount)
		l.add(byAgent, leg.agent+apart+queue, leg.offered, counter{m + medium, label}, sign*amount)
	}
	add(rings, "", 1)
	if leg.missed.Blames() {
		add(missedRings, "", 1)
	}
	if leg.code != "" {
		add(codes, leg.code, 1)
	}
	if leg.finished() {
		add(handled, "", 1)
		add(talkTime, "", leg.talk())
		add(holdTime, "", leg.hold)
		add(wrapUpTime, "", leg.wrapUp)
	}
}
