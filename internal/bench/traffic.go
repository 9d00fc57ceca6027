package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"holdfast/internal/telephony"
)

const (
	// ringTime and talkTime keep each step of a call apart, so that none shares another's commit.
	ringTime = 200 * time.Millisecond
	talkTime = time.Second
	// callPatience is how long the last call may take before it counts as stuck.
	callPatience = 2 * time.Minute
	firstCaller  = 15550000000
)

// A call is what the phones saw of one. The site's lock guards it.
type call struct {
	due, rang, ended time.Time
	// leg is nil once the call has ended, so that the switch's memory can go.
	leg    telephony.Leg
	ending telephony.Ending
	// rung lists the agents, and talked says that the last and the caller heard each other.
	rung   []string
	talked bool
}

// refused reports whether the dialplan's fallback took the caller before anything answered.
func (c *call) refused() bool { return c.ending.Status == 486 }

func callerOf(i int) string { return strconv.Itoa(firstCaller + i) }

// agentsFor is half as many again as a rate keeps busy, so that nobody waits for want of one.
func agentsFor(rate int) int {
	return queues * (2 + int(1.5*float64(rate)*(ringTime+talkTime).Seconds())/queues)
}

// dial places calls at a fixed rate, and returns them once the last is placed.
func (s *site) dial(ctx context.Context, rate, count int) (placed []*call) {
	began := time.Now()
	for i := 0; i < count && ctx.Err() == nil; i++ {
		c := &call{due: began.Add(time.Duration(i) * time.Second / time.Duration(rate))}
		time.Sleep(time.Until(c.due))
		s.mu.Lock()
		n := len(s.calls)
		s.calls, placed = append(s.calls, c), append(placed, c)
		s.mu.Unlock()
		s.people.Go(func() {
			leg, err := s.exchange.Dial(telephony.Party{Number: callerOf(n)}, strconv.Itoa(firstNumber+n%queues))
			if err == nil { // Or the run is over.
				s.locked(func() { c.leg = leg })
				<-leg.Ended()
				s.locked(func() { c.ended, c.ending, c.leg = time.Now(), leg.Ending(), nil })
			}
		})
	}
	return placed
}

func (s *site) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// attend answers an agent's phone, and has each caller hang up after a talk.
func (s *site) attend(ctx context.Context, agent string, phone telephony.Phone) {
	for {
		select {
		case <-ctx.Done():
			return
		case leg := <-phone.Incoming():
			number, _ := strconv.Atoi(leg.Caller().Number) // Only dial's callers reach this switch.
			var c *call
			s.locked(func() {
				c = s.calls[number-firstCaller]
				c.rang, c.rung = time.Now(), append(c.rung, agent)
			})
			if time.Sleep(ringTime); leg.Answer() == nil {
				s.talk(c, leg)
			}
		}
	}
}

func (s *site) talk(c *call, agent telephony.Leg) {
	for time.Sleep(talkTime); !telephony.Done(agent.Ended()); time.Sleep(ringTime) {
		if caller := agent.Hears().Leg; caller != nil {
			heard := caller.Hears().Leg == agent
			s.locked(func() { c.talked = heard && caller == c.leg })
			caller.Hangup()
			return
		}
	}
}

// settle waits until every call is over, the node has closed its sockets, and Kafka has taken the whole log.
func (s *site) settle(ctx context.Context) error {
	return await(ctx, "every call is over", callPatience, func() (err error) {
		s.locked(func() {
			if i := slices.IndexFunc(s.calls, func(c *call) bool { return c.ended.IsZero() }); i >= 0 {
				err = fmt.Errorf("caller %s is still on the line", callerOf(i))
			}
		})
		if err != nil {
			return err
		}
		return errors.Join(s.node.shows(ctx, "holdfast_calls", 0), s.relayed(ctx))
	})
}

func (s *site) relayed(ctx context.Context) error {
	return s.worker.shows(ctx, `holdfast_event_backlog{reader="kafka",tenant="default"}`, 0)
}

// waits returns, in order, how long after they were due the served calls rang, and the refused ones ended.
func waits(calls []*call) (served, refused durations) {
	for _, c := range calls {
		if c.refused() {
			refused = append(refused, c.ended.Sub(c.due))
		} else {
			served = append(served, c.rang.Sub(c.due))
		}
	}
	slices.Sort(served)
	slices.Sort(refused)
	return served, refused
}

type durations []time.Duration

// String takes the durations to be in order.
func (d durations) String() string {
	if len(d) == 0 {
		return "none"
	}
	at := func(share float64) float64 { return d[int(share*float64(len(d)-1))].Seconds() * 1000 }
	return fmt.Sprintf("median %.1f ms, 99th percentile %.1f ms, longest %.1f ms", at(0.5), at(0.99), at(1))
}
