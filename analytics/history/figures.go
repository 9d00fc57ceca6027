package history

import (
	"math"
	"time"

	"holdfast/routing"
)

// Figures says what became of callers. Offered is the sum of Answered, Abandoned, Waiting and the fields from TimedOut to Lost.
type Figures struct {
	Calls      int `json:"calls" doc:"Incoming calls, each counted once, at its first queue or else in the total."`
	Chats      int `json:"chats" doc:"Chats, counted likewise, whatever the medium that is asked for."`
	SelfServed int `json:"self_served" doc:"Chats that ended while the bot had them. Only in figures for all queues."`
	Offered    int `json:"offered" doc:"Times that a caller joined the queue, or was turned away by it."`
	Answered   int `json:"answered"`
	Abandoned  int `json:"abandoned"`
	Waiting    int `json:"waiting" doc:"Offered, and not yet known to have been answered or to have left."`

	TimedOut         int `json:"timed_out"`
	Closed           int `json:"closed"`
	Overflowed       int `json:"overflowed" doc:"Sent elsewhere unanswered, by a rule, a supervisor or the dialplan."`
	Exited           int `json:"exited"`
	CallbackRequests int `json:"callback_requests"`
	Lost             int `json:"lost"`

	AnsweredInTime int      `json:"answered_in_time"`
	ShortAbandons  int      `json:"short_abandons"`
	ServiceLevel   *float64 `json:"service_level,omitempty" doc:"From 0 to 1. Absent, like every ratio and mean, when there is nothing to divide by."`
	Abandonment    *float64 `json:"abandonment,omitempty" doc:"From 0 to 1."`
	AnswerSeconds  *float64 `json:"answer_seconds,omitempty" doc:"Speed of answer: the mean wait of the answered."`
	AbandonSeconds *float64 `json:"abandon_seconds,omitempty" doc:"The mean wait of those who abandoned."`
	LongestSeconds int      `json:"longest_wait_seconds" doc:"Of the answered and the abandoned, rounded up."`

	MenuHangUps int `json:"menu_hang_ups" doc:"Callers who hung up before any queue. Only in figures for all queues."`
	MenuExits   int `json:"menu_exits" doc:"Callers who left in any other way before any queue. Only in figures for all queues."`

	CallbacksAnswered  int `json:"callbacks_answered"`
	CallbacksUnreached int `json:"callbacks_unreached"`
	OutboundAnswered   int `json:"outbound_answered"`
	OutboundUnreached  int `json:"outbound_unreached"`

	// Tally counts the visits that service level is about.
	Tally routing.Tally `json:"-"`
}

// Work says what agents did with the contacts that they were rung for.
type Work struct {
	Rings         int            `json:"rings"`
	MissedRings   int            `json:"missed_rings" doc:"Unanswered, rejected, busy or unreachable."`
	Handled       int            `json:"handled" doc:"Conversations that an agent has finished. A consultation is one too."`
	TalkSeconds   float64        `json:"talk_seconds" doc:"In all, without holds."`
	HoldSeconds   float64        `json:"hold_seconds" doc:"In all."`
	WrapUpSeconds float64        `json:"wrap_up_seconds" doc:"In all."`
	HandleSeconds *float64       `json:"handle_seconds,omitempty" doc:"The mean of talk, hold and wrap-up."`
	Codes         map[string]int `json:"codes,omitempty" doc:"Conversations by wrap-up code."`

	FirstReplySeconds *float64 `json:"first_reply_seconds,omitempty" doc:"The mean time from a chat's first joining a queue to an agent's first message. This and the rest are of chats, whatever the medium."`
	Replies           int      `json:"replies" doc:"Agents' messages that a customer was waiting for."`
	ReplySeconds      *float64 `json:"reply_seconds,omitempty" doc:"The mean wait for those, without the time in the queue."`
	Ratings           int      `json:"ratings"`
	Rating            *float64 `json:"rating,omitempty" doc:"The mean, from 1 to 5."`
}

// AgentTime is time by the clock, in each state and in each activity.
type AgentTime struct {
	ReadySeconds   float64            `json:"ready_seconds"`
	PausedSeconds  float64            `json:"paused_seconds"`
	Pauses         map[string]float64 `json:"pauses,omitempty" doc:"Seconds paused, by reason."`
	IdleSeconds    float64            `json:"idle_seconds" doc:"Ready, with nothing to do."`
	RingingSeconds float64            `json:"ringing_seconds"`
	TalkingSeconds float64            `json:"talking_seconds" doc:"Holds, monitoring and direct calls included."`
	WrapUpSeconds  float64            `json:"wrap_up_seconds"`
	Occupancy      *float64           `json:"occupancy,omitempty" doc:"From 0 to 1."`
}

// sums adds up rows of totals.
type sums struct {
	total    [lastMeasure + 1]int64
	labelled map[counter]int64
	tally    routing.Tally
	longest  time.Duration
}

// add counts a row, but for the other medium's visits and work, under the service level of its own queue.
func (s *sums) add(stored []byte, medium Medium, level routing.ServiceLevel) {
	for c, amount := range decodeCounts(stored) {
		chat := c.measure >= ofChats
		if c.measure &^= ofChats; !c.measure.byMedium() || chat == (medium == OfChats) {
			s.count(c, amount, level)
		}
	}
}

