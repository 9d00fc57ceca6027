package routing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestFaultsNamesWhatDanglesAndWhatLoops(t *testing.T) {
	type to = routing.Destination
	const loop = `queue "a": its callers could go round for ever: `
	for name, c := range map[string]struct {
		a    routing.Queue
		dial to
		want string
	}{
		"two ways to one queue": {a: routing.Queue{Closed: to{Queue: "c"}, Overflow: []routing.Overflow{{To: to{Queue: "c"}}}}},
		"a key back":            {a: routing.Queue{Keys: map[string]to{"1": {Queue: "b"}}}},
		"a class that stays":    {a: routing.Queue{Classes: map[string]to{"vip": {Queue: "a"}}}},
		"the site's own 5000":   {dial: to{Transfer: "5000 XML default"}},
		"no hours":              {a: routing.Queue{Hours: "x"}, want: `queue "a": there are no hours "x"`},
		"a key to nowhere":      {a: routing.Queue{Keys: map[string]to{"1": {Queue: "x"}}}, want: `queue "a": there is no queue "x"`},
		"no callback settings": {
			a: routing.Queue{Keys: map[string]to{"1": {Callback: true}}}, want: `queue "a": it offers a callback, but the site has no callback settings`,
		},
		"a nested option": {
			dial: to{Menu: &routing.Menu{Options: map[string]to{"1": {Menu: &routing.Menu{Default: to{Queue: "x"}}}}}},
			want: `number "5000": there is no queue "x"`,
		},
		"closed to itself": {a: routing.Queue{Closed: to{Queue: "a"}}, want: loop + "a → a"},
		"by overflow":      {a: routing.Queue{Overflow: []routing.Overflow{{To: to{Queue: "b"}}}}, want: loop + "a → b → a"},
		"by class":         {a: routing.Queue{Classes: map[string]to{"vip": {Queue: "b"}}}, want: loop + "a → b → a"},
		"by a menu's default": {
			a: routing.Queue{MaxWaitTransfer: "5000 XML public"}, dial: to{Menu: &routing.Menu{Default: to{Queue: "a"}}}, want: loop + "a → a",
		},
		"a number to itself": {
			dial: to{Menu: &routing.Menu{Default: to{Transfer: "5000"}}},
			want: `number "5000": its callers could go round for ever: its transfers lead back to it`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.a.Name = "a"
			config := routing.Config{
				Queues:  []routing.Queue{c.a, {Name: "b", Closed: to{Queue: "a"}}, {Name: "c"}},
				Numbers: []routing.Number{{Number: "5000", Destination: c.dial}},
			}
			err := routing.NewFloor().Begin(epoch).Edit(config)
			if c.want == "" {
				require.NoError(t, err)
				return
			}
			require.EqualError(t, err, c.want)
			require.Len(t, config.Faults(), 1)
		})
	}
}

func TestAFileAndAnEditThatTogetherLeaveANameDanglingConflict(t *testing.T) {
	s := newSite(t)
	edited := s.Live()
	edited.Numbers = []routing.Number{{Number: "5000", Destination: routing.Destination{Queue: "q"}}}
	s.do(func(c *routing.Change) error { return c.Edit(edited) })
	differences, applied := s.configure(routing.Config{}, true)
	require.False(t, applied)
	require.Contains(t, differences, routing.Difference{Action: routing.Conflict, Kind: "number", Name: "5000"})
	require.Equal(t, edited, s.Live())
}
