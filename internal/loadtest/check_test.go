package loadtest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Callers 1 and 2 wait, and 2's first ring is missed. Caller 3 gives up.
const (
	goodCalls = `
10.0 c1 start 1 5000
10.1 c1 answer
10.2 c2 start 2 5001
10.3 c2 answer
10.4 c3 start 3 5000
10.5 c3 answer
11.0 c3 hang-up
13.3 c1 released r1
16.6 c2 released r3`
	goodRings = `
10.1 r1 start 1 ann
10.2 r1 answer
10.3 r2 start 2 bob
12.3 r2 released
13.2 r1 hang-up
13.4 r3 start 2 ann
13.5 r3 answer
16.5 r3 hang-up`
)

// logged returns the good run, after replacements in its logs.
func logged(t *testing.T, replacements ...string) Run {
	parse := func(log string) []Leg {
		var text strings.Builder
		for line := range strings.Lines(strings.NewReplacer(replacements...).Replace(log)) {
			if line != "\n" {
				fmt.Fprint(&text, "1970-01-01\t00:00:00.000000\t", line)
			}
		}
		legs, err := ParseLog(text.String())
		require.NoError(t, err)
		return legs
	}
	return Run{
		Callers: []Caller{{Number: "1", Waits: true}, {Number: "2", Waits: true}, {Number: "3", Patience: time.Second}},
		Serves:  map[string][]string{"ann": {"5000", "5001"}, "bob": {"5001"}},
		Calls:   parse(goodCalls), Rings: parse(goodRings),
	}
}

func verdicts(found []Finding) (all []string) {
	for _, f := range found {
		all = append(all, fmt.Sprint(f.Caller, " ", f.Failure))
	}
	return all
}

func TestTheCheckerFindsEachFailureOnThePhones(t *testing.T) {
	for name, c := range map[string]struct{ edits, want []string }{
		"nothing wrong":             {},
		"hang-ups that cross":       {[]string{"13.2 r1 hang-up", "13.2 r1 hang-up\n13.2 r1 released"}, nil},
		"swapped partners":          {[]string{"released r1", "released r3", "released r3", "released r1"}, []string{"1 crossed", "2 crossed"}},
		"the wrong skill":           {[]string{"c2 start 2 5001", "c2 start 2 5000"}, []string{"2 crossed"}},
		"a ring from nobody":        {[]string{"start 2 bob", "start 9 bob"}, []string{"9 crossed"}},
		"an agent with two legs":    {[]string{"13.4 r3 start", "13.1 r3 start"}, []string{"2 doubled"}},
		"a caller with two agents":  {[]string{"12.3 r2 released", "10.4 r2 answer\n12.3 r2 hang-up"}, []string{"2 doubled"}},
		"a call never made":         {[]string{"c3 start 3", "c3 start 4"}, []string{"3 dropped"}},
		"a refusal":                 {[]string{"10.5 c3 answer\n11.0 c3 hang-up", ""}, []string{"3 dropped"}},
		"a cut while holding":       {[]string{"c3 hang-up", "c3 released"}, []string{"3 dropped"}},
		"a cut while talking":       {[]string{"13.3 c1 released r1", "12.0 c1 released"}, []string{"1 dropped"}},
		"both parties cut":          {[]string{"r1 hang-up", "r1 released", "c1 released r1", "c1 released"}, []string{"1 dropped"}},
		"an answer with no bridge":  {[]string{"c1 released r1", "c1 released"}, []string{"1 dropped"}},
		"a wait in vain":            {[]string{"13.5 r3 answer\n16.5 r3 hang-up", "15.4 r3 released", "c2 released r3", "c2 hang-up"}, []string{"2 dropped"}},
		"a phone that rings on":     {[]string{"12.3 r2 released", ""}, []string{"2 stuck"}},
		"a caller left on the line": {[]string{"16.6 c2", "26.6 c2"}, []string{"2 stuck"}},
	} {
		t.Run(name, func(t *testing.T) {
			require.ElementsMatch(t, c.want, verdicts(logged(t, c.edits...).Check()))
		})
	}
}

func TestTheCheckerHoldsEndingsToThePhones(t *testing.T) {
	one, two, three := Ending{"1", "completed", "ann"}, Ending{"2", "completed", "ann"}, Ending{"3", "abandoned", ""}
	run := logged(t)
	require.Empty(t, run.CheckEndings([]Ending{one, two, three}))
	for name, endings := range map[string][]Ending{
		"missing":            {one, two},
		"twice":              {one, two, three, three},
		"of a stranger":      {one, two, three, {"9", "abandoned", ""}},
		"with another agent": {one, {"2", "completed", "bob"}, three},
		"a talk denied":      {one, {"2", "abandoned", ""}, three},
		"a talk invented":    {one, two, {"3", "completed", "ann"}},
		"lost":               {one, two, {"3", "lost", ""}},
	} {
		require.Len(t, run.CheckEndings(endings), 1, name)
	}
}

func TestALogThatCannotBeReadIsAnError(t *testing.T) {
	for _, log := range []string{"d t 1.0 c1", "d t soon c1 start 1 2", "d t 1.0 c1 answer", "d t 1.0 c1 start 1 2\nd t 2.0 c1 dance"} {
		_, err := ParseLog(log)
		require.Error(t, err, log)
	}
}
