//go:build real && load

package loadtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
	"holdfast/store/kafka"
)

// A centre is Holdfast's processes and the switches in front of them.
type centre struct {
	*testing.T
	site           *testswitch.RealSite
	switches       []*testswitch.FreeSWITCH
	nodes, workers []*testcluster.Holdfast
	// hub serves REST, and is never killed. On one machine it is the only process.
	hub    *testcluster.Holdfast
	broker *testserver.Kafka
}

func newMachine(t *testing.T) *centre {
	program(t, "sipp")
	c := &centre{T: t, site: testswitch.Real(t), hub: testcluster.New(t, "holdfast")}
	c.nodes = []*testcluster.Holdfast{c.hub}
	return c
}

// newCluster starts Redis and Kafka, and prepares so many nodes and as many workers.
func newCluster(t *testing.T, size int) *centre {
	c := newMachine(t)
	c.nodes, c.broker = nil, testserver.StartKafka(t, testserver.KafkaOptions{})
	backends := []string{"--redis", testserver.StartRedis(t).URL, "--kafka", c.broker.Addr}
	c.hub.With("--roles", "api").With(backends...)
	for i := range size {
		c.nodes = append(c.nodes, testcluster.New(t, fmt.Sprint("node ", i), "--roles", "esl").With(backends...))
		c.workers = append(c.workers, testcluster.New(t, fmt.Sprint("worker ", i), "--roles", "worker").With(backends...))
	}
	return c
}

func (c *centre) addSwitch(d testswitch.Deployment) *testswitch.FreeSWITCH {
	d.Realtime = true // At normal priority, any other busy program starves a loaded switch.
	sw := c.site.Deploy(d)
	c.switches = append(c.switches, sw)
	return sw
}

// open starts the processes, and makes every agent ready.
func (c *centre) open(config string) {
	c.start(config)
	require.Positive(c, c.makeReady(routing.Offline))
}

func (c *centre) start(config string) {
	c.hub.WithConfig(config)
	c.hub.Start()
	if c.broker != nil {
		for _, h := range slices.Concat(c.workers, c.nodes) {
			for _, sw := range c.switches {
				h.WithSwitches(sw)
			}
			h.Start()
		}
		for _, node := range c.nodes {
			node.AwaitMetric("holdfast_kafka_listening", 1)
		}
	}
}

// makeReady returns how many agents it found in the state.
func (c *centre) makeReady(from routing.State) (count int) {
	agents, err := c.hub.API.Agents(c.Context())
	require.NoError(c, err)
	for _, a := range agents {
		if a.State == from {
			_, err := c.hub.API.SetState(c.Context(), a.ID, routing.Ready, "")
			require.NoError(c, err)
			count++
		}
	}
	return count
}

var sessions = regexp.MustCompile(`(\d+) session\(s\) - peak`)

// leftovers returns whatever shows that a call has not been cleared away.
func (c *centre) leftovers() error {
	contacts, contactsErr := c.hub.API.Contacts(c.Context(), "")
	agents, agentsErr := c.hub.API.Agents(c.Context())
	left := []error{contactsErr, agentsErr}
	for _, contact := range contacts {
		left = append(left, fmt.Errorf("a contact: %+v", contact))
	}
	for _, a := range agents {
		if a.Activity != routing.Idle {
			left = append(left, fmt.Errorf("a busy agent: %+v", a))
		}
	}
	for _, sw := range c.switches {
		if channels := sessions.FindStringSubmatch(testswitch.Ask(c.T, sw, "status"))[1]; channels != "0" {
			left = append(left, fmt.Errorf("%s channels on %s", channels, sw.SIP()))
		}
	}
	for _, node := range c.nodes {
		if !node.Running() { // It was killed, and its sockets went with it.
			continue
		}
		if sockets := node.Metric("holdfast_calls"); sockets != 0 {
			left = append(left, fmt.Errorf("%v sockets on %s", sockets, node.ESL))
		}
	}
	return errors.Join(left...)
}

func (c *centre) settle() { testserver.Until(c, "nothing is left of any call", c.leftovers) }

// endings waits until Kafka has every event, and returns the endings with repeats dropped.
func (c *centre) endings() (endings []Ending) {
	testserver.Until(c, "Kafka has every event", func() error {
		for _, worker := range c.workers {
			if text, _ := worker.Get("/metrics"); strings.Contains(text, `holdfast_event_backlog{reader="kafka",tenant="default"} 0`+"\n") {
				return nil
			}
		}
		return errors.New("no active worker has an empty backlog")
	})
	seen := map[string]bool{}
	for _, record := range c.broker.ReadTopic(kafka.EventsTopic) {
		var event struct {
			ID, Type string
			Data     Ending
		}
		require.NoError(c, json.Unmarshal(record.Value, &event))
		assert.NotEqual(c, "holdfast.gap", event.Type, "%s", record.Value)
		if event.Type == "holdfast.contact.ended" && !seen[event.ID] {
			seen[event.ID], endings = true, append(endings, event.Data)
		}
	}
	return endings
}

// report prints a count of each failure, and fails the test on any.
func report(t *testing.T, found []Finding) {
	t.Helper()
	const shown = 10
	counts := map[Failure]int{}
	for _, f := range found {
		if counts[f.Failure]++; counts[f.Failure] <= shown {
			t.Errorf("%s: caller %s %s", f.Failure, f.Caller, f.Detail)
		}
	}
	t.Logf("dropped %d, crossed %d, doubled %d, stuck %d, misrecorded %d",
		counts[Dropped], counts[Crossed], counts[Doubled], counts[Stuck], counts[Misrecorded])
}
