//go:build real && load

package journey

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"holdfast/internal/testbrowser"
)

// watchFrames scrolls the list of agents in every frame, and notes each frame's length.
const watchFrames = `(table) => {
	window.frameTimes = [];
	let last;
	const frame = (at) => {
		if (last) frameTimes.push(at - last);
		last = at;
		table.parentElement.scrollTop += 12;
		window.nextFrame = requestAnimationFrame(frame);
	};
	requestAnimationFrame(frame);
}`

// awaitText gives the time at which the element first shows a text, in milliseconds since 1970.
const awaitText = `(e, text) => new Promise((done) => {
	const frame = () => e.innerText.includes(text) ? done(Date.now()) : requestAnimationFrame(frame);
	frame();
})`

// TestLoadWallboard reports figures, and judges none.
func TestLoadWallboard(t *testing.T) {
	const agents, perBatch, batches, pace = 5000, 25, 300, 100 * time.Millisecond
	c := newCentre(t, crowd(floorSite, agents))
	b := c.as("supervisor")
	list := b.Role("table", "Agents")
	list.Shows("agent-10001")
	change := func(from, count int, state, reason string) {
		var ids []string
		for n := range count {
			ids = append(ids, fmt.Sprint("agent-", 10001+(from+n)%agents))
		}
		c.request("PATCH", "/v1/agents", map[string]any{"ids": ids, "state": state, "reason": reason}, nil)
	}
	report := func(what string, ms []float64) {
		slices.Sort(ms)
		t.Logf("%s: %d, median %.1f ms, 99th percentile %.1f ms, longest %.1f ms", what, len(ms), ms[len(ms)/2], ms[len(ms)*99/100], ms[len(ms)-1])
	}
	for from := 0; from < agents; from += 1000 {
		change(from, 1000, "ready", "")
	}
	b.Button("5,000 Free").Await()

	var delays []float64
	for n := range 40 {
		time.Sleep(time.Duration(n) * 7 * time.Millisecond) // Each lands elsewhere in the stream's beat.
		began, reason := time.Now(), fmt.Sprint("r", 100+n)
		change(0, 1, "paused", reason)
		delays = append(delays, float64(testbrowser.Eval[int64](list, awaitText, reason)-began.UnixMilli()))
	}
	report("changes, from the request to the screen", delays)

	testbrowser.Eval[any](list, watchFrames)
	ticks := time.NewTicker(pace)
	defer ticks.Stop()
	for n := range batches {
		<-ticks.C
		change(n*perBatch, perBatch, []string{"paused", "ready"}[n*perBatch/agents%2], "")
	}
	report("frames", testbrowser.Eval[[]float64](b.Element, "() => (cancelAnimationFrame(nextFrame), frameTimes)"))
}
