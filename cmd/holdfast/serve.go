package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"holdfast/acd"
	"holdfast/analytics/cluster"
	"holdfast/analytics/history"
	"holdfast/analytics/results"
	"holdfast/analytics/series"
	"holdfast/assist"
	"holdfast/chat"
	"holdfast/esl"
	"holdfast/gateway"
	"holdfast/internal/config"
	"holdfast/store/kafka"
	"holdfast/store/redis"
	"holdfast/store/sqlite"
	"holdfast/ticket"
	"holdfast/webhook"
)

// flushTimeout is how long a stopping process waits for the store to take its last reports.
const flushTimeout = 3 * time.Second

func serveCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Route calls",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := newProcess(s)
			if err != nil {
				return err
			}
			go spaceCollections(cmd.Context())
			return p.run(cmd.Context())
		},
	}
	s.bind(cmd.Flags())
	return cmd
}

// A process is the parts that the settings ask for, opened but not yet running.
type process struct {
	settings
	log      *zap.Logger
	registry *prometheus.Registry
	file     config.File
	fileText []byte
	fileErr  error
	service  *acd.Service
	chats    *chat.Service
	switches *esl.Switches
	node     *esl.Node
	webhooks *webhook.Client
	proxies  []netip.Prefix
	// assist is nil where no model helps.
	assist *assist.Service
	// history is nil where it is off, or no role needs it.
	history *history.DB
	// results and series are nil where history is.
	results *results.Store
	series  *series.Store
	// cluster is nil unless Flink does the windows.
	cluster *cluster.Node
	// esl is nil without the esl role, and pprof without its flag.
	esl, http, pprof net.Listener
	// verify waits until the store is known to be suitable.
	verify  func(context.Context) error
	closers []func() error
	// started is closed once the token and the configuration are in the store.
	started chan struct{}
}

func newProcess(s settings) (*process, error) {
	p := &process{settings: s, registry: prometheus.NewRegistry(), started: make(chan struct{})}
	if err := p.open(); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *process) open() (err error) {
	allowed, allowErr := parseRanges("--esl-allow", p.eslAllow)
	reachable, reachErr := parseRanges("--webhook-allow", p.webhookAllow)
	proxies, proxyErr := parseRanges("--trusted-proxies", p.trustedProxies)
	addresses, switchErr := p.switchAddresses()
	if err := errors.Join(p.check(), allowErr, reachErr, proxyErr, switchErr); err != nil {
		return err
	}
	if p.log, err = p.logger(); err != nil {
		return err
	}
	if p.configFile != "" {
		if p.file, p.fileText, p.fileErr = config.Read(p.configFile); p.fileErr != nil && p.redis.URL != "" {
			p.log.Error("the configuration file is refused", zap.Error(p.fileErr)) // Redis may be slow to say whether that is fatal.
		}
	}
	p.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	p.switches = esl.NewSwitches(addresses, p.log, p.registry)

	host, _ := os.Hostname() // It only makes the id easier to read.
	options := acd.Options{
		ID: host + "-" + uuid.NewString()[:8], Node: p.has("esl"), Worker: p.has("worker"),
		Backlog: p.backlog, Switches: p.switches, UsualEntry: esl.UsualEntry, Log: p.log, Metrics: p.registry,
	}
	if err := errors.Join(p.openStore(&options), p.openBus(&options), p.openHistory(), p.openSeries()); err != nil {
		return err
	}
	p.openTracing(&options)
	p.service, p.webhooks = acd.New(options), webhook.NewClient(reachable)
	p.closers = append(p.closers, p.webhooks.Close)
	if err := p.openAnalytics(); err != nil {
		return err
	}
	p.chats, p.proxies = chat.New(p.service, p.registry), proxies
	if err := p.openAssist(); err != nil {
		return err
	}
	p.node = &esl.Node{Service: p.service, Allow: allowed, MaxCalls: p.maxCalls, Log: p.log, Metrics: p.registry}
	if len(addresses) == 0 { // Nobody else could see these conversations end.
		p.node.Linger = p.drain
	}
	if p.has("esl") {
		if p.esl, err = p.listen("--esl-listen", p.eslListen); err != nil {
			return err
		}
	}
	if p.pprofListen != "" {
		if p.pprof, err = p.listen("--pprof-listen", p.pprofListen); err != nil {
			return err
		}
	}
	if p.http, err = p.listen("--http-listen", p.httpListen); err == nil && p.tlsCert != "" {
		p.http, err = withTLS(p.http, p.tlsCert, p.tlsKey, p.log)
	}
	return err
}

