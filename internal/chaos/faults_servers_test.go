//go:build real

package chaos

import (
	"errors"
	"time"

	"holdfast/internal/chaos/check"
	"holdfast/internal/testserver"
)

var redisRestarted = &fault{check.Kind{Name: "Redis restarted", Outage: true, MayFork: true}, func(s *site, _ *check.Fault) func() {
	master := s.redis.KillMaster()
	master.Args = master.Args[:1] // It may once have rejoined as a replica.
	return master.Start
}}

var redisUnreachable = &fault{check.Kind{Name: "Redis unreachable", Outage: true}, func(s *site, _ *check.Fault) func() {
	master := s.redis.Master()
	master.Freeze()
	return master.Thaw
}}

var redisFailedOver = &fault{check.Kind{Name: "Redis failed over", Outage: true, MayFork: true}, func(s *site, f *check.Fault) func() {
	s.replica()
	f.Start = s.now()
	return s.failOver(f)
}}

var redisLostWrites = &fault{check.Kind{Name: "Redis failed over, losing writes", Outage: true, MayFork: true, Forks: true}, func(s *site, f *check.Fault) func() {
	master, replica := s.redis.Master(), s.replica()
	f.Start = s.now()
	replica.Do("config", "set", "masterauth", "wrong")
	master.Do("client", "kill", "type", "replica")
	time.Sleep(between(s.random, 500*time.Millisecond, 2*time.Second))
	testserver.Until(s, "the replica is behind", func() error {
		if s.commits(master) <= s.commits(replica)+len(s.tenants) {
			return errors.New("it has every commit")
		}
		return nil
	})
	end := s.failOver(f)
	replica.Do("config", "set", "masterauth", "")
	return end
}}

// replica returns the server that is not the master, once it is in step.
func (s *site) replica() *testserver.Redis {
	replica := s.redis.Servers[0]
	if replica == s.redis.Master() {
		replica = s.redis.Servers[1]
	}
	replica.Await("it replicates", func() error {
		if replica.Do("role").([]any)[0] != "slave" || replica.Do("role").([]any)[3] != "connected" {
			return errors.New("it is not connected to the master")
		}
		return nil
	})
	return replica
}

// failOver kills the master. The fault lasts until the promotion, however long the scene does.
func (s *site) failOver(f *check.Fault) (end func()) {
	old := s.redis.KillMaster()
	s.failOverAfter(time.Second)
	return func() {
		s.redis.AwaitFailover(old)
		f.End = s.now()
		s.failOverAfter(never)
		s.redis.Rejoin(old)
	}
}

var kafkaDown = &fault{check.Kind{Name: "Kafka down", Harmless: true}, func(s *site, _ *check.Fault) func() {
	s.kafka.Kill()
	return s.kafka.Start
}}

var kafkaSlow = &fault{check.Kind{Name: "Kafka slow", Harmless: true}, func(s *site, _ *check.Fault) func() {
	s.kafka.Proxy.Slow(between(s.random, 200*time.Millisecond, time.Second))
	return s.kafka.Proxy.Restore
}}

// kafkaRecreated cuts Holdfast off while the topic is read, so that nothing is acknowledged and then deleted unread.
var kafkaRecreated = &fault{check.Kind{Name: "Kafka's topics recreated", Harmless: true}, func(s *site, _ *check.Fault) func() {
	s.kafka.Proxy.Cut()
	s.readEvents()
	for _, h := range s.analysts { // They would create the topic again at once.
		h.Freeze()
		defer h.Thaw()
	}
	s.kafka.DeleteTopic(eventsTopic)
	s.kafka.DeleteTopic(assignmentsTopic)
	testserver.Until(s, "the events topic is gone", func() error {
		if s.kafka.Partitions(eventsTopic) > 0 {
			return errors.New("it has partitions")
		}
		return nil
	})
	s.kafka.Proxy.Restore()
	s.followEvents()
	return func() {}
}}
