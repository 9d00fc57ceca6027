package bench

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func TestTheAnalyticsBenchmarkRunsEveryStepOrSaysWhyNot(t *testing.T) {
	a := Analysis{Messages: []string{"my parcel is lost", "sure"}, For: time.Millisecond, Settings: routing.Analytics{
		Topics: map[string][]string{"delivery": {"parcel"}}, Rules: []routing.Rule{{Name: "any", On: "message"}},
	}}
	var out strings.Builder
	require.NoError(t, Analytics(t.Context(), &out, a))
	require.Regexp(t, `^2 messages of 10.5 characters on average: 50% have a topic, and 100% meet a rule\n\d+ messages a second`, out.String())

	a.Settings.TopicModel, a.Models = "absent.model", t.TempDir()
	require.ErrorContains(t, Analytics(t.Context(), &out, a), "absent.model does not exist")
}
