package esl

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/internal/config"
	"holdfast/internal/telephony"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/routing"
	"holdfast/store/sqlite"
)

func fill(t *testing.T, in *intake, now time.Time, calls int) {
	t.Helper()
	for range calls {
		require.True(t, in.enter(now))
	}
}

func TestABurstIsTakenAndAStandingPileIsShed(t *testing.T) {
	in, now := &intake{}, time.Now()
	fill(t, in, now, 3*intakeLimit)
	fill(t, in, now.Add(intakeGrace), 1)

	now = now.Add(intakeGrace + time.Millisecond)
	require.False(t, in.enter(now))
	for in.pending >= intakeLimit {
		in.leave()
	}
	fill(t, in, now, 1)
	require.False(t, in.enter(now), "there is no second grace while it lasts")

	in.leave()
	now = now.Add(intakeGrace)
	fill(t, in, now, intakeCeiling-in.pending)
	require.False(t, in.enter(now), "no burst may be larger")
}

func TestAStoreThatWasDownGetsTimeToCatchUp(t *testing.T) {
	in, now := &intake{}, time.Now()
	fill(t, in, now, intakeLimit)
	now = now.Add(time.Minute)
	in.excuse(now)
	fill(t, in, now.Add(intakeGrace), 1)
}

// A failing store refuses every read while it is down.
type failing struct {
	acd.Store
	down atomic.Bool
}

func (s *failing) Read(ctx context.Context, tenant string, after uint64, limit int, wait time.Duration) ([]acd.Entry, error) {
	if s.down.Load() {
		return nil, errors.New("down")
	}
	return s.Store.Read(ctx, tenant, after, limit, wait)
}

type servingNode struct {
	*Node
	address string
	stop    func()
}

func serveNode(t *testing.T, store acd.Store, id string) servingNode {
	service := acd.New(acd.Options{ID: id, Node: true, Store: store, Log: zap.NewNop(), Metrics: prometheus.NewRegistry()})
	node := &Node{Service: service, Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}, MaxCalls: 100, Log: zap.NewNop(), Metrics: service.Metrics}
	listener, err := net.Listen("tcp", testserver.FreeAddr(t))
	require.NoError(t, err)
	serving, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { _ = service.Run(t.Context()) })
	running.Go(func() { _ = node.Serve(serving, listener) })
	file, err := config.Parse("site", []byte("queues: [{name: refunds, skills: {refunds: 1}}]\nnumbers: [{number: 5000, queue: refunds}]"))
	require.NoError(t, err)
	testserver.Until(t, "the node is configured", func() error {
		tenant, err := service.Open(t.Context(), acd.DefaultTenant)
		if err != nil {
			return err
		}
		return tenant.Update(t.Context(), func(c *routing.Change) error {
			c.Configure(file.Config, false)
			return nil
		})
	})
	return servingNode{node, listener.Addr().String(), stop}
}

// swamp leaves the node as a minute of overload would.
func (n servingNode) swamp(t *testing.T) {
	fill(t, n.intakeOf(acd.DefaultTenant), time.Now().Add(-time.Minute), intakeLimit)
}

func (n servingNode) await(t *testing.T, what string, met func(*acd.Tenant) bool) {
	t.Helper()
	require.Eventually(t, func() bool { return met(n.Service.Tenant(acd.DefaultTenant)) }, time.Minute, 10*time.Millisecond, what)
}

func (n servingNode) holds(t *testing.T, callers int) {
	t.Helper()
	n.await(t, "the node holds the callers", func(tenant *acd.Tenant) bool {
		held := 0
		tenant.Peek(func(f *routing.Floor) {
			for range f.ContactsOf(n.Service.ID) {
				held++
			}
		})
		return held == callers
	})
}

func TestOnlyANewCallThatEveryNodeShedsGoesToTheFallback(t *testing.T) {
	const voicemailHz, musicHz = 2000, 494
	const voicemail = `<extension name="voicemail"><condition field="destination_number" expression="^9000$">
<action application="answer"/><action application="playback" data="tone_stream://%(1000,0,2000);loops=-1"/></condition></extension>`
	testswitch.Each(t, func(t *testing.T, site testswitch.Site) {
		disk, err := sqlite.Open(t.TempDir(), acd.DefaultBacklog)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, disk.Close()) })
		store := &failing{Store: disk}
		swamped, other := serveNode(t, store, "swamped"), serveNode(t, disk, "other")
		var plan strings.Builder
		require.NoError(t, Dialplan{Nodes: []string{swamped.address, other.address}, Numbers: "^5000$", Fallback: "9000"}.Write(&plan))
		sw := site.Start(testswitch.Options{Dialplan: plan.String() + voicemail})
		taken := func() (music bool) {
			leg, err := sw.Dial(telephony.Party{Number: "5550100"}, "5000")
			require.NoError(t, err)
			testswitch.Hears(t, leg, func(a telephony.Audio) bool {
				music = a.Tone(musicHz)
				return music || a.Tone(voicemailHz)
			})
			return music
		}

		swamped.swamp(t)
		// Half try the swamped node first. A starved machine may cost a call both its tries at the other.
		const callers = 10
		missed := 0
		for held := 0; held < callers; {
			if taken() {
				held++
			} else {
				missed++
			}
			require.LessOrEqual(t, missed, 2, "the other node takes what one sheds")
		}

		other.stop()
		swamped.holds(t, callers)
		// A busy switch can count a try twice, and a caller who is past the second lap is taken.
		for try := 1; taken(); try++ {
			require.Less(t, try, 4, "a new caller goes to the fallback")
		}

		store.down.Store(true)
		swamped.await(t, "the store is down", func(tenant *acd.Tenant) bool { return !tenant.Connected() })
		require.True(t, taken(), "nobody is shed for want of the store")
	})
}
