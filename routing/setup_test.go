package routing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// fileWith has agent a1 at a level, or with 0 no agent.
func fileWith(level int) (config routing.Config) {
	if level > 0 {
		config.Agents = []routing.Profile{profile("a1", routing.Skills{"x": level})}
	}
	return config
}

func TestConfigureMergesTheFileWithEditsMadeThroughTheAPI(t *testing.T) {
	for name, c := range map[string]struct {
		last, live, next int
		force            bool
		action           string
		want             int
	}{
		"the file adds":                   {0, 0, 1, false, "add", 1},
		"the file changes":                {1, 1, 2, false, "change", 2},
		"the file removes":                {1, 1, 0, false, "remove", 0},
		"an addition stays":               {0, 1, 0, false, "", 1},
		"an edit stays":                   {1, 2, 1, false, "", 2},
		"a removal stays":                 {1, 0, 1, false, "", 0},
		"both agree":                      {1, 2, 2, false, "", 2},
		"both remove":                     {1, 0, 0, false, "", 0},
		"both add":                        {0, 1, 2, false, "conflict", 1},
		"both change":                     {1, 2, 3, false, "conflict", 2},
		"the file removes an edited one":  {1, 2, 0, false, "conflict", 2},
		"the file changes a removed one":  {1, 0, 2, false, "conflict", 0},
		"force settles a conflict":        {1, 2, 3, true, "change", 3},
		"force undoes an edit":            {1, 2, 1, true, "change", 1},
		"force undoes a removal":          {1, 0, 1, true, "add", 1},
		"force spares one never in files": {0, 1, 0, true, "", 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.configure(fileWith(c.last), false)
			if c.live > 0 {
				s.put(fileWith(c.live).Agents[0])
			} else if c.last > 0 {
				s.remove("a1")
			}
			var want []routing.Difference
			if c.action != "" {
				want = []routing.Difference{{Action: c.action, Kind: "agent", Name: "a1"}}
			}
			differences, applied := s.configure(fileWith(c.next), c.force)
			require.Equal(t, want, differences)
			require.Equal(t, c.action != routing.Conflict, applied)
			require.Equal(t, fileWith(c.want), s.Live())
		})
	}
}

func TestConfigureListsWhatChangesAndDoesNothingTheSecondTime(t *testing.T) {
	s := newSite(t, queue("gone", nil), queue("kept", nil), queue("edited", nil))
	next := routing.Config{
		Queues:  []routing.Queue{queue("kept", nil), queue("edited", routing.Skills{"x": 1})},
		Numbers: []routing.Number{{Number: "5000", Destination: routing.Destination{Queue: "kept"}}},
	}
	differences, _ := s.configure(next, false)
	require.Equal(t, []routing.Difference{
		{Action: "change", Kind: "queue", Name: "edited"},
		{Action: "remove", Kind: "queue", Name: "gone"},
		{Action: "add", Kind: "number", Name: "5000"},
	}, differences)
	s.wait(1)
	s.configure(next, false)
	require.Equal(t, []string{"0 config.applied", "0 config.applied"}, s.story("config"))
}

func TestConfigureLeavesLiveStateAlone(t *testing.T) {
	s := newCall(t)
	s.expectOffers("c1>a1")
	s.configure(fileWith(1), true)
	s.expectAgent("a1", "ready ringing c1")
}

func TestConfigureSeesEarlierTransitionsOfItsChange(t *testing.T) {
	c := routing.NewFloor().Begin(epoch)
	c.Configure(fileWith(1), false)
	differences, _ := c.Configure(fileWith(0), false)
	require.Equal(t, []routing.Difference{{Action: "remove", Kind: "agent", Name: "a1"}}, differences)
}

func TestAFileIsReplacedOnlyWhileALaterOneIsInForce(t *testing.T) {
	require.False(t, routing.NewFloor().Setup().Replaced(fileWith(1)))
	s := newSite(t)
	replaced := func(applied int) (got [3]bool) {
		s.configure(fileWith(applied), false)
		for i := range got {
			got[i] = s.Setup().Replaced(fileWith(i + 1))
		}
		return got
	}
	require.Equal(t, [3]bool{false, false, false}, replaced(1))
	require.Equal(t, [3]bool{true, false, false}, replaced(2))
	require.Equal(t, [3]bool{false, true, false}, replaced(1))
}
