package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"holdfast/store/kafka"
	"holdfast/store/redis"
)

func checkRedis(ctx context.Context, options redis.Options) (f findings) {
	if options.URL == "" {
		f.skip("redis", "no --redis is set, so the store is SQLite")
		return f
	}
	store, err := redis.Open(options)
	if err != nil {
		f.fail("redis", err.Error(), "correct --redis or --redis-ca")
		return f
	}
	defer func() { _ = store.Close() }() // Nothing was written.
	d, err := store.Diagnose(ctx)
	switch {
	case errors.Is(err, redis.ErrLogin):
		f.fail("redis", err.Error(), "correct the user and password in --redis; Sentinels take ?sentinel_password=")
	case errors.Is(err, redis.ErrRights):
		f.fail("redis", err.Error(), "grant the rights that docs/stores.md lists")
	case err != nil:
		f.fail("redis", "unreachable: "+err.Error(), "start Redis, or correct --redis; TLS needs rediss://, and a private authority --redis-ca")
	}
	if err != nil {
		return f
	}
	slices.SortFunc(d.Masters, func(a, b redis.Master) int { return cmp.Compare(a.Addr, b.Addr) })
	for _, master := range d.Masters {
		subject := strings.TrimSpace("redis " + master.Addr)
		checkMaster(&f, subject, master)
		checkMemory(&f, subject, master)
	}
	switch {
	case !d.Readable:
		f.fail("redis", fmt.Sprintf("its data has format %q, which this version cannot read", d.Format), "upgrade Holdfast, or give it an empty database")
	case d.Format == "":
		f.ok("redis", "no format is recorded: Holdfast has not run here yet")
	default:
		f.ok("redis", "its data has format "+d.Format)
	}
	if d.Sentinels > 0 {
		checkSentinels(&f, d)
	}
	return f
}

func checkMaster(f *findings, subject string, m redis.Master) {
	switch {
	case m.IsReplica:
		f.fail(subject, "this server is a replica", "give the master in --redis, or the Sentinels as redis+sentinel://")
	case m.Old:
		f.fail(subject, "version "+m.Version+" is too old", "upgrade to 6.2 or later")
	default:
		f.ok(subject, "reached and logged in, version "+m.Version)
	}
	if m.Evicts {
		f.fail(subject, "maxmemory-policy "+m.Policy+" could discard live calls", "set maxmemory-policy to noeviction")
	} else {
		f.ok(subject, "maxmemory-policy is "+m.Policy)
	}
	switch {
	case m.DiskFails:
		f.fail(subject, "its last write to disk failed, so it may refuse commits", "see Redis's log, and free or mend its disk")
	case !m.AppendOnly:
		f.warn(subject, "appendonly is off, so a restart loses everything since the last snapshot", "run CONFIG SET appendonly yes, and put it in redis.conf")
	default:
		f.ok(subject, "appendonly is on")
	}
}

func checkMemory(f *findings, subject string, m redis.Master) {
	const megabyte, mend = 1 << 20, "raise maxmemory, or lower --backlog-mb"
	use := fmt.Sprintf("%d MB used of maxmemory %d MB", m.UsedMemory/megabyte, m.MaxMemory/megabyte)
	switch {
	case m.MaxMemory == 0:
		f.ok(subject, fmt.Sprintf("%d MB used, with no maxmemory", m.UsedMemory/megabyte))
	case m.UsedMemory >= m.MaxMemory/100*95:
		f.fail(subject, use+", and a full Redis refuses commits", mend)
	case m.UsedMemory >= m.MaxMemory/2:
		f.warn(subject, use+", which leaves little room for a backlog of events", mend)
	default:
		f.ok(subject, use)
	}
}

func checkSentinels(f *findings, d redis.Diagnosis) {
	switch {
	case len(d.SilentSentinels) > 0:
		f.warn("redis", fmt.Sprintf("of the URL's %s, no answer comes from number %s", counted(d.Sentinels, "Sentinel"), some(d.SilentSentinels)),
			"start them, or correct --redis: a failover needs a majority")
	case d.Sentinels < 3:
		f.warn("redis", "the URL lists only "+counted(d.Sentinels, "Sentinel"), "run three, on three machines, and list them all in --redis")
	default:
		f.ok("redis", counted(d.Sentinels, "Sentinel")+" answer")
	}
	if d.Masters[0].Replicas == 0 {
		f.warn("redis", "the master has no replica to fail over to", "start the replica, and see that its masterauth is right")
	}
}

func checkKafka(ctx context.Context, options kafka.Options) (f findings) {
	if len(options.Brokers) == 0 {
		f.skip("kafka", "no --kafka is set")
		return f
	}
	bus, err := kafka.Open(options)
	if err != nil {
		f.fail("kafka", err.Error(), "correct the --kafka flags")
		return f
	}
	defer func() { _ = bus.Close() }() // Nothing was written.
	d, err := bus.Diagnose(ctx)
	switch {
	case errors.Is(err, kafka.ErrLogin):
		f.fail("kafka", err.Error(), "correct --kafka-sasl, --kafka-user and HOLDFAST_KAFKA_PASSWORD")
	case err != nil:
		f.fail("kafka", "unreachable: "+err.Error(), "start Kafka, or correct --kafka; a listener that hangs up may want --kafka-tls, --kafka-ca or --kafka-sasl")
	}
	for _, broker := range d.Brokers {
		if broker.Err != nil {
			f.fail("kafka "+broker.Addr, "Kafka advertises this broker, which does not answer: "+broker.Err.Error(), "set its advertised.listeners to an address that Holdfast reaches")
		} else {
			f.ok("kafka "+broker.Addr, "reached")
		}
	}
	for _, topic := range d.Topics {
		checkTopic(&f, topic, len(d.Brokers))
	}
	return f
}

func checkTopic(f *findings, t kafka.Topic, brokers int) {
	const startBrokers = "start the brokers that are down"
	subject := "kafka " + t.Name
	switch {
	case errors.Is(t.Err, kafka.ErrNoTopic):
		f.warn(subject, t.Err.Error(), "create it, unless the account has the Create right: Holdfast then does so at first use")
	case errors.Is(t.Err, kafka.ErrForbidden):
		f.fail(subject, t.Err.Error(), "grant Read and Write on both topics")
	case t.Err != nil:
		f.fail(subject, t.Err.Error(), startBrokers)
	case t.Leaderless > 0:
		f.fail(subject, "no leader for "+counted(t.Leaderless, "partition"), startBrokers)
	case t.Lagging > 0:
		f.warn(subject, "a replica is out of sync in "+counted(t.Lagging, "partition"), startBrokers)
	case t.Copies == 1 && brokers > 1:
		f.warn(subject, "it has one copy, so it stops with one broker", "add replicas with kafka-reassign-partitions.sh, and raise default.replication.factor")
	default:
		f.ok(subject, fmt.Sprintf("%s, replication factor %d", counted(t.Partitions, "partition"), t.Copies))
	}
}
