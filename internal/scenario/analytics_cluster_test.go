//go:build real

package scenario

import (
	"testing"

	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

// startAnalytics gives the analytics role a process of its own, beside Redis, Kafka and PostgreSQL.
func startAnalytics(t *testing.T, config string) (hub, analyst *testcluster.Holdfast) {
	shared := []string{"--redis", testserver.StartRedis(t).URL, "--kafka", testserver.StartKafka(t, testserver.KafkaOptions{}).Addr, "--database", testserver.StartPostgres(t).URL}
	hub, analyst = testcluster.New(t, "hub", "--roles", "api,worker").With(shared...), testcluster.New(t, "analyst", "--roles", "analytics").With(shared...)
	hub.WithConfig(config)
	hub.Start()
	analyst.Start()
	return hub, analyst
}

func TestAChatComesOutOfAClusterAsAFindingAPointAndAnAlert(t *testing.T) {
	hub, analyst := startAnalytics(t, analyzedSite)
	followAChat(t, hub, analyst)
}
