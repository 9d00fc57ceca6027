package testserver

import (
	"strconv"
	"testing"
)

// Cluster is a Redis Cluster of three masters.
type Cluster struct {
	URL     string
	Masters []*Redis

	t       testing.TB
	busPort int // the first master's
}

// StartCluster returns when every slot is served.
func StartCluster(t testing.TB) *Cluster {
	t.Helper()
	const masters, slots = 3, 16384
	c := &Cluster{t: t}
	for i := range masters {
		node := c.join()
		node.Do("cluster", "addslotsrange", i*slots/masters, (i+1)*slots/masters-1)
		c.Masters = append(c.Masters, node)
	}
	c.URL = "redis+cluster://" + addrsOf(c.Masters)
	c.AwaitHealthy()
	return c
}

// join starts a node, and introduces it to the first master.
func (c *Cluster) join() *Redis {
	c.t.Helper()
	busPort := FreePort(c.t)
	node := StartRedis(c.t, "cluster-enabled yes", "cluster-node-timeout 2000", "cluster-port "+strconv.Itoa(busPort))
	if len(c.Masters) == 0 {
		c.busPort = busPort
	} else {
		node.Do("cluster", "meet", "127.0.0.1", c.Masters[0].port, c.busPort)
	}
	return node
}

// AwaitHealthy waits until every master serves its slots.
func (c *Cluster) AwaitHealthy() {
	c.t.Helper()
	for _, master := range c.Masters {
		master.awaitReply("cluster_state:ok", "cluster", "info")
	}
}

// AddReplica starts a replica, and returns when it could take over from master.
func (c *Cluster) AddReplica(master *Redis) *Redis {
	c.t.Helper()
	id := master.Do("cluster", "myid").(string)
	replica := c.join()
	replica.awaitReply(id, "cluster", "nodes")
	replica.Do("cluster", "replicate", id)
	replica.awaitReply("master_link_status:up", "info", "replication")
	for _, voter := range c.Masters {
		voter.awaitReply("slave "+id, "cluster", "nodes")
	}
	return replica
}
