package redis

import (
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// slotMapLife bounds how long a Cluster client stays with a deposed master
// that still answers.
const slotMapLife = 2 * time.Second

func newClient(at location, dial dialFunc, connections int) goredis.UniversalClient {
	options := clientOptions(at.addrs, at.login, dial, connections)
	options.DB = at.db
	if at.topology != cluster {
		return goredis.NewClient(options.Simple())
	}
	clustered := options.Cluster()
	clustered.ClusterStateReloadInterval = slotMapLife
	clustered.DisableRoutingPolicies = true // every command goes to its key's master
	return goredis.NewClusterClient(clustered)
}

func clientOptions(addrs []string, l login, dial dialFunc, connections int) *goredis.UniversalOptions {
	return &goredis.UniversalOptions{
		Addrs:    addrs,
		Username: l.user,
		Password: l.password,

		Dialer:        withoutBackOff(dial),
		DialerRetries: 1, // counts attempts
		MaxRetries:    -1,

		// Each call's context sets its real limit.
		ContextTimeoutEnabled: true,
		DialTimeout:           callTimeout,
		ReadTimeout:           bulkTimeout,
		WriteTimeout:          bulkTimeout,

		PoolSize:         connections,
		PipelinePoolSize: -1, // no second pool

		// The shortest handshake, which needs the fewest ACL rights.
		Protocol:                 2,
		DisableIdentity:          true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
}
