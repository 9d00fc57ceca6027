//go:build real && load

package cluster

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"holdfast/analytics/finding"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/store/kafka"
	"holdfast/store/redis"
)

const tenants = 10

// A traffic is a seeded run of chats of ten messages. Each tenant has 2 queues, 10 agents and 4 topics.
type traffic struct {
	*rand.Rand
	skewed bool
}

func tenantName(i int) string { return fmt.Sprint("tenant-", i) }

// findings returns n that happen in one minute.
func (tr traffic) findings(minute time.Time, n int) []finding.Finding {
	all := make([]finding.Finding, 0, n)
	for len(all) < n {
		tenant, agent := tr.IntN(tenants), tr.IntN(10)
		if tr.skewed {
			tenant = min(1, tr.IntN(10)/9) * (1 + tr.IntN(tenants-1))
		}
		f := finding.Finding{Contact: uuid.NewString(), At: minute.Add(time.Duration(tr.IntN(10_000)) * time.Millisecond)}
		f.Labels = finding.Labels{Tenant: tenantName(tenant), Queue: fmt.Sprint("queue-", agent%2), Agent: fmt.Sprint("agent-100", agent)}
		for i := range 10 {
			f.ID, f.At = uuid.NewString(), f.At.Add(time.Duration(1+tr.IntN(4900))*time.Millisecond)
			f.Due, f.From, f.Topic, f.Text = f.At, "agent", "", "您好，很抱歉让您久等了，我马上帮您查询"
			f.Values = map[string]float64{finding.Messages: 1, finding.Quality: 85, finding.Courteous: 1}
			if topic := tr.IntN(4); i%2 == 0 {
				f.From, f.Topic = "customer", fmt.Sprint("topic-", topic)
				f.Text = []string{"我的快递怎么还没到，等了三天了", "东西坏了，我要退款", "请问发票怎么开", "密码忘了，登录不了"}[topic]
				f.Values = map[string]float64{finding.Messages: 1, finding.Mentions: 1, finding.Sentiment: tr.Float64()}
			}
			all = append(all, f)
		}
	}
	slices.SortFunc(all, func(a, b finding.Finding) int { return a.At.Compare(b.At) })
	return all
}

// compare warms a stage up, and then times it with even and skewed traffic, in an order that cancels any drift.
func compare(t *testing.T, stage string, n int, round func(traffic) time.Duration) {
	r := rand.New(rand.NewPCG(1, 2))
	round(traffic{r, false})
	took := map[bool]time.Duration{}
	for _, skewed := range []bool{false, true, true, false} {
		d := round(traffic{r, skewed})
		took[skewed] += d
		t.Logf("%s, skewed %v: %.0f a second", stage, skewed, float64(n)/d.Seconds())
	}
	even, skewed := float64(2*n)/took[false].Seconds(), float64(2*n)/took[true].Seconds()
	t.Logf("%s: %.0f a second with even traffic, %.0f with 90%% from one tenant (%+.1f%%)", stage, even, skewed, 100*(skewed/even-1))
	if skewed < 0.8*even {
		t.Errorf("%s loses more than 20%% to one huge tenant", stage)
	}
}

func TestOneHugeTenantInFlink(t *testing.T) {
	s := startSite(t)
	s.flink = testserver.StartFlink(t, testserver.FlinkOptions{Kafka: s.kafka.Addr, Fast: true})
	s.writePoints()
	minute := time.Now().Add(-24 * time.Hour).Truncate(time.Minute)
	s.close(minute)
	s.awaitWritten(minute)

	const findings = 200_000
	compare(t, "Flink to VictoriaMetrics", findings, func(tr traffic) time.Duration {
		s.flink.Freeze() // So that the clock times no producer.
		s.publish(tr.findings(minute, findings))
		minute = minute.Add(time.Minute)
		s.close(minute)
		began := time.Now()
		s.flink.Thaw()
		s.awaitWritten(minute)
		return time.Since(began)
	})
	s.logTasks()
}

func TestOneHugeTenantInTheNodes(t *testing.T) {
	const records = 100_000 // A round outlasts the pause between roll-ups, which are part of the work.
	s, minute := startSite(t), time.Now().Add(-24*time.Hour)
	nodes := []*testcluster.Holdfast{s.startNode("first", "api,analytics"), s.startNode("second", "analytics")}
	for i := range tenants {
		s.createTenant(tenantName(i))
	}
	s.awaitShares(nodes...)
	stored := 0.0
	compare(t, "imports to PostgreSQL and the findings' topic", records, func(tr traffic) time.Duration {
		var batch []*kgo.Record
		for _, f := range tr.findings(minute, records) {
			batch = append(batch, &kgo.Record{Topic: kafka.ImportsTopic, Key: []byte(f.Contact), Timestamp: f.At, Value: must(json.Marshal(map[string]any{
				"type": "message", "tenant": f.Tenant, "id": f.ID, "time": f.At, "conversation": f.Contact, "queue": f.Queue, "agent": f.Agent, "from": f.From, "text": f.Text,
			}))})
		}
		minute, stored = minute.Add(time.Minute), stored+records
		began := time.Now()
		s.produce(batch)
		for nodes[0].Metric(storedRecords)+nodes[1].Metric(storedRecords) < stored {
			require.Less(t, time.Since(began), flinkPatience)
			time.Sleep(100 * time.Millisecond)
		}
		return time.Since(began)
	})
	t.Logf("PostgreSQL holds %.0f bytes for each finding", float64(must(s.number("SELECT pg_total_relation_size('findings')")))/stored)
}

func (s *site) createTenant(name string) {
	store := must(redis.Open(redis.Options{URL: s.flags[1]}))
	defer func() { require.NoError(s.t, store.Close()) }()
	must(store.Tenants(s.t.Context(), name))
}

// logTasks shows how the records of all rounds were spread over each step's tasks.
func (s *site) logTasks() {
	get := func(path string, into any) {
		response, err := http.Get(s.flink.URL + path)
		require.NoError(s.t, err)
		defer func() { require.NoError(s.t, response.Body.Close()) }()
		require.NoError(s.t, json.NewDecoder(response.Body).Decode(into))
	}
	var job struct{ Jobs, Vertices []struct{ ID, Name string } }
	get("/jobs", &job)
	path := "/jobs/" + job.Jobs[0].ID
	for range 2 { // The first request only has the figures fetched.
		get(path, &job)
		time.Sleep(time.Second)
	}
	for _, v := range job.Vertices {
		var step struct {
			Subtasks []struct {
				Metrics struct {
					Read int `json:"read-records"`
				}
			}
		}
		get(path+"/vertices/"+v.ID, &step)
		name, _, _ := strings.Cut(v.Name, "[")
		s.t.Logf("records into each task of %s: %v", name, step.Subtasks)
	}
}
