//go:build real

package chaos

import (
	"path/filepath"
	"slices"
	"testing"

	"holdfast/internal/chaos/check"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

// A safeguard is the edit that removes one, the faults that it guards against, and where its absence may show.
type safeguard struct {
	name    string
	removal testcluster.Edit
	scenes  []scene
	columns []check.Column
}

var safeguards = []safeguard{{
	name:    "the owner fence",
	removal: testcluster.Edit{File: "esl/channel.go", Old: "return ch.when(ch.get(varOwner), token)", New: "return ch"},
	scenes:  []scene{lasting(4.5, nodeCutFromSwitch), lasting(5, nodeCutFromSwitch)},
	columns: []check.Column{check.Dropped, check.Crossed, check.DoubleBooked, check.Stuck, check.EventsMissing},
}, {
	name:    "clearing socket_resume at the bridge",
	removal: testcluster.Edit{File: "esl/talk.go", Old: "socket_resume=false", New: "socket_resume=true"},
	scenes:  []scene{lasting(1, nodeKilled)},
	columns: []check.Column{check.Dropped},
}, {
	name:    "repair",
	removal: testcluster.Edit{File: "acd/repair.go", Old: "slices.Chunk(r.strays(), reportBatch)", New: "slices.Chunk(r.strays()[:0], reportBatch)"},
	scenes:  []scene{lasting(1, nodeKilled)},
	columns: []check.Column{check.Stuck},
}, {
	name:    "the roll call",
	removal: testcluster.Edit{File: "acd/worker.go", Old: "err == nil && t.answered(began)", New: "err == nil"},
	scenes:  slices.Repeat([]scene{lasting(0, nodeFarFromRedis, redisLostWrites)}, 4),
	columns: []check.Column{check.DoubleBooked, check.Reordered},
}, {
	name:    "reinstating consultations and callbacks",
	removal: testcluster.Edit{File: "acd/follow.go", Old: "d.Reinstate(t.state.floor)", New: ""},
	scenes:  slices.Repeat([]scene{lasting(0, redisLostWrites)}, 4),
	columns: []check.Column{check.DoubleBooked, check.Stuck},
}, {
	name:    "the store's clock",
	removal: testcluster.Edit{File: "acd/clock.go", Old: "c.at(time.Now()).Truncate", New: "time.Now().UTC().Truncate"},
	scenes:  []scene{lasting(4, clocksApart)},
	columns: []check.Column{check.Reordered},
}, {
	name:    "keeping events until Kafka has them",
	removal: testcluster.Edit{File: "acd/relay.go", Old: "new(refusal == nil)); refusal != nil", New: "new(refusal == nil)); false"},
	scenes:  []scene{lasting(1, kafkaDown)},
	columns: []check.Column{check.EventsMissing},
}, {
	name:    "counting a contact afresh when more of it arrives",
	removal: testcluster.Edit{File: "analytics/history/contacts.go", Old: "w.ledger.countContact(j, -1)", New: ""},
	scenes:  []scene{lasting(1, analyticsKilled)},
	columns: []check.Column{check.ReportsDiffer},
}, {
	name:    "feeding history a failed batch again",
	removal: testcluster.Edit{File: "acd/feed.go", Old: "f.failed = true\n\t\treturn err", New: "return nil"},
	scenes:  []scene{lasting(2, postgresKilled)},
	columns: []check.Column{check.ReportsDiffer},
}}

// TestSafeguards is long, and so is seldom run.
func TestEachRemovalStillFitsItsSource(t *testing.T) {
	for _, guard := range safeguards {
		guard.removal.Apply(t, filepath.Join(testserver.Root, guard.removal.File))
	}
}
