package routing_test

import (
	"flag"
	"os"
	"testing"
)

// TestMain makes the property tests repeatable. To search further:
//
//	go test ./routing -rapid.seed=0 -rapid.checks=20000
//
// Seed 0 is a random one. RAPID_SEED and the like work too.
func TestMain(m *testing.M) {
	for _, d := range []struct{ flag, env, value string }{
		{"rapid.seed", "RAPID_SEED", "1"},
		{"rapid.checks", "RAPID_CHECKS", "150"},
		{"rapid.steps", "RAPID_STEPS", "60"},
		{"rapid.nofailfile", "RAPID_NOFAILFILE", "true"},
	} {
		if os.Getenv(d.env) != "" {
			continue
		}
		if err := flag.Set(d.flag, d.value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
