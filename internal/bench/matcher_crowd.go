package bench

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/google/uuid"

	"holdfast/routing"
)

const (
	agentsPerQueue  = 100
	waitingPerAgent = 10
	skillsPerAgent  = 3
	topLevel        = 5
	// crowdNode owns every call of a crowd.
	crowdNode = "node"
)

// A crowd is one tenant with a queue for every hundred agents, and ten waiting contacts for each agent.
// Each queue needs one skill, and each agent has three at random.
type crowd struct {
	agents   int
	strategy routing.Strategy
	// unmatchable makes the longest-waiting half of the contacts need a level that nobody has.
	unmatchable bool
}

func (c crowd) queues() []routing.Queue {
	queues := make([]routing.Queue, max(1, c.agents/agentsPerQueue))
	for i := range queues {
		queues[i] = routing.NewQueue(fmt.Sprint("queue-", i))
		queues[i].Skills, queues[i].Strategy = routing.Skills{queues[i].Name: 1}, c.strategy
	}
	return queues
}

// draws makes up a crowd's members, the same in every run.
type draws struct {
	*rand.Rand
	source *rand.ChaCha8
}

func newDraws() draws {
	source := rand.NewChaCha8([32]byte{})
	return draws{rand.New(source), source}
}

func (d draws) id() string { return uuid.Must(uuid.NewRandomFromReader(d.source)).String() }

func (d draws) profile(i int, queues []routing.Queue) routing.Profile {
	p := routing.Profile{ID: fmt.Sprint("agent-", i), Endpoint: fmt.Sprint("user/", i), Skills: routing.Skills{}}
	for range skillsPerAgent {
		p.Skills[queues[d.IntN(len(queues))].Name] = 1 + d.IntN(topLevel)
	}
	return p
}

func (d draws) report(queue string, now time.Time) routing.Report {
	caller, channel := "1555"+strconv.Itoa(1e7+d.IntN(9e7)), d.id()
	return routing.Report{Owner: routing.Owner{Node: crowdNode, Token: channel, Claim: 1}, Call: routing.Call{
		Key: caller + ":" + channel, Visit: 1, Caller: caller, Dialled: "5000", Switch: "switch", Channel: channel,
		ArrivedAt: now, JoinedAt: now, Queue: queue,
	}}
}
