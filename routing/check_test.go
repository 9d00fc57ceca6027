package routing_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

// expectVerdicts takes texts grouped by a part of their error, or by "" if they are valid.
func expectVerdicts(t *testing.T, check func(string) error, verdicts map[string][]string) {
	t.Helper()
	for want, texts := range verdicts {
		for _, text := range texts {
			if want == "" {
				require.NoError(t, check(text), "%q", text)
			} else {
				require.ErrorContains(t, check(text), want, "%q", text)
			}
		}
	}
}

func TestTenantNamesAreSafeInKeys(t *testing.T) {
	expectVerdicts(t, routing.CheckTenant, map[string][]string{
		"":                {"default", "7", "eu-west_2", strings.Repeat("a", 63)},
		"must be 1 to 63": {"", "Sales", "-a", "a b", "{a}", "a:b", "a\n", strings.Repeat("a", 64)},
	})
}

func TestNamesAreShortPrintableText(t *testing.T) {
	expectVerdicts(t, routing.CheckName, map[string][]string{
		"":                  {"support@default", "second line", strings.Repeat("é", 128)},
		"empty":             {""},
		"longer than 128":   {strings.Repeat("a", 129)},
		"control character": {"a\nb", "a\x00", "\xff"},
		"space":             {" a", "a ", "a\u00a0"},
	})
}

func TestAnEndpointIsOneLegThatRunsNothing(t *testing.T) {
	expectVerdicts(t, routing.CheckEndpoint, map[string][]string{
		"": {
			"user/1001", "sofia/gateway/trunk/+15550100", "sofia/internal/1001@[2001:db8::1]:5060;transport=tcp",
			"[leg_timeout=10,sip_h_X-Team=blue]user/1001@example.com", "user/" + strings.Repeat("1", 507),
		},
		"longer than 512": {"user/" + strings.Repeat("1", 508)},
		"one dial string": {
			"", "1001", "user/", "user/1,user/2", "user/1|user/2", "user/1:_:user/2", "user/1 &park",
			"user/1\n", "user/${x}", "{a=b}user/1", "user/'1'", "[a=b][c=d]user/1",
		},
		"sets a variable": {
			"[execute_on_answer=hangup]user/1", "[a=b,API_on_answer=status]user/1",
			"[origination_uuid=1]user/1", "[holdfast_queue=q]user/1",
			"[leg_timeout=1,bridge_pre_execute_app=log]user/1", "[transfer_after_bridge=log:x:inline]user/1",
		},
		"runs an application": {"loopback/app=log:x", "loopback/log:x/default/inline"},
	})
}

func TestAProfilesErrorNamesTheFieldAtFault(t *testing.T) {
	many := routing.Skills{}
	for i := range routing.MaxSkills {
		many[fmt.Sprint("s", i)] = i + 1
	}
	require.NoError(t, profile("a1", many).Check())
	many["extra"] = 1
	for want, p := range map[string]routing.Profile{
		"id: it is empty":                             profile("", nil),
		"endpoint: it must be one dial string":        {ID: "a1"},
		`skill "": it is empty`:                       profile("a1", routing.Skills{"": 1}),
		`skill "x": the level must be from 1 to 1000`: profile("a1", routing.Skills{"x": 0}),
		`skill "y": the level must be from 1 to 1000`: profile("a1", routing.Skills{"y": 1001}),
		"more than 1000 skills":                       profile("a1", many),
	} {
		require.ErrorContains(t, p.Check(), want)
	}
}

func TestAProfilesTermsAndShiftsAreBounded(t *testing.T) {
	hours := func(from, to time.Duration) *routing.Schedule { return new(daily("UTC", from, to)) }
	for want, profiles := range map[string][]routing.Profile{
		"tiers":            {{Tiers: map[string]routing.Tier{"q": {Position: 1}}}, {Tiers: map[string]routing.Tier{"q": {Level: 101, Position: 1}}}},
		"retry_delays":     {{RetryDelays: map[routing.Ring]time.Duration{routing.Fault: time.Second}}, {RetryDelays: map[routing.Ring]time.Duration{routing.Busy: 0}}},
		"wrap_up":          {{WrapUp: new(2 * time.Hour)}},
		"max_misses":       {{MaxMisses: new(-1)}},
		"not a time zone":  {{Shifts: &routing.Schedule{}}, {Shifts: &routing.Schedule{Zone: "Local"}}, {Shifts: &routing.Schedule{Zone: "Europe/Nowhere"}}},
		"a span needs its": {{Shifts: hours(24*time.Hour, 0)}, {Shifts: hours(time.Second/2, time.Second/2)}},
		"not a date":       {{Shifts: &routing.Schedule{Zone: "UTC", Holidays: []string{"02-30"}}}},
	} {
		for _, p := range profiles {
			p.ID, p.Endpoint = "a1", "user/1"
			require.ErrorContains(t, p.Check(), want)
		}
	}
}
