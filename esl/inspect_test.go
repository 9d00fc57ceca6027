package esl

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/internal/simswitch"
	"holdfast/internal/testserver"
	"holdfast/routing"
)

func TestASwitchThatHasNotBeenTriedIsNotTakenForUnreachable(t *testing.T) {
	sw, err := simswitch.New(simswitch.Options{})
	require.NoError(t, err)
	defer sw.Kill()
	hostPort, password := sw.ESL()
	switches := NewSwitches([]Address{{hostPort, []string{password}}}, zap.NewNop(), prometheus.NewRegistry())
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() {
		time.Sleep(50 * time.Millisecond) // The question comes first.
		_ = switches.Run(ctx)
	})

	_, err = switches.Inspect(ctx, &routing.Contact{Call: routing.Call{Switch: "another", Channel: "u"}}, time.Now())
	require.ErrorIs(t, err, acd.ErrSwitchUnknown)
}

func TestQuestionsAskedTogetherShareRoundTripsAndKeepTheirOwnAnswers(t *testing.T) {
	const lag, questions = 50 * time.Millisecond, 200
	sw, err := simswitch.New(simswitch.Options{})
	require.NoError(t, err)
	defer sw.Kill()
	hostPort, password := sw.ESL()
	way := testserver.StartProxy(t, hostPort)
	l := &link{address: Address{way.Addr, []string{password}}, err: errNotYetReached}
	require.NoError(t, l.check(t.Context()))
	defer l.drop(context.Canceled)

	way.Slow(lag)
	began := time.Now()
	var askers sync.WaitGroup
	for i := range questions {
		askers.Go(func() {
			results, err := l.eval("", strconv.Itoa(i), "echoed")
			assert.NoError(t, err)
			assert.Equal(t, []string{strconv.Itoa(i), "echoed"}, results)
		})
	}
	askers.Wait()
	require.Less(t, time.Since(began), questions*lag, "one at a time would take twice that")
}
