package testserver

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Redis is one server. It keeps its port and its append-only file when it is
// killed and started again.
type Redis struct {
	*Process
	Addr, URL string
	// CAFile is set by StartSecureRedis.
	CAFile string
	// Client may do anything.
	Client *goredis.Client

	port int
}

// StartRedis starts a server, with any extra lines of redis.conf.
func StartRedis(t testing.TB, config ...string) *Redis {
	t.Helper()
	r := newRedis(t, "redis", append([]string{
		"appendonly yes", `save ""`,
		// The default adds five seconds to a replica's first sync.
		"repl-diskless-sync-delay 0",
	}, config...))
	r.Start()
	return r
}

// StartSecureRedis starts a server whose URL needs TLS and logs in as a user
// with only the given ACL rules.
func StartSecureRedis(t testing.TB, user, password, rules string) *Redis {
	t.Helper()
	port := FreePort(t)
	cert, key := newCertificate(t)
	r := StartRedis(t,
		"tls-port "+strconv.Itoa(port), "tls-auth-clients no",
		fmt.Sprintf("tls-cert-file %q", cert), fmt.Sprintf("tls-key-file %q", key),
		fmt.Sprintf("user %s on %q %s", user, ">"+password, rules))
	r.URL = (&url.URL{Scheme: "rediss", User: url.UserPassword(user, password), Host: loopback(port)}).String()
	r.CAFile = cert
	return r
}

func newRedis(t testing.TB, name string, config []string, args ...string) *Redis {
	t.Helper()
	program := installed(t, "redis-server")
	r := &Redis{port: FreePort(t)}
	r.Addr = loopback(r.port)
	r.URL = "redis://" + r.Addr
	r.Process = NewProcess(t, name+" "+r.Addr, program)
	lines := append([]string{"bind 127.0.0.1", "port " + strconv.Itoa(r.port)}, config...)
	r.Args = append([]string{writeFile(t, r.Dir, "redis.conf", strings.Join(lines, "\n")+"\n")}, args...)
	r.Client = goredis.NewClient(&goredis.Options{Addr: r.Addr, Protocol: 2})
	t.Cleanup(func() { require.NoError(t, r.Client.Close()) })
	return r
}

// Start starts the server, and returns when it has loaded its data.
func (r *Redis) Start() {
	r.t.Helper()
	r.Process.Start()
	r.Await("Redis listens", func() error { return listening(r.Addr) })
	r.Await("Redis answers", func() error { return r.Client.Ping(context.Background()).Err() })
}

// Do runs a command that must succeed.
func (r *Redis) Do(command ...any) any {
	r.t.Helper()
	reply, err := r.Client.Do(context.Background(), command...).Result()
	require.NoError(r.t, err, "%v", command)
	return reply
}

// awaitReply waits until the reply to a command holds the text.
func (r *Redis) awaitReply(text string, command ...any) {
	r.t.Helper()
	r.Await(fmt.Sprint(command, " shows ", text), func() error {
		reply, err := r.Client.Do(context.Background(), command...).Result()
		if err == nil && !strings.Contains(fmt.Sprint(reply), text) {
			return fmt.Errorf("it shows %v", reply)
		}
		return err
	})
}

func addrsOf(servers []*Redis) string {
	addrs := make([]string, len(servers))
	for i, server := range servers {
		addrs[i] = server.Addr
	}
	return strings.Join(addrs, ",")
}
