//go:build real && load

package chaos

import (
	"cmp"
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/internal/chaos/check"
	"holdfast/internal/testcluster"
)

var (
	seedFlag   = flag.Uint64("seed", 0, "decides the faults and the traffic (default: from the time)")
	callsFlag  = flag.Int("calls", 0, "the least calls to place on the cluster (default 20000, or 2000 on real switches)")
	faultsFlag = flag.Int("faults", 100, "the least faults to inflict on the cluster; each kind comes once in any case")
	agentsFlag = flag.Int("agents", 0, "sets the load (default 130, or 20 on real switches)")
	chatsFlag  = flag.Int("chats", 12, "how many visitors write at once")
	switchFlag = flag.String("switch", "simulated", "simulated or real")
	outageFlag = flag.Duration("outage", time.Minute, "how long every node is down")
)

func TestChaos(t *testing.T) {
	require.Contains(t, []string{"simulated", "real"}, *switchFlag, "-switch")
	p := plan{seed: cmp.Or(*seedFlag, uint64(time.Now().Unix())), lines: 3, visitors: *chatsFlag, realSwitch: *switchFlag == "real", patience: 30 * time.Second}
	calls, agents := 20_000, 130
	if p.realSwitch { // Their media would fill the machine.
		calls, agents = 2000, 20
	}
	calls, p.agents = cmp.Or(*callsFlag, calls), cmp.Or(*agentsFlag, agents)
	t.Logf("seed %d", p.seed)
	p.binary = testcluster.Variant(t)

	t.Run("cluster", func(t *testing.T) {
		p := p
		p.shifted = testcluster.Variant(t, testcluster.ShiftedClock(t))
		s := startCluster(t, p)
		result := s.mustPass(func() {
			s.play(lasting(0, clocksApart))
			s.play(s.eachKind()...)
			for len(s.faults) < *faultsFlag || s.placed() < calls {
				s.play(s.drawScene())
			}
		})
		mustCover(t, result)
		s.mustMix(result.Traffic)
		s.printLogSize()
	})
	t.Run("single machine", func(t *testing.T) {
		p.agents, p.lines = max(p.agents/3, 12), 5
		s := startMachine(t, p)
		mustCover(t, s.mustPass(func() {
			for _, kind := range []*fault{machineKilled, machineTerminated, machineKilled, machineKilled} {
				time.Sleep(3 * time.Second)
				s.play(lasting(2*s.random.Float64(), kind))
			}
		}))
	})
}

func mustCover(t *testing.T, result check.Result) {
	assert.Positive(t, result.Contested, "no order was checked")
	for _, row := range result.Rows {
		for phase, callers := range row.Callers {
			assert.Positive(t, callers, "%s met no caller in the phase %q", row.Kind.Name, check.Phases[phase])
		}
	}
}

// eachKind lets each fault outlast its goal, so that its end cannot pass for a recovery.
func (s *site) eachKind() []scene {
	scenes := []scene{
		lasting(3, nodeKilled), lasting(11, nodeFrozen), lasting(11, nodeCutFromRedis), lasting(11, nodeCutFromSwitch),
		lasting(2, nodeTerminated), lasting(0, rollingRestart), lasting(outageFlag.Seconds(), everyNodeDown),
		lasting(3, workerKilled), lasting(3, workerFrozen),
		lasting(2, redisRestarted), lasting(4, redisUnreachable), lasting(0, redisFailedOver), lasting(0, redisLostWrites),
		lasting(0, nodeFarFromRedis, redisLostWrites),
		lasting(2, kafkaDown), lasting(3, kafkaSlow), lasting(1, kafkaRecreated),
		lasting(4, analyticsKilled), lasting(5, analyticsFrozen), lasting(2, postgresKilled),
		lasting(3, switchCrashed), lasting(1, switchUnreachable),
	}
	s.random.Shuffle(len(scenes), func(i, j int) { scenes[i], scenes[j] = scenes[j], scenes[i] })
	return scenes
}

// drawScene overlaps faults of independent parts. A node never fails together
// with Redis, nor freezes while its switch is out of reach: the one is the other's safety net.
func (s *site) drawScene() scene {
	var faults []*fault
	draw := func(percent int, choices ...*fault) {
		if s.random.IntN(100) < percent {
			faults = append(faults, choices[s.random.IntN(len(choices))])
		}
	}
	draw(45, kafkaSlow, kafkaSlow, kafkaSlow, kafkaRecreated, kafkaRecreated, kafkaRecreated, kafkaDown)
	if !slices.Contains(faults, kafkaDown) { // Nothing is fed meanwhile.
		draw(20, analyticsKilled, analyticsFrozen, postgresKilled)
	}
	seconds := 0.3 + 2*s.random.Float64()
	switch part := s.random.IntN(10); {
	case part < 1:
		draw(100, switchUnreachable)
		draw(40, workerKilled, workerFrozen)
		draw(100, nodeKilled)
	case part < 4:
		draw(45, workerKilled, workerFrozen)
		draw(100, nodeKilled, nodeKilled, nodeKilled, nodeTerminated)
		draw(25, switchCrashed)
	case part < 7: // Some of these end just as repair moves the callers.
		seconds += 2.5 * s.random.Float64()
		draw(45, workerKilled, workerFrozen)
		draw(100, nodeFrozen, nodeCutFromRedis, nodeCutFromSwitch)
		draw(25, switchCrashed)
	default:
		draw(45, workerKilled, workerFrozen)
		draw(25, switchCrashed)
		draw(100, redisRestarted, redisUnreachable, redisFailedOver, redisLostWrites)
	}
	return lasting(seconds, faults...)
}
