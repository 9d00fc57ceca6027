//go:build real && load

package loadtest

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testcluster"
	"holdfast/internal/testswitch"
)

// A killer kills one process at a time, and starts it again a while later.
type killer struct {
	*centre
	random *rand.Rand
	next   time.Time
	down   *testcluster.Holdfast
	// What the victims were doing shows that the kills could have done harm.
	nodesKilled, callsHeld, workersKilled int
}

func (k *killer) step() {
	if time.Now().Before(k.next) {
		return
	}
	switch {
	case k.down != nil:
		k.down.Start()
		k.down = nil
	case k.nodesKilled <= k.workersKilled:
		k.down = k.nodes[k.random.IntN(len(k.nodes))]
		k.nodesKilled++
		k.callsHeld += int(k.down.Metric("holdfast_calls"))
		k.down.Kill()
	default:
		active := slices.IndexFunc(k.workers, func(w *testcluster.Holdfast) bool { return w.Metric("holdfast_worker_active") == 1 })
		if active < 0 {
			return
		}
		k.down = k.workers[active]
		k.workersKilled++
		k.down.Kill()
	}
	k.next = time.Now().Add(time.Second + time.Duration(k.random.Int64N(int64(3*time.Second))))
}

var legsSinceStart = regexp.MustCompile(`(\d+) session\(s\) since startup`)

func TestLoadThroughAProxyWhileProcessesAreKilled(t *testing.T) {
	p, c := newProxy(t), newCluster(t, 2)
	d := deployment(t, c.nodes, "FS_PROXY="+p.addr)
	p.start(c.addSwitch(d).SIP(), c.addSwitch(d).SIP())
	s, phones, passwords := planShift(*callCount, *proxyRate, *proxyAgents, "sofia/gateway/proxy/%s"), freeAddr(t, phoneIP), map[string]string{}
	for agent := range s.Serves {
		passwords[agent] = p.site("phone", agent)
	}
	registerPhones(t, phones, p.addr, passwords)
	c.open(s.config)

	k := &killer{centre: c, random: rand.New(rand.NewPCG(*seed, 1)), next: time.Now().Add(2 * time.Second)}
	c.work(s, p.addr, phones, k.step)
	t.Logf("killed %d nodes, which held %d calls, and %d active workers", k.nodesKilled, k.callsHeld, k.workersKilled)
	require.Positive(t, k.callsHeld)
	for _, sw := range c.switches {
		legs := legsSinceStart.FindStringSubmatch(testswitch.Ask(t, sw, "status"))[1]
		t.Logf("the switch %s carried %s legs", sw.SIP(), legs)
		require.NotEqual(t, "0", legs)
	}
}
