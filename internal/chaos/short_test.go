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
			lasting(4.5, nodeFrozen),
			lasting(2, kafkaSlow, workerKilled),
			lasting(0, redisLostWrites),
			lasting(4, nodeCutFromRedis),
			lasting(2, workerFrozen, switchCrashed),
			lasting(4, nodeCutFromSwitch),
			lasting(0, rollingRestart),
		)
	})
}
