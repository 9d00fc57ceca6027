//go:build real

package chaos

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/api"
	"holdfast/api/client"
	"holdfast/internal/chaos/check"
	"holdfast/internal/telephony"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
)

// Each queue needs the skill of its name.
var queues = []string{"refunds", "orders", "billing"}

// skillSets are dealt to the agents in turn.
var skillSets = [][]string{queues, queues[:2], queues[1:], {queues[0], queues[2]}, queues[:1], queues[1:2], queues[2:]}

// A plan is the size and the parts of a run.
type plan struct {
	seed   uint64
	agents int
	// lines is how many callers the first tenant has at once, for each of its agents.
	lines int
	// visitors is how many chats it has at once.
	visitors   int
	realSwitch bool
	// binary is what every process runs, and shifted the same with a clock that is a minute ahead.
	binary, shifted string
	// patience is how long the end of the run waits for anything to move.
	patience time.Duration
}

// A site is the phones, the switches, and the processes behind them.
type site struct {
	*testing.T
	plan
	recorder
	stream
	random   *rand.Rand
	phones   testswitch.Site
	switches []telephony.Switch
	tenants  []*tenant
	faults   []*check.Fault
	// chats holds each by its customer, under the recorder's lock.
	chats map[string]*conversation
	// stall is the longest that this process has waited for a core since the last scene, in nanoseconds.
	stall atomic.Int64
	// hub serves REST, as the nodes do for chats. On one machine it is the only process, and there is no cluster.
	hub       *testcluster.Holdfast
	processes map[string]*testcluster.Holdfast
	*cluster
}

type tenant struct {
	name   string
	prefix int
	lines  int
	agents []agent
	config string
	api    client.Client
}

type agent struct {
	id     string
	queues []string
	phone  telephony.Phone
}

// number returns the menu's for 0, and then each queue's.
func (tn *tenant) number(i int) string { return fmt.Sprint(tn.prefix, "00", i) }

// newSite makes two tenants: one whose callers always queue, and a small one whose agents are often idle.
func newSite(t *testing.T, p plan) *site {
	s := &site{T: t, plan: p, random: rand.New(rand.NewPCG(p.seed, 0)), phones: testswitch.Simulated(t)}
	s.processes, s.chats = map[string]*testcluster.Holdfast{}, map[string]*conversation{}
	if p.realSwitch {
		s.phones = testswitch.Real(t)
	}
	// A sound outlasts any node's fault, as a site's music would.
	music, prompt := s.phones.Sound(musicHz, time.Minute), s.phones.Sound(promptHz, 30*time.Second)
	few := max(p.agents/5, 3)
	s.tenants = []*tenant{s.newTenant("default", 5, p.agents-few, music, prompt), s.newTenant("annex", 6, few, music, prompt)}
	s.tenants[0].lines, s.tenants[1].lines = (p.agents-few)*p.lines, few*3/2
	return s
}

func (s *site) newRandom() *rand.Rand { return rand.New(rand.NewPCG(s.random.Uint64(), 0)) }

func (s *site) newTenant(name string, prefix, agents int, music, prompt string) *tenant {
	tn := &tenant{name: name, prefix: prefix}
	var queueLines, numberLines, agentLines, options string
	keys := s.callbackKeys()
	for i, queue := range queues {
		queueLines += fmt.Sprintf("  - {name: %s, skills: {%[1]s: 1}, music: %q, ring_timeout: 3s, retry_delay: 200ms, wrap_up: %dms, keys: %s}\n", queue, music, i/2*100, keys)
		numberLines += fmt.Sprintf("  - {number: %s, queue: %s}\n", tn.number(i+1), queue)
		options += fmt.Sprintf("%d: %s, ", i+1, queue)
	}
	numberLines += fmt.Sprintf("  - {number: %s, menu: {prompt: %q, options: {%s}}}\n", tn.number(0), prompt, strings.TrimSuffix(options, ", "))
	for i, team := range teams(agents) {
		a := agent{id: fmt.Sprint(name, "-", i), queues: team}
		var err error
		a.phone, err = s.phones.AddPhone(a.id)
		require.NoError(s, err)
		tn.agents = append(tn.agents, a)
		agentLines += fmt.Sprintf("  - {id: %s, endpoint: %q, skills: {%s: 1}}\n", a.id, a.phone.Endpoint(), strings.Join(a.queues, ": 1, "))
	}
	if name == "default" {
		queue, agents := s.chatConfig()
		queueLines, agentLines = queueLines+queue, agentLines+agents
	}
	siteLines, ringAll, itsNumber := s.featureConfig(tn, music)
	tn.config = siteLines + "queues:\n" + queueLines + ringAll + "numbers:\n" + numberLines + itsNumber + "agents:\n" + agentLines
	return tn
}