func (p *process) openStore(options *acd.Options) error {
	if p.redis.URL == "" {
		store, err := sqlite.Open(p.dataDir, p.backlog)
		if err != nil {
			return err
		}
		options.Store, options.StoreName, p.closers = store, "sqlite", append(p.closers, store.Close)
		p.verify = func(context.Context) error { return nil }
		return nil
	}
	redis.SetLogger(p.log)
	p.redis.Backlog = p.backlog
	store, err := redis.Open(p.redis)
	if err != nil {
		return fmt.Errorf("--redis: %w", err)
	}
	options.Store, options.StoreName, p.closers = store, "redis", append(p.closers, store.Close)
	p.verify = func(ctx context.Context) error {
		return p.persist(ctx, func(err error) bool { return !errors.Is(err, redis.ErrUnsuitable) }, func() error { return store.Verify(ctx) })
	}
	return nil
}

func (p *process) openBus(options *acd.Options) error {
	if len(p.kafka.Brokers) == 0 {
		return nil
	}
	p.kafka.Log, p.kafka.Cluster = p.log, p.past.seriesURL != ""
	bus, err := kafka.Open(p.kafka)
	if err != nil {
		return fmt.Errorf("--kafka: %w", err)
	}
	options.Bus, p.closers = bus, append(p.closers, bus.Close)
	return nil
}

func (p *process) listen(flag, address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	p.closers = append(p.closers, listener.Close)
	return listener, nil
}

func (p *process) close() {
	for _, closer := range p.closers {
		_ = closer() // Everything that matters was committed before it was acknowledged.
	}
}

// run serves until ctx ends. The node drains first, while the service still reports for it.
func (p *process) run(ctx context.Context) error {
	defer p.close()
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	group, lasting := errgroup.WithContext(lasting)
	ctx, drain := context.WithCancel(ctx)
	defer drain()
	context.AfterFunc(lasting, drain)
	context.AfterFunc(ctx, p.service.Drain)

	group.Go(func() error { return p.serveHTTP(lasting, p.http, p.withGateways(p.handler())) })
	if p.pprof != nil {
		group.Go(func() error { return p.serveHTTP(lasting, p.pprof, profiles()) })
	}
	group.Go(func() error {
		if err := p.verify(ctx); err != nil {
			return err
		}
		group.Go(func() error { return p.service.Run(lasting) })
		group.Go(func() error { return p.showFloor(lasting) })
		if p.has("analytics") && p.history != nil {
			group.Go(func() error { return p.runAnalytics(lasting) })
		}
		if p.assist != nil { // It stops as the process begins to drain, so that another takes over at once.
			group.Go(func() error { return p.assist.Run(ctx) })
		}
		return p.start(ctx)
	})
	if p.has("worker") {
		group.Go(func() error { return p.switches.Run(lasting) })
		sender := &webhook.Sender{Service: p.service, Client: p.webhooks, Log: p.log, Metrics: p.registry}
		group.Go(func() error { return sender.Run(lasting) })
		group.Go(func() error { return ticket.Retain(lasting, p.service) })
		replies := &gateway.Sender{Service: p.service, Client: p.webhooks, Log: p.log, Metrics: p.registry}
		group.Go(func() error { return replies.Run(lasting) })
	}
	group.Go(func() (err error) {
		defer stop()
		if p.esl != nil {
			err = p.node.Serve(ctx, p.esl)
		}
		<-ctx.Done()
		p.service.Drain()
		flush, cancel := context.WithTimeout(lasting, flushTimeout)
		defer cancel()
		if p.service.Flush(flush) != nil {
			p.log.Warn("stopping with reports that the store has not taken; repair will settle those calls")
		}
		return err
	})
	if err := group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