func (s *sums) count(c counter, amount int64, level routing.ServiceLevel) {
	if c.measure > lastMeasure {
		return
	}
	s.total[c.measure] += amount
	var wait time.Duration
	if c.measure == answered || c.measure == abandoned {
		wait = waitOf(c.label)
		s.longest = max(s.longest, wait)
	} else if c.label != "" || c.measure == pausedTime {
		if s.labelled == nil {
			s.labelled = map[counter]int64{}
		}
		s.labelled[c] += amount
	}
	// Nobody could have answered those whom a closed queue turned away.
	if c.measure == answered || c.measure == abandoned || c.measure == otherwise && c.label != string(routing.QueueClosed) {
		for range amount {
			level.Count(&s.tally, c.measure == answered, c.measure == abandoned, wait)
		}
	}
}

func (s *sums) figures(level routing.ServiceLevel) Figures {
	all := func(m measure) int { return int(s.total[m]) }
	of := func(m measure, outcome routing.Outcome) int { return int(s.labelled[counter{m, string(outcome)}]) }
	f := Figures{
		Calls: all(calls), Chats: all(chats), SelfServed: all(selfServed), Offered: all(offered), Answered: all(answered), Abandoned: all(abandoned),
		Waiting:  all(offered) - all(answered) - all(abandoned) - all(otherwise),
		TimedOut: of(otherwise, routing.TimedOut), Closed: of(otherwise, routing.QueueClosed), Exited: of(otherwise, routing.Exited),
		CallbackRequests: of(otherwise, routing.WillCallBack), Lost: of(otherwise, routing.Lost),
		AnsweredInTime: s.tally.AnsweredInTime, ShortAbandons: s.tally.ShortAbandons, Tally: s.tally,
		Abandonment:    ratio(s.total[abandoned], int64(s.tally.Offered)),
		AnswerSeconds:  mean(s.total[answerWait], s.total[answered]),
		AbandonSeconds: mean(s.total[abandonWait], s.total[abandoned]),
		LongestSeconds: int(math.Ceil(s.longest.Seconds())),
		MenuHangUps:    of(endedInMenu, routing.Abandoned), MenuExits: all(endedInMenu) - of(endedInMenu, routing.Abandoned),
		CallbacksAnswered: of(calledBack, routing.Completed), CallbacksUnreached: of(calledBack, routing.Unreached) + of(calledBack, routing.TimedOut),
		OutboundAnswered: of(calledOut, routing.Completed), OutboundUnreached: of(calledOut, routing.Unreached),
	}
	f.Overflowed = all(otherwise) - f.TimedOut - f.Closed - f.Exited - f.CallbackRequests - f.Lost
	if fraction, defined := level.Of(s.tally); defined {
		f.ServiceLevel = &fraction
	}
	return f
}

func (s *sums) work() Work {
	talk, hold, wrapUp := s.total[talkTime], s.total[holdTime], s.total[wrapUpTime]
	return Work{
		Rings: int(s.total[rings]), MissedRings: int(s.total[missedRings]), Handled: int(s.total[handled]),
		TalkSeconds: seconds(talk), HoldSeconds: seconds(hold), WrapUpSeconds: seconds(wrapUp), HandleSeconds: mean(talk+hold+wrapUp, s.total[handled]),
		Codes: byLabel(s, codes, func(n int64) int { return int(n) }),

		FirstReplySeconds: mean(s.total[firstReplyTime], s.total[firstReplies]), Replies: int(s.total[replies]), ReplySeconds: mean(s.total[replyTime], s.total[replies]),
		Ratings: int(s.total[ratings]), Rating: ratio(s.total[ratingPoints], s.total[ratings]),
	}
}

func (s *sums) time() AgentTime {
	in := func(activity routing.Activity) int64 { return s.labelled[counter{activityTime, string(activity)}] }
	return AgentTime{
		ReadySeconds: seconds(s.total[readyTime]), PausedSeconds: seconds(s.total[pausedTime]), Pauses: byLabel(s, pausedTime, seconds),
		IdleSeconds: seconds(in(routing.Idle)), RingingSeconds: seconds(in(routing.BeingRung)),
		TalkingSeconds: seconds(in(routing.OnCall)), WrapUpSeconds: seconds(in(routing.WrappingUp)),
		Occupancy: ratio(s.total[activityTime]-in(routing.Idle), s.total[activityTime]),
	}
}

func byLabel[T any](s *sums, m measure, convert func(int64) T) (amounts map[string]T) {
	for c, amount := range s.labelled {
		if c.measure == m && amount != 0 {
			if amounts == nil {
				amounts = map[string]T{}
			}
			amounts[c.label] = convert(amount)
		}
	}
	return amounts
}

func ratio(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

func mean(length, count int64) *float64 {
	if count == 0 {
		return nil
	}
	return new(seconds(length / count))
}

// merge adds another agent's sums, which have no waits.
func (s *sums) merge(o *sums) {
	for m, amount := range o.total {
		s.total[m] += amount
	}
	if s.labelled == nil {
		s.labelled = map[counter]int64{}
	}
	for c, amount := range o.labelled {
		s.labelled[c] += amount
	}
}
