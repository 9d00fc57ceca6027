package main

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"holdfast/acd"
	"holdfast/api"
	"holdfast/esl"
	"holdfast/store/kafka"
	"holdfast/store/redis"
)

var allRoles = []string{"esl", "worker", "api", "analytics"}

// backends holds the flags that say where the servers are.
type backends struct {
	redis    redis.Options
	kafka    kafka.Options
	switches []string
}

func (b *backends) bind(flags *pflag.FlagSet) {
	flags.StringVar(&b.redis.URL, "redis", "", "redis://, redis+sentinel:// or redis+cluster:// URL, or rediss for TLS (default: SQLite in the data folder)")
	flags.StringVar(&b.redis.CAFile, "redis-ca", "", "the certificate authorities to trust for Redis")
	flags.StringSliceVar(&b.kafka.Brokers, "kafka", nil, "Kafka brokers, as HOST:PORT,...")
	flags.BoolVar(&b.kafka.TLS, "kafka-tls", false, "use TLS for Kafka")
	flags.StringVar(&b.kafka.CAFile, "kafka-ca", "", "the certificate authorities to trust for Kafka")
	flags.StringVar(&b.kafka.SASLMechanism, "kafka-sasl", "", "plain, scram-sha-256 or scram-sha-512")
	flags.StringVar(&b.kafka.Username, "kafka-user", "", "the SASL user")
	flags.StringVar(&b.kafka.Password, "kafka-password", "", "the SASL password; prefer HOLDFAST_KAFKA_PASSWORD")
	flags.StringArrayVar(&b.switches, "switch", nil, "a switch's inbound socket, as esl://:PASSWORD@HOST:PORT; repeat it, or list several with commas")
}

// nextSwitch finds where one URL of a list ends. A comma alone may be part of a password.
var nextSwitch = regexp.MustCompile(`(:\d+)[,\s]+(esl://)`)

func (b *backends) switchAddresses() (addresses []esl.Address, err error) {
	for _, list := range b.switches {
		for text := range strings.SplitSeq(nextSwitch.ReplaceAllString(strings.TrimSpace(list), "$1\x00$2"), "\x00") {
			address, err := esl.ParseAddress(text)
			if err != nil {
				return nil, fmt.Errorf("--switch: %w", err)
			}
			addresses = append(addresses, address)
		}
	}
	return addresses, nil
}

// settings holds the flags of serve.
type settings struct {
	backends
	model                 modelSettings
	past                  historySettings
	roles, eslAllow       []string
	configFile, dataDir   string
	eslListen, httpListen string
	pprofListen           string
	tlsCert, tlsKey       string
	adminToken, logLevel  string
	maxCalls, backlog     int
	requestsPerMinute     int
	webhookAllow          []string
	trustedProxies        []string
	drain                 time.Duration
}

func (s *settings) bind(flags *pflag.FlagSet) {
	s.backends.bind(flags)
	s.past.bind(flags)
	s.model.bind(flags)
	flags.StringSliceVar(&s.roles, "roles", allRoles, "what this process does")
	flags.StringVar(&s.configFile, "config", "", "a routing configuration to apply, now and whenever it changes")
	flags.StringVar(&s.dataDir, "data-dir", "holdfast-data", "the folder for SQLite and a generated admin token")
	flags.StringVar(&s.eslListen, "esl-listen", "127.0.0.1:8084", "where switches connect")
	flags.StringSliceVar(&s.eslAllow, "esl-allow", []string{"127.0.0.0/8", "::1"}, "the addresses or CIDR ranges of the switches")
	flags.StringVar(&s.httpListen, "http-listen", "127.0.0.1:8080", "where REST, health and metrics are served")
	flags.StringVar(&s.pprofListen, "pprof-listen", "", "where Go's profiles are served, to anyone who can connect (default: nowhere)")
	flags.StringVar(&s.tlsCert, "tls-cert", "", "a PEM certificate chain, with which --http-listen serves HTTPS; it is read again when renewed")
	flags.StringVar(&s.tlsKey, "tls-key", "", "the PEM key of --tls-cert")
	flags.StringVar(&s.adminToken, "admin-token", "", "the admin's API token; prefer HOLDFAST_ADMIN_TOKEN (default: generated into the data folder)")
	flags.StringSliceVar(&s.webhookAllow, "webhook-allow", nil, "private addresses or CIDR ranges that any tenant's webhooks and gateways may reach")
	flags.StringSliceVar(&s.trustedProxies, "trusted-proxies", []string{"127.0.0.0/8", "::1"}, "the addresses or CIDR ranges of proxies whose X-Forwarded-For names a chat's visitor")
	flags.IntVar(&s.maxCalls, "max-calls", esl.DefaultMaxCalls, "calls past which this node passes new ones to the next")
	flags.IntVar(&s.requestsPerMinute, "requests-per-minute", api.DefaultRequestsPerMinute, "REST and MCP requests that each user or token may make of this process")
	flags.IntVar(&s.backlog, "backlog", acd.DefaultBacklog, "commits that a tenant's log holds before the oldest events are dropped")
	flags.IntVar(&s.redis.BacklogMB, "backlog-mb", redis.DefaultBacklogMB, "megabytes that such a log holds in Redis, and at most half of its maxmemory")
	flags.DurationVar(&s.drain, "drain", 20*time.Second, "without --switch, how long a stopping node goes on watching conversations")
	flags.StringVar(&s.logLevel, "log-level", "info", "debug, info, warn or error")
}

func (s *settings) has(role string) bool { return slices.Contains(s.roles, role) }

func (s *settings) check() error {
	for _, role := range s.roles {
		if !slices.Contains(allRoles, role) {
			return fmt.Errorf("--roles: %q is not one of %s", role, strings.Join(allRoles, ", "))
		}
	}
	switch {
	case len(s.roles) == 0:
		return errors.New("--roles is empty")
	case s.redis.URL == "" && s.has("esl") && !s.has("worker"):
		return errors.New("--roles: without --redis no other process can match this node's callers, so it needs the worker role too")
	case (s.tlsCert == "") != (s.tlsKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case s.maxCalls < 1:
		return errors.New("--max-calls must be at least 1")
	case s.requestsPerMinute < 1:
		return errors.New("--requests-per-minute must be at least 1")
	case s.backlog < minBacklog:
		return fmt.Errorf("--backlog must be at least %d", minBacklog)
	case s.redis.BacklogMB < minBacklogMB:
		return fmt.Errorf("--backlog-mb must be at least %d", minBacklogMB)
	}
	return nil
}

// These leave room for the commits that are in flight at once.
const minBacklog, minBacklogMB = 100, 16

func parseRanges(flag string, list []string) (prefixes []netip.Prefix, err error) {
	for _, text := range list {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if addr, addrErr := netip.ParseAddr(text); addrErr == nil {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %q is not an address or a CIDR range", flag, text)
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}

func (s *settings) logger() (*zap.Logger, error) {
	level, err := zap.ParseAtomicLevel(s.logLevel)
	if err != nil {
		return nil, fmt.Errorf("--log-level: %w", err)
	}
	c := zap.NewProductionConfig()
	c.Level, c.DisableCaller, c.DisableStacktrace = level, true, true
	c.EncoderConfig.EncodeTime = zapcore.RFC3339NanoTimeEncoder
	// Every call of a busy site is logged, and a flood is thinned.
	c.Sampling = &zap.SamplingConfig{Initial: 2000, Thereafter: 1000}
	return c.Build()
}
