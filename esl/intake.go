package esl

import (
	"fmt"
	"hash/crc32"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"holdfast/routing"
)

const (
	// intakeLimit is how many of a tenant's new calls may be on their way to the store while a node sheds.
	intakeLimit = 256
	// intakeGrace is how long the limit may be passed before it does. That lets a burst
	// through, and outlasts the second that it takes to learn that the store is down.
	intakeGrace = 1500 * time.Millisecond
	// intakeCeiling ends the grace early. A larger pile would outlast the dialplan's watchdog, which sends it all round again.
	intakeCeiling = 4 * intakeLimit
	// fallbackSuffix ends the name of the extension for callers whom no node takes.
	fallbackSuffix = "-fallback"
)

// An intake counts one tenant's new calls that this node has taken and the store has yet
// to record. Whichever of the node, the switch and the store lags, they pile up here.
type intake struct {
	mu      sync.Mutex
	pending int
	// fullSince is when pending last reached the limit, and shedAt the latest refusal.
	fullSince, shedAt time.Time
}

// enter takes a call, or refuses it. Once it sheds it gives no new grace until the overload has passed.
func (in *intake) enter(now time.Time) (taken bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	graceOver := in.pending >= intakeCeiling || now.Sub(in.fullSince) > intakeGrace || now.Sub(in.shedAt) < intakeGrace
	if in.pending >= intakeLimit && graceOver {
		in.shedAt = now
		return false
	}
	if in.pending++; in.pending == intakeLimit {
		in.fullSince = now
	}
	return true
}

func (in *intake) leave() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.pending--
}

// excuse starts the grace afresh, since calls that wait for a store that is down say nothing of load.
func (in *intake) excuse(now time.Time) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.fullSince, in.shedAt = now, time.Time{}
}

func (n *Node) intakeOf(tenant string) *intake {
	in, _ := n.intakes.LoadOrStore(tenant, &intake{})
	return in.(*intake)
}

// arrived takes the call out of its intake, if it is in one.
func (c *call) arrived() {
	if c.intake != nil {
		c.intake.leave()
		c.intake = nil
	}
}

// shed passes a new call to the next node, or to the dialplan's fallback once every node has shed it or had two laps
// to take it. Left to go round the dialplan, the excess would come back twice a second and add to the load.
// Each node leaves its mark, since the count of tries can rise without another having been asked.
func (c *call) shed(data *message, tries, nodes int) error {
	c.node.refused.WithLabelValues("overload").Inc()
	if now, said := time.Now().Unix(), c.node.shedLogged.Load(); now != said && c.node.shedLogged.CompareAndSwap(said, now) {
		c.log.Warn("overloaded: shedding new calls", zap.String("tenant", c.tenant.Name()))
	}
	unclaimed, marks, command := c.caller.when(c.caller.get(varOwner), unset), data.variable(varShed), ""
	if mark := fmt.Sprintf(".%08x", crc32.ChecksumIEEE([]byte(c.node.Service.ID))); !strings.Contains(marks, mark) {
		marks, command = marks+mark, unclaimed.set(varShed+"="+c.caller.get(varShed)+mark)
	}
	last := strings.Count(marks, ".") >= nodes || tries >= lapsBeforeTone*nodes
	if retry := data.variable(varRetry); last && destination.MatchString(retry) {
		command = unclaimed.set("socket_resume=false", varShed, varOutcome+"="+string(routing.Lost)) + unclaimed.cancel("watchdog") +
			unclaimed.transfer(strings.Replace(retry, retrySuffix+" ", fallbackSuffix+" ", 1))
	}
	if command != "" {
		if _, err := c.conn.eval(command); err != nil {
			return err
		}
	}
	return errDeclined
}
