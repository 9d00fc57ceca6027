package api

import (
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/routing"
	"holdfast/store/sqlite"
)

// largeFloor has a queue for each 100 agents, who serve three each, and a waiting caller for each 5.
func largeFloor(t testing.TB, agents int) *acd.Tenant {
	store, err := sqlite.Open(t.TempDir(), 0)
	require.NoError(t, err)
	service := acd.New(acd.Options{ID: "test", Store: store, StoreName: "sqlite", Log: zap.NewNop(), Metrics: prometheus.NewRegistry()})
	var running sync.WaitGroup
	running.Go(func() { _ = service.Run(t.Context()) }) // Open fails if this does.
	t.Cleanup(func() { running.Wait(); require.NoError(t, store.Close()) })
	tenant, err := service.Open(t.Context(), acd.DefaultTenant)
	require.NoError(t, err)

	var config routing.Config
	team := func(i int) string { return fmt.Sprint("q", i%(agents/100)) }
	for i := range agents / 100 {
		config.Queues = append(config.Queues, routing.NewQueue(team(i)))
		config.Queues[i].Skills = routing.Skills{team(i): 1}
	}
	for i := range agents {
		config.Agents = append(config.Agents, routing.Profile{ID: fmt.Sprint("a", i), Endpoint: "user/1", Skills: routing.Skills{team(i): 1, team(i + 1): 1, team(i + 2): 1}})
	}
	require.NoError(t, tenant.Update(t.Context(), func(c *routing.Change) error {
		c.Configure(config, false)
		for i := range agents / 5 {
			c.Observe(routing.Report{Call: routing.Call{Key: fmt.Sprint("k", i), Visit: 1, Queue: team(i), JoinedAt: tenant.Now()}})
		}
		return nil
	}))
	return tenant
}

// byHand returns boards that show a picture only when told to.
func byHand(tenant *acd.Tenant) *boards {
	return &boards{groups: map[*acd.Tenant]map[string]*group{tenant: {}}, held: map[holder]int{}}
}

func (b *boards) seat(t testing.TB, tenant *acd.Tenant, from viewpoint) *viewer {
	v, _, err := b.join(tenant, fmt.Sprint(b.viewers), from)
	require.NoError(t, err)
	return v
}

func pauseSome(t testing.TB, tenant *acd.Tenant, round, count int) {
	require.NoError(t, tenant.Update(t.Context(), func(c *routing.Change) error {
		var ids []string
		for i := range count {
			ids = append(ids, fmt.Sprint("a", (round*count+i)%c.Floor().Headcount()))
		}
		return c.EditTeam(ids, routing.TeamEdit{State: routing.Paused, Reason: fmt.Sprint(round)})
	}))
}

var wallboard = viewpoint{Grant: Grant{Role: RoleReadOnly}}

func TestASlowViewerIsDroppedAndDelaysNobody(t *testing.T) {
	tenant := largeFloor(t, 100)
	b, last := byHand(tenant), &picture{}
	slow, quick := b.seat(t, tenant, wallboard), b.seat(t, tenant, wallboard)
	for round := range viewerBacklog + 5 {
		pauseSome(t, tenant, round, 1)
		last = b.show(tenant, last)
		require.Contains(t, string(<-quick.frames), fmt.Sprintf(`"reason":"%d"`, round))
	}
	frames := 0
	for range slow.frames {
		frames++
	}
	require.Equal(t, viewerBacklog, frames)
}

func TestAProcessHasOnlySoManyViewersAndAnEmptyBoardStops(t *testing.T) {
	tenant := largeFloor(t, 100)
	b := byHand(tenant)
	var leaves []func()
	for i := range maxViewers {
		if i == maxFloorViewers {
			_, _, err := b.join(tenant, "0", wallboard)
			require.ErrorIs(t, err, errTooManyViewers, "one account has had its share")
		}
		_, leave, err := b.join(tenant, fmt.Sprint(i/maxFloorViewers), wallboard)
		require.NoError(t, err)
		leaves = append(leaves, leave)
	}
	_, _, err := b.join(tenant, "another", wallboard)
	require.ErrorIs(t, err, errTooManyViewers)
	for _, leave := range leaves {
		leave()
	}
	require.Nil(t, b.show(tenant, &picture{}))
	require.Empty(t, b.groups)
	require.Empty(t, b.held)
	require.Zero(t, b.viewers)
}

// BenchmarkBoard is one of a board's four steps a second, with 5,000 agents of whom 50 have changed.
func BenchmarkBoard(b *testing.B) {
	const agents = 5000
	tenant := largeFloor(b, agents)
	b.Run("under the tenant's lock", func(b *testing.B) {
		last := nextPicture(tenant, &picture{})
		for b.Loop() {
			tenant.Peek(func(f *routing.Floor) { glanceAt(f, last) })
		}
	})
	b.Run("a snapshot", func(b *testing.B) {
		p := nextPicture(tenant, &picture{})
		var text []byte
		for b.Loop() {
			m, _ := between(&picture{}, p).message(wallboard)
			text, _ = json.Marshal(m)
		}
		b.ReportMetric(float64(len(text))/1e6, "MB")
	})
	for _, desks := range []int{0, agents} {
		b.Run(fmt.Sprint("100 wallboards and ", desks, " desks"), func(b *testing.B) {
			boards, round := byHand(tenant), 0
			var viewers []*viewer
			for range 100 {
				viewers = append(viewers, boards.seat(b, tenant, wallboard))
			}
			for i := range desks {
				id := fmt.Sprint("a", i)
				viewers = append(viewers, boards.seat(b, tenant, viewpoint{Grant{Role: RoleAgent, Agent: id}, id}))
			}
			last := boards.show(tenant, &picture{})
			for b.Loop() {
				b.StopTimer()
				for _, v := range viewers {
					for len(v.frames) > 0 {
						<-v.frames
					}
				}
				round++
				pauseSome(b, tenant, round, 50)
				b.StartTimer()
				last = boards.show(tenant, last)
			}
		})
	}
}
