package redis

import (
	"context"
	"crypto/tls"
	"net"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// slotMapLife bounds how long a Cluster client stays with a deposed master
// that still answers.
const slotMapLife = 2 * time.Second

type dialFunc = func(ctx context.Context, network, addr string) (net.Conn, error)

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

func dialer(secure *tls.Config) dialFunc {
	if secure == nil {
		return new(net.Dialer).DialContext
	}
	return (&tls.Dialer{Config: secure}).DialContext
}

// withoutBackOff reports a failed dial at the connection's first use. A pool
// that sees enough dials fail refuses every call and probes once a second,
// which would add up to a second to each outage.
func withoutBackOff(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := dial(ctx, network, addr)
		if err != nil {
			return failedConn{err}, nil
		}
		return conn, nil
	}
}

type failedConn struct{ err error }

func (c failedConn) Read([]byte) (int, error)       { return 0, c.err }
func (c failedConn) Write([]byte) (int, error)      { return 0, c.err }
func (failedConn) Close() error                     { return nil }
func (failedConn) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (failedConn) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (failedConn) SetDeadline(time.Time) error      { return nil }
func (failedConn) SetReadDeadline(time.Time) error  { return nil }
func (failedConn) SetWriteDeadline(time.Time) error { return nil }
