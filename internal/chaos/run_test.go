//go:build real

package chaos

import (
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/chaos/check"
)

// warmUp lets the queues form.
const warmUp = 4 * time.Second

// run inflicts faults on the traffic, lets it drain, and prints the judgement.
func (s *site) run(inflict func()) (*check.History, check.Result) {
	tr := s.startTraffic()
	time.Sleep(warmUp)
	inflict()
	h := &check.History{Leftovers: tr.finish(s.patience), Agents: map[string]check.Agent{}, WithEvents: true}
	h.Calls, h.Rings, h.Faults = s.calls, s.rings, s.faults
	for _, tn := range s.tenants {
		for _, a := range tn.agents {
			h.Agents[a.id] = check.Agent{Tenant: tn.name, Queues: a.queues}
		}
	}
	for _, id := range s.chatAgents() {
		h.Agents[id] = check.Agent{Chats: chatCapacity}
	}
	h.Events = s.allEvents()
	h.Reports, h.Chats = s.reports(), s.transcripts()
	result := check.Check(h)
	fmt.Printf("\n%s: seed %d, %d agents, %s\n\n%s\n", s.Name(), s.seed, s.agents, s.now().Round(time.Second), result)
	return h, result
}

// mustPass is run, and fails the test on any finding.
func (s *site) mustPass(inflict func()) check.Result {
	const explained = 5
	h, result := s.run(inflict)
	for _, column := range check.Columns {
		findings := result.Failures[column]
		for _, finding := range findings[:min(len(findings), explained)] {
			s.Errorf("%s (one of %d): %s%s", column, len(findings), h.Explain(finding), s.logsAbout(finding.Caller))
		}
	}
	for _, finding := range result.Late[:min(len(result.Late), explained)] {
		s.Logf("late (one of %d): %s%s", len(result.Late), h.Explain(finding), s.logsAbout(finding.Caller))
	}
	require.Positive(s, result.Answered, "nobody was answered")
	require.Equal(s, s.visitors > 0, result.Messages > 0, "whether anybody wrote")
	return result
}

func (s *site) logsAbout(caller string) string {
	if caller == "" {
		return ""
	}
	var text strings.Builder
	fmt.Fprintln(&text, "the run began at", s.began.Format(time.RFC3339Nano))
	for name, h := range s.processes {
		for line := range strings.Lines(h.Log()) {
			if strings.Contains(line, caller) {
				text.WriteString(name + ": " + line)
			}
		}
	}
	return text.String()
}
