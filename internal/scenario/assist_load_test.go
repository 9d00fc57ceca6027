//go:build real && load

package scenario

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"holdfast/internal/testmodel"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
)

// ringTimes makes calls one after another while more says so, and describes the times from dialling to the agent's phone ringing.
func (c *centre) ringTimes(a agent, more func(made int) bool) string {
	var times []time.Duration
	for more(len(times)) {
		began, from := time.Now(), c.dial("5000")
		leg := c.rings(a, from)
		times = append(times, time.Since(began))
		c.answer(leg, from)
		leg.Hangup()
		c.settles(a)
	}
	slices.Sort(times)
	at := func(share float64) float64 { return times[int(share*float64(len(times)-1))].Seconds() * 1000 }
	return fmt.Sprintf("%d calls: median %.1f ms, 95%% within %.1f ms, slowest %.1f ms", len(times), at(0.5), at(0.95), at(1))
}

// One process has every role, so routing shares all that it can with the model's jobs.
func TestRoutingSpeedWhileTheModelHangs(t *testing.T) {
	for _, store := range []string{"sqlite", "redis"} {
		t.Run(store, func(t *testing.T) {
			c, model := newCentre(t, testswitch.Simulated(t)), testmodel.Start(t)
			model.Script(hang)
			if store == "redis" {
				c.hub.With("--redis", testserver.StartRedis(t).URL)
			}
			c.startSwitch(testswitch.Options{}, c.hub.ESL)
			c.hub.With(modelFlags(model.URL, 32)...).With("--model-timeout", "1h").Start()
			a, upTo := c.staff("agent-1001"), func(n int) func(int) bool { return func(made int) bool { return made < n } }
			c.ringTimes(a, upTo(20))
			t.Log("idle:", c.ringTimes(a, upTo(200)))

			flooded := make(chan time.Duration, 1)
			go func() {
				began := time.Now()
				floodWithJobs(t, 1000, c.hub)
				flooded <- time.Since(began)
			}()
			t.Log("while 1,000 jobs arrive:", c.ringTimes(a, func(made int) bool { return made == 0 || len(flooded) == 0 }))
			t.Log("they were all taken within", <-flooded)
			awaitCalls(t, model, 32)
			t.Log("with 32 calls hung, and 968 jobs waiting:", c.ringTimes(a, upTo(200)))
		})
	}
}
