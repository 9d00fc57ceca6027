package esl

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/internal/simswitch"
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
