//go:build real && load

package loadtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"

	"holdfast/routing"
)

var (
	seed        = flag.Uint64("seed", 1, "decides who gives up, which rings are missed, and when phones hang up and processes die")
	callCount   = flag.Int("calls", 1000, "calls in a cluster's load test; one machine gets a tenth")
	callRate    = flag.Int("rate", 15, "calls a second")
	agentCount  = flag.Int("agents", 40, "agents in a load test")
	proxyRate   = flag.Int("proxy-rate", 8, "calls a second through the proxy, where two switches share the machine")
	proxyAgents = flag.Int("proxy-agents", 25, "agents behind the proxy")
	talkLength  = flag.Duration("talk", 3*time.Second, "how long an agent talks")
)

const (
	// oneIn is the share of callers who give up, and of rings that are missed.
	oneIn = 10
	// longWait only ends a run that has gone wrong.
	longWait = 3 * time.Minute
	// roundInterval is how often the supervisor looks at the floor.
	roundInterval = 250 * time.Millisecond
)

// A missed ring is short, so that the queues stay within what a small switch can hold.
// It is no shorter because the switch counts whole seconds, and may end it up to one early.
const twoQueues = `
queues:
  - {name: refunds, skills: {refunds: 2}, ring_timeout: 3s, retry_delay: 100ms}
  - {name: orders, skills: {orders: 1}, ring_timeout: 3s, retry_delay: 100ms}
numbers:
  - {number: 5000, queue: refunds}
  - {number: 5001, queue: orders}
agents:
`

// A shift is a seeded load: callers into two queues, and agents who miss some rings.
type shift struct {
	Run
	config string
	rate   int
	talks  []time.Duration
}

// planShift takes the endpoint of an agent's phone, with %s for their id.
func planShift(calls, rate, agents int, endpoint string) shift {
	random := rand.New(rand.NewPCG(*seed, 0))
	s := shift{Run: Run{Serves: map[string][]string{}}, config: twoQueues, rate: rate}
	kinds := [][2]string{
		{"{refunds: 2}", "5000"},
		{"{orders: 1, refunds: 1}", "5001"}, // a level too low for refunds
		{"{orders: 1, refunds: 3}", "5000 5001"},
	}
	for i := range agents {
		id, kind := agentID(i), kinds[i%len(kinds)]
		s.config += fmt.Sprintf("  - {id: %s, endpoint: %q, skills: %s}\n", id, fmt.Sprintf(endpoint, id), kind[0])
		s.Serves[id] = strings.Fields(kind[1])
	}
	for i, lot := range random.Perm(calls) {
		caller := Caller{Number: callerNumber(i), Dialled: fmt.Sprint(5000 + random.IntN(2)), Patience: longWait, Waits: true}
		if lot%oneIn == 0 {
			// Less than a talk, so that they leave in every phase: holding, ringing and talking.
			caller.Waits, caller.Patience = false, time.Duration(random.Int64N(int64(*talkLength)))
		}
		s.Callers = append(s.Callers, caller)
	}
	s.talks = make([]time.Duration, calls)
	for i, lot := range random.Perm(calls) {
		if lot%oneIn != 0 {
			s.talks[i] = *talkLength
		}
	}
	return s
}

func agentID(i int) string      { return fmt.Sprint(1001 + i) }
func callerNumber(i int) string { return fmt.Sprint(15550000000 + i) }

// work runs the shift with the test as its supervisor, and checks every call.
// It calls disturb on each of the supervisor's rounds.
func (c *centre) work(s shift, target, phonesAt string, disturb func()) {
	phones := startPhones(c.T, phonesAt, s.talks)
	began, callers := time.Now(), startCallers(c.T, target, s.rate, s.Callers)
	var deepest, resumed int
	for rounds := time.Tick(roundInterval); callers.Running(); <-rounds {
		resumed += c.makeReady(routing.Paused) // Three misses in a row pause an agent.
		queues, err := c.hub.API.Queues(c.Context())
		assert.NoError(c, err)
		for _, q := range queues {
			deepest = max(deepest, q.Waiting)
		}
		disturb()
	}
	took := time.Since(began)
	assert.Zero(c, callers.Wait(), "SIPp's exit code")
	c.settle()

	s.Calls, s.Rings = callers.legs(), phones.legs()
	var gaveUp int
	for _, call := range s.Calls {
		if call.HungUp {
			gaveUp++
		}
	}
	c.Logf("seed %d: %d calls in %s; %d stayed to the end and %d gave up", *seed, len(s.Calls), took.Round(time.Second), len(s.Calls)-gaveUp, gaveUp)
	c.Logf("%d rings, %d unanswered; %d paused agents made ready; the deepest queue held %d",
		len(s.Rings), len(s.Rings)-len(answered(s.Rings)), resumed, deepest)
	found := s.Check()
	if c.broker != nil {
		endings, outcomes := c.endings(), map[string]int{}
		for _, e := range endings {
			outcomes[e.Outcome]++
		}
		c.Logf("endings in Kafka: %v", outcomes)
		found = append(found, s.CheckEndings(endings)...)
	}
	report(c.T, found)
}