func (s *site) newProcess(name string, flags ...string) *testcluster.Holdfast {
	h := testcluster.New(s, name, flags...)
	h.Use(s.binary)
	s.processes[name] = h
	return h
}

func (s *site) startSwitches(nodes ...string) {
	var dialplan string
	for _, tn := range s.tenants {
		dialplan += testcluster.Dialplan(s, fmt.Sprintf(`^%d00\d$`, tn.prefix), nodes, "--tenant", tn.name)
	}
	for range 2 {
		s.switches = append(s.switches, s.phones.Start(testswitch.Options{Dialplan: dialplan}))
	}
}

// staff configures the tenants, and readies their agents.
func (s *site) staff() {
	for _, tn := range s.tenants {
		tn.api = *s.hub.API
		tn.api.Tenant = tn.name
		s.hub.Await("the tenant is staffed", func() error {
			_, err := tn.api.Apply(s.Context(), []byte(tn.config), client.ApplyOptions{})
			var agents []api.Agent
			if err == nil {
				agents, err = tn.api.Agents(s.Context())
			}
			for i := 0; err == nil && i < len(agents); i++ {
				_, err = tn.api.SetState(s.Context(), agents[i].ID, routing.Ready, "")
			}
			return err
		})
	}
}

// startMachine starts the default: one process, on SQLite.
func startMachine(t *testing.T, p plan) *site {
	s := newSite(t, p)
	s.hub = s.newProcess("holdfast", "--webhook-allow", "127.0.0.1")
	s.startSwitches(s.hub.ESL)
	s.hub.WithSwitches(s.switches...).Start()
	s.staff()
	s.began = time.Now()
	s.hookEvents()
	return s
}

func (s *site) leftovers() (left []string) {
	for _, tn := range s.tenants {
		contacts, contactsErr := tn.api.Contacts(s.Context(), "")
		agents, agentsErr := tn.api.Agents(s.Context())
		if contactsErr != nil || agentsErr != nil {
			left = append(left, fmt.Sprint("REST does not answer: ", contactsErr, agentsErr))
		}
		for _, ct := range contacts {
			left = append(left, fmt.Sprintf("REST shows the contact %s as %s", ct.Key, ct.State))
		}
		for _, a := range agents {
			if a.State != routing.Ready || a.Activity != routing.Idle {
				left = append(left, fmt.Sprintf("REST shows %s as %s (%s) and %s", a.ID, a.State, a.Reason, a.Activity))
			}
		}
	}
	return left
}

// callersOn returns the numbers of a node's callers, or with "" of all. It waits a little for there to be some in every phase.
func (s *site) callersOn(node string) map[string]bool {
	for limit := time.Now().Add(1500 * time.Millisecond); ; time.Sleep(50 * time.Millisecond) {
		callers, phases := map[string]bool{}, map[routing.Phase]int{}
		for _, tn := range s.tenants {
			var contacts []api.Contact
			testserver.Until(s, "REST lists the contacts", func() (err error) {
				contacts, err = tn.api.Contacts(s.Context(), "")
				return err
			})
			for _, ct := range contacts {
				if ct.Queue != chatQueue && (node == "" || ct.Node == node) {
					callers[ct.Caller] = true
					phases[ct.State]++
				}
			}
		}
		// One of each may have moved on by the time that the fault comes.
		if len(phases) == len(check.Phases) && slices.Min(slices.Collect(maps.Values(phases))) > 1 || time.Now().After(limit) {
			return callers
		}
	}
}
