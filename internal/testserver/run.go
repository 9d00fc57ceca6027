package testserver

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Run runs a long-lived part until stop is called or the test ends, and fails the test if it returns an error.
func Run(t testing.TB, part func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- part(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(t, <-done)
	})
	t.Cleanup(stop)
	return stop
}
