//go:build real

package chaos

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/chaos/check"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

// A cluster is three nodes, two workers and two analytics processes, on Redis under Sentinel, Kafka and PostgreSQL.
type cluster struct {
	nodes, workers, analysts []*testcluster.Holdfast
	redis                    *testserver.Sentinel
	kafka                    *testserver.Kafka
	postgres                 *testserver.Postgres
	// Only the first node is behind proxies. The others meet the network as it is.
	toRedis    []*testserver.Proxy
	fromSwitch *testserver.Proxy
	// inbound holds the workers' way to each switch.
	inbound []*testserver.Proxy
	severed map[*check.Kind]int
}

func startCluster(t *testing.T, p plan) *site {
	s := newSite(t, p)
	s.cluster = &cluster{redis: testserver.StartSentinel(t), kafka: testserver.StartKafka(t, testserver.KafkaOptions{Proxied: true})}
	s.postgres, s.severed = testserver.StartPostgres(t), map[*check.Kind]int{}
	s.failOverAfter(never)
	process := func(name, role, redis string) *testcluster.Holdfast {
		return s.newProcess(name, "--roles", role, "--redis", redis, "--kafka", s.kafka.Addr)
	}
	var routed string
	routed, s.toRedis = s.redis.Route()
	s.hub = process("api", "api", s.redis.URL).With("--database", s.postgres.URL)
	for i := range 2 { // They go round the proxy, so that they can finish a topic while nothing is added to it.
		s.analysts = append(s.analysts, s.newProcess(fmt.Sprint("analytics ", i),
			"--roles", "analytics", "--redis", s.redis.URL, "--kafka", s.kafka.DirectAddr(), "--database", s.postgres.URL))
	}
	roles := "esl"
	if p.visitors > 0 { // So that the nodes' faults meet chats too.
		roles += ",api"
	}
	s.nodes = []*testcluster.Holdfast{process("node 0", roles, routed), process("node 1", roles, s.redis.URL), process("node 2", roles, s.redis.URL)}
	s.workers = []*testcluster.Holdfast{process("worker 0", "worker", s.redis.URL), process("worker 1", "worker", s.redis.URL)}
	s.fromSwitch = testserver.StartProxy(t, s.nodes[0].ESL)
	s.startSwitches(s.fromSwitch.Addr, s.nodes[1].ESL, s.nodes[2].ESL)
	s.hub.Start()
	s.staff()
	var switchFlags []string
	for _, sw := range s.switches {
		address, password := sw.ESL()
		proxy := testserver.StartProxy(t, address)
		s.inbound, switchFlags = append(s.inbound, proxy), append(switchFlags, "--switch", "esl://:"+password+"@"+proxy.Addr)
	}
	for _, h := range slices.Concat(s.workers, s.nodes, s.analysts) {
		h.With(switchFlags...).Start()
	}
	for _, node := range s.nodes {
		node.AwaitMetric("holdfast_kafka_listening", 1)
	}
	s.began = time.Now()
	s.followEvents()
	return s
}

// never keeps the Sentinels from taking a busy machine for a dead master.
const never = 5 * time.Minute

func (s *site) failOverAfter(silence time.Duration) {
	for _, sentinel := range s.redis.Sentinels {
		sentinel.Do("sentinel", "set", "holdfast", "down-after-milliseconds", silence.Milliseconds())
	}
}

// leader returns the worker that dispatches for the first tenant.
func (s *site) leader() (leader *testcluster.Holdfast) {
	testserver.Until(s, "a worker leads", func() error {
		for _, leader = range s.workers {
			if leader.Metric(`holdfast_worker_active{tenant="default"}`) == 1 {
				return nil
			}
		}
		return fmt.Errorf("none of %d does", len(s.workers))
	})
	return leader
}

// A greeting is the line that a process logs when it is ready.
type greeting struct {
	Node string
	At   time.Time `json:"ts"`
}

func (s *site) greetingOf(h *testcluster.Holdfast) (g greeting) {
	log := h.Log()
	at := strings.LastIndex(log, `"msg":"serving"`)
	require.Positive(s, at, "the process has not logged that it is serving")
	require.NoError(s, json.NewDecoder(strings.NewReader(log[strings.LastIndex(log[:at], "\n")+1:])).Decode(&g))
	return g
}

// commits returns the length that all the tenants' logs have reached on a server.
func (s *site) commits(server *testserver.Redis) (total int) {
	for _, tn := range s.tenants {
		seq, err := strconv.Atoi(server.Do("hget", "holdfast:{"+tn.name+"}:head", "seq").(string))
		require.NoError(s, err)
		total += seq
	}
	return total
}

// printLogSize gives the figures from which a backlog is sized.
func (s *site) printLogSize() {
	master, log := s.redis.Master(), "holdfast:{default}:log"
	bytes, entries := master.Do("memory", "usage", log, "samples", 0).(int64), master.Do("xlen", log).(int64)
	perCall := float64(s.commits(master)) / float64(s.placed())
	fmt.Printf("Redis holds %d bytes for each of the log's last %d entries. A call took %.2f commits.\n\n", bytes/entries, entries, perCall)
}
