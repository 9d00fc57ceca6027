package config

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"holdfast/routing"
)

var (
	awkward = rapid.OneOf(
		rapid.String(),
		rapid.StringMatching(`[-a0 :#,{}\[\]&*!|>'"%@?\\/.<~=“\x{a0}\x{feff}\x{2028}]{1,6}`),
		rapid.SampledFrom([]string{"null", "Null", "~", "no", "<<", "---", "...", "007", "1e3", "+44", "options", "a.", "/"}),
	)
	names  = awkward.Filter(func(s string) bool { return routing.CheckName(s) == nil })
	sounds = awkward.Filter(func(s string) bool { return checkSound(s) == "" })
)

func drawSkills(t *rapid.T) routing.Skills {
	if skills := rapid.MapOfN(names, rapid.IntRange(1, routing.MaxLevel), 0, 3).Draw(t, "skills"); len(skills) > 0 {
		return skills
	}
	return nil
}

func drawDuration(t *rapid.T, least, most time.Duration) time.Duration {
	unit := rapid.SampledFrom([]time.Duration{1, time.Millisecond, time.Second, time.Minute, time.Hour}).Draw(t, "unit")
	return max(least, time.Duration(rapid.Int64Range(int64(least), int64(most)).Draw(t, "duration")).Truncate(unit))
}

func drawFile(t *rapid.T) File {
	file := File{Tenant: rapid.StringMatching(`([a-z0-9][a-z0-9_-]{0,5})?`).Draw(t, "tenant")}
	queues := rapid.SliceOfNDistinct(names, 1, 3, rapid.ID).Draw(t, "queues")
	for _, name := range queues {
		q := routing.Queue{
			Name: name, Skills: drawSkills(t), Music: sounds.Draw(t, "music"), MaxWaitSound: sounds.Draw(t, "sound"),
			RingTimeout: drawDuration(t, time.Second, 10*time.Minute), RetryDelay: drawDuration(t, 100*time.Millisecond, time.Hour),
			WrapUp: drawDuration(t, 0, time.Hour), MaxWait: drawDuration(t, time.Second, 24*time.Hour),
		}
		if q.MaxWaitSound == "" {
			q.MaxWaitTransfer = rapid.SampledFrom([]string{"", "*99", "+44 XML", "0 XML default"}).Draw(t, "transfer")
		}
		file.Queues = append(file.Queues, q)
	}
	queue := rapid.SampledFrom(queues)
	for _, dialled := range rapid.SliceOfNDistinct(rapid.StringMatching(`[!-~]{1,8}`), 0, 3, rapid.ID).Draw(t, "numbers") {
		n := routing.Number{Number: dialled, Queue: queue.Draw(t, "queue")}
		if rapid.Bool().Draw(t, "menu") {
			n.Queue, n.Menu = "", &routing.Menu{
				Prompt: names.Filter(func(s string) bool { return checkPrompt(s) == "" }).Draw(t, "prompt"), Default: n.Queue,
				Options: rapid.MapOfN(rapid.StringMatching(`[0-9*#]`), queue, 1, 4).Draw(t, "options"),
				Timeout: drawDuration(t, time.Second, time.Minute), Retries: rapid.IntRange(0, maxMenuRetries).Draw(t, "retries"),
			}
		}
		file.Numbers = append(file.Numbers, n)
	}
	endpoints := rapid.SampledFrom([]string{"user/1001", "[leg_timeout=10,sip_h_X-A=b]sofia/gateway/trunk/+5550100", "sofia/internal/1@[::1]:5060;transport=tcp"})
	for _, id := range rapid.SliceOfNDistinct(names, 0, 3, rapid.ID).Draw(t, "agents") {
		file.Agents = append(file.Agents, routing.Profile{ID: id, Endpoint: endpoints.Draw(t, "endpoint"), Skills: drawSkills(t)})
	}
	return file
}

func TestAnExportParsesBackEqual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := drawFile(t)
		text := Marshal(file)
		again, err := Parse("export", text)
		require.NoError(t, err, "%s", text)
		require.Equal(t, file, again, "%s", text)
	})
}
