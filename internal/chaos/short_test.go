//go:build real

package chaos

import (
	"testing"
	"time"

	"holdfast/internal/testcluster"
)

func TestShortChaos(t *testing.T) {
	s := startCluster(t, plan{seed: 1, agents: 24, lines: 3, binary: testcluster.Variant(t), patience: time.Minute})
	s.mustPass(func() {
		s.play(
			lasting(1, kafkaRecreated, nodeKilled),
			lasting(4.5, analyticsFrozen, nodeFrozen),
			lasting(2, kafkaSlow, workerKilled),
			lasting(0, redisLostWrites),
			lasting(4, analyticsKilled, nodeCutFromRedis),
			lasting(2, workerFrozen, switchCrashed),
			lasting(4, postgresKilled, nodeCutFromSwitch),
			lasting(0, rollingRestart),
		)
	})
}

func TestShortChaosOnOneMachine(t *testing.T) {
	s := startMachine(t, plan{seed: 1, agents: 12, lines: 3, binary: testcluster.Variant(t), patience: time.Minute})
	s.mustPass(func() { s.play(lasting(1, machineKilled), lasting(1, machineTerminated)) })
}
