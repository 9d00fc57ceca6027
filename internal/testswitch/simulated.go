package testswitch

import "testing"

// Simulated is not built yet.
func Simulated(t testing.TB) Site {
	t.Skip("the simulated switch is not built yet")
	return nil
}
