//go:build real

package chaos

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/chaos/check"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

// A fault is a kind, and the way to inflict it. begin may name the victims and
// restart the clock once it has found them. It returns the way to end the fault.
type fault struct {
	check.Kind
	begin func(s *site, f *check.Fault) (end func())
}

var (
	afterKill   = check.Recovery{Control: time.Second, Freed: 2 * time.Second}
	afterFreeze = check.Recovery{Control: 10 * time.Second}
	newWorker   = check.Recovery{Dispatch: 2 * time.Second}
)

// exitLimit is generous: it tells a process that hangs from one that is slow.
const exitLimit = 30 * time.Second

func (s *site) aimAt(node *testcluster.Holdfast, f *check.Fault) *testcluster.Holdfast {
	f.Victims = s.callersOn(s.greetingOf(node).Node)
	f.Start = s.now()
	return node
}

func (s *site) anyNode() *testcluster.Holdfast { return s.nodes[s.random.IntN(len(s.nodes))] }

// kill takes the node's proxy down with it, so that the switch is refused as it would be without one.
func (s *site) kill(node *testcluster.Holdfast) (restart func()) {
	node.Kill()
	if node != s.nodes[0] {
		return node.Start
	}
	s.fromSwitch.Cut()
	return func() {
		node.Start()
		s.fromSwitch.Restore()
	}
}

func (s *site) terminate(h *testcluster.Holdfast) {
	asked := time.Now()
	h.Terminate()
	require.Zero(s, h.Wait(), "the exit code after SIGTERM")
	require.Less(s, time.Since(asked), exitLimit)
}

// sever silences the links, which is the harder case, except that every third fault of a kind resets them.
func (s *site) sever(f *check.Fault, links ...*testserver.Proxy) (restore func()) {
	if s.severed[f.Kind]++; s.severed[f.Kind]%3 == 0 {
		return onEach(links, (*testserver.Proxy).Cut)
	}
	return silence(links...)
}

// silence slows the links first, so that many commands are under way when they
// stop. Those arrive after the fault, when their calls have other owners.
func silence(links ...*testserver.Proxy) (restore func()) {
	const lag = 250 * time.Millisecond
	onEach(links, func(link *testserver.Proxy) { link.Slow(lag) })
	time.Sleep(2 * lag)
	return onEach(links, (*testserver.Proxy).Stall)
}

func onEach(links []*testserver.Proxy, harm func(*testserver.Proxy)) (restore func()) {
	for _, link := range links {
		harm(link)
	}
	return func() { onEach(links, (*testserver.Proxy).Restore) }
}

var nodeKilled = &fault{check.Kind{Name: "node killed", Goals: afterKill}, func(s *site, f *check.Fault) func() {
	return s.kill(s.aimAt(s.anyNode(), f))
}}

var nodeFrozen = &fault{check.Kind{Name: "node frozen", Goals: afterFreeze}, func(s *site, f *check.Fault) func() {
	node := s.aimAt(s.anyNode(), f)
	node.Freeze()
	return node.Thaw
}}

var nodeCutFromRedis = &fault{check.Kind{Name: "node cut from Redis", Goals: afterFreeze}, func(s *site, f *check.Fault) func() {
	s.aimAt(s.nodes[0], f)
	return s.sever(f, s.toRedis...)
}}

// nodeFarFromRedis makes one node the last to re-assert its calls after a failover.
var nodeFarFromRedis = &fault{check.Kind{Name: "node far from Redis"}, func(s *site, f *check.Fault) func() {
	s.aimAt(s.nodes[0], f)
	return onEach(s.toRedis, func(link *testserver.Proxy) { link.Slow(25 * time.Millisecond) })
}}

var nodeCutFromSwitch = &fault{check.Kind{Name: "node cut from the switch", Goals: afterFreeze}, func(s *site, f *check.Fault) func() {
	s.aimAt(s.nodes[0], f)
	return s.sever(f, s.fromSwitch)
}}

var nodeTerminated = &fault{check.Kind{Name: "node sent SIGTERM", Goals: afterKill}, func(s *site, f *check.Fault) func() {
	node := s.aimAt(s.anyNode(), f)
	s.terminate(node)
	return s.kill(node)
}}

var everyNodeDown = &fault{check.Kind{Name: "nodes all down", Outage: true, NoNodes: true}, func(s *site, _ *check.Fault) func() {
	var restarts []func()
	for _, node := range s.nodes {
		restarts = append(restarts, s.kill(node))
	}
	return func() {
		for _, restart := range restarts {
			restart()
		}
	}
}}

var rollingRestart = &fault{check.Kind{Name: "rolling restart"}, func(s *site, _ *check.Fault) func() {
	for _, h := range slices.Concat(s.nodes, s.workers, s.analysts, []*testcluster.Holdfast{s.hub}) {
		s.terminate(h)
		h.Start()
	}
	return func() {}
}}

// clocksApart is never undone, so every later fault also meets a node and a worker whose clocks are wrong.
var clocksApart = &fault{check.Kind{Name: "clocks a minute apart"}, func(s *site, _ *check.Fault) func() {
	for _, h := range []*testcluster.Holdfast{s.nodes[2], s.workers[1]} {
		s.terminate(h)
		h.Use(s.shifted)
		before := time.Now()
		h.Start()
		logged := s.greetingOf(h).At
		require.WithinRange(s, logged.Add(-time.Minute), before, time.Now(), "its log must be a minute ahead")
		s.Logf("a process that started at %s logged %s", before.Format(time.TimeOnly), logged.Local().Format(time.TimeOnly))
	}
	return func() {}
}}

var workerKilled = &fault{check.Kind{Name: "worker killed", Goals: newWorker}, func(s *site, f *check.Fault) func() {
	worker := s.leader()
	f.Start = s.now()
	worker.Kill()
	return worker.Start
}}

var workerFrozen = &fault{check.Kind{Name: "worker frozen", Goals: newWorker}, func(s *site, f *check.Fault) func() {
	worker := s.leader()
	f.Start = s.now()
	worker.Freeze()
	return worker.Thaw
}}

var switchCrashed = &fault{check.Kind{Name: "switch crashed", Crash: true}, func(s *site, f *check.Fault) func() {
	f.Switch, f.Victims = s.random.IntN(len(s.switches)), map[string]bool{}
	s.switches[f.Switch].Kill()
	s.inbound[f.Switch].Cut()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range s.calls {
		if call.Switch == f.Switch {
			f.Victims[call.Number] = true
		}
	}
	return func() {
		require.NoError(s, s.switches[f.Switch].Start())
		s.inbound[f.Switch].Restore()
	}
}}

var switchUnreachable = &fault{check.Kind{Name: "switch unreachable"}, func(s *site, f *check.Fault) func() {
	restore := s.sever(f, s.inbound[s.random.IntN(len(s.inbound))])
	s.leader().AwaitMetric("holdfast_switch_up", float64(len(s.switches)-1))
	return restore
}}

var machineKilled = &fault{check.Kind{Name: "single machine killed", Outage: true, NoNodes: true, Goals: check.Recovery{Control: time.Second}}, func(s *site, _ *check.Fault) func() {
	s.hub.Kill()
	return s.hub.Start
}}

var machineTerminated = &fault{check.Kind{Name: "single machine sent SIGTERM", Outage: true, NoNodes: true}, func(s *site, _ *check.Fault) func() {
	s.terminate(s.hub)
	return s.hub.Start
}}
