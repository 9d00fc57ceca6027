package config

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

func everything(t testing.TB) File {
	file, _, err := Read("testdata/everything.yaml")
	require.NoError(t, err)
	return file
}

func TestEverySettingIsRead(t *testing.T) {
	type to = routing.Destination
	other, toSupport, spanish := to{Queue: "other"}, to{Queue: "support"}, routing.Skills{"spanish": 1}
	menu := func(prompt string, options map[string]to) *routing.Menu {
		return &routing.Menu{Prompt: prompt, Options: options, Timeout: 5 * time.Second, Retries: 2, Default: toSupport}
	}
	require.Equal(t, routing.Config{
		Site: routing.Site{
			Remember: 7 * day,
			Lookup:   &routing.Lookup{URL: "https://crm.example/x?n={number}", Timeout: 500 * time.Millisecond, Concurrency: 32},
			Callback: &routing.CallbackRules{Allow: `\+44\d+`, Dial: "sofia/gateway/trunk/{number}", CallerID: "5000", Attempts: 3, RetryDelay: 5 * time.Minute, Expire: 4 * time.Hour},

			Chat:     &routing.ChatRules{Capacity: 4, Idle: 5 * time.Minute, Away: time.Minute},
			TimeZone: "Europe/London", PauseReasons: []string{"lunch", "Team meeting"}, Retention: 90 * day,
			ServiceLevel: &routing.ServiceLevel{Definition: routing.OfQueued, Target: 30 * time.Second, ShortAbandon: 5 * time.Second},
			Alerts:       routing.Thresholds{Waiting: 10, LongestWait: 2 * time.Minute, ServiceLevel: 80, Abandonment: 5},
		},
		Hours: []routing.Hours{{Name: "office", Schedule: routing.Schedule{Zone: "UTC", Holidays: []string{"2026-12-25", "01-01"}, Spans: []routing.Span{
			{Days: week[:5], From: 9 * time.Hour, To: 17*time.Hour + 30*time.Minute}, {Days: week[5:], From: 22 * time.Hour, To: 2 * time.Hour},
		}}}},
		Classes: []routing.Class{{Name: "vip", Numbers: []string{"+15550100"}}},
		Queues: []routing.Queue{{
			Name: "support", Strategy: routing.FewestCalls, RingStep: 5 * time.Second, RingTimeout: 20 * time.Second, RetryDelay: 2 * time.Second,
			MaxWait: 10 * time.Minute, Priority: -30 * time.Second, CountMenuTime: true, LastAgent: 15 * time.Second, Resume: time.Minute,
			ServiceTarget: 10 * time.Second, Alerts: routing.Thresholds{Waiting: 3},
			Tiers:   routing.TierRules{Wait: 30 * time.Second, Multiply: true, WaitWhenEmpty: true},
			Widen:   []routing.Widening{{After: 30 * time.Second, Skills: routing.Skills{"spanish": 0, "refunds": 1}}},
			Classes: map[string]to{"vip": {Priority: time.Minute}, "new": other}, Hours: "office", Closed: to{Sound: "closed.wav"},
			Overflow: []routing.Overflow{
				{On: routing.OnWait, After: 2 * time.Minute, To: other}, {On: routing.OnLength, Length: 20, To: to{Transfer: "9000 XML default"}},
				{On: routing.OnEstimatedWait, After: 10 * time.Minute, To: other}, {On: routing.OnNoAgents},
			},
			Keys:     map[string]to{"1": {Callback: true, Sound: "thanks.wav"}, "2": {Transfer: "9000"}, "3": other},
			Announce: routing.Announcement{Every: 30 * time.Second, Sounds: []string{"you-are.wav", "digits/{position}.wav", "digits/{minutes}.wav"}},
			Record:   "/recordings/{date}/{uuid}.wav", WrapUpCodes: []string{"sale", "complaint"},
		}, routing.NewQueue("other")},
		Numbers: []routing.Number{
			{Number: "5000", Destination: to{Queue: "support", Priority: 10 * time.Second, Skills: spanish, Sound: "welcome.wav"}},
			{Number: "*45", Action: routing.LogIn},
			{Number: "5001", Destination: to{Menu: menu("a.wav", map[string]to{"1": toSupport, "2": {Skills: spanish, Menu: menu("b.wav", map[string]to{"1": {Back: true}, "*": toSupport})}})}},
		},
		Agents: []routing.Profile{{
			ID: "a", Endpoint: "user/1", Tiers: map[string]routing.Tier{"support": {Level: 2, Position: 1}}, WrapUp: new(time.Duration(0)),
			RetryDelays: map[routing.Ring]time.Duration{routing.Busy: 10 * time.Second}, MaxMisses: new(0), OnDemand: true, Capacity: routing.Capacity{Call: new(1), Chat: new(0)},
			Shifts: &routing.Schedule{Zone: "Europe/London", Spans: []routing.Span{{Days: week, To: day}}},
		}},
	}, everything(t).Config)
}

func TestAColonInAListWithinBracesIsText(t *testing.T) {
	file, err := Parse("f", []byte(`{time_zone: UTC,
  queues: [{name: q, announce: {every: 1s, sounds: [say:en:hello, a.wav, phrase:x]}, widen: [{after: 1s, skills: {a: 1}}]}],
  agents: [{id: a, endpoint: user/1, shifts: [mon 09:00-17:00, tue 10:30-11:00]}]}`))
	require.NoError(t, err)
	require.Equal(t, []string{"say:en:hello", "a.wav", "phrase:x"}, file.Queues[0].Announce.Sounds)
	require.Equal(t, []string{"mon 09:00-17:00", "tue 10:30-11:00"}, FormatSpans(file.Agents[0].Shifts.Spans))

	file, err = Parse("f", []byte(`{queues: [name: q]}`))
	require.NoError(t, err)
	require.Equal(t, "q", file.Queues[0].Name)
}

func nestedMenus(depth int, innermost string) string {
	return oneQueue + "numbers: [{number: 1, " + strings.Repeat("menu: {prompt: p.wav, options: {1: {", depth) + innermost + strings.Repeat("}}}", depth) + "}]"
}

// Each text has a ^ where its fault must be reported.
func TestAWrongSettingIsNamedWhereItStands(t *testing.T) {
	queue := func(settings string) string { return "queues: [{name: sales, " + settings + "}]" }
	in := func(section, item string) string { return oneQueue + section + ": [" + item + "]" }
	site := func(settings string) string { return oneQueue + "site: {" + settings + "}" }
	for text, want := range map[string]string{
		queue("service_target: ^1500ms"):                        "whole seconds",
		site("retention: ^6m"):                                  "must be in days",
		site("retention: ^90"):                                  "must be in days",
		site("alerts: {service_level: ^0.8}"):                   "must be a whole percentage",
		queue("strategy: ^fastest"):                             "must be one of longest-idle,",
		queue("priority: ^-25h"):                                "must be from -24h to 24h",
		queue("count_menu_time: ^1"):                            "must be true or false",
		queue("widen: [^{after: 1s}]"):                          `needs "skills"`,
		queue("overflow: [^{to: {}}]"):                          "exactly one of wait",
		queue("overflow: [^{wait: 1s, length: 1, to: {}}]"):     "exactly one of wait",
		queue("overflow: [{^lenght: 1, to: {}}]"):               `did you mean "length"`,
		queue("closed: ^[sales]"):                               "must be a queue's name, or a mapping",
		queue("closed: {callback: ^true}"):                      "only for a queue's keys",
		queue("keys: {1: {menu: ^{}}}"):                         "only for a number",
		queue("keys: {1: ^{queue: sales, transfer: 1}}"):        `has both "queue" and "transfer"`,
		queue("keys: {1: {transfer: ^1 inline}}"):               "write EXTENSION",
		queue("keys: {1: ^sails}"):                              `there is no queue "sails"; did you mean "sales"?`,
		queue("announce: {every: 1s, sounds: ^[]}"):             "must not be empty",
		queue(`announce: {every: 1s, sounds: [^"{place}"]}`):    "no placeholder but",
		queue("record: ^/r/call.wav"):                           "must hold {uuid} or {leg}",
		queue(`record: ^"../{uuid}.wav"`):                       "must be a file's path",
		queue(`record: ^"shout://h/{uuid}.mp3"`):                "must be a file's path",
		queue(`record: ^"/r/{uuid}.xml"`):                       "must end in .wav",
		queue(`record: ^"/r/{year}/{uuid}.wav"`):                "no placeholder but",
		"queues: [^{name: a, keys: {1: {callback: true}}}]":     "no callback settings",
		"queues: [^{name: a, closed: b}, {name: b, closed: a}]": "round for ever: a → b → a",

		queue("hours: ^ofice") + "\nhours: [{name: office, time_zone: UTC, open: []}]": `did you mean "office"?`,

		in("hours", "^{name: h, open: []}"):                                    `needs "time_zone"`,
		in("hours", "{name: h, time_zone: ^Mars/Olympus, open: []}"):           "not a time zone",
		in("hours", "{name: h, time_zone: UTC, open: [^mon]}"):                 "write days and then times",
		in("hours", "{name: h, time_zone: UTC, open: [], holidays: [^25-12]}"): "not a date",
		in("classes", "{name: ^new, numbers: []}"):                             "on no list",
		in("numbers", "^{number: 1, action: login, queue: sales}"):             "takes no queue",
		in("numbers", "{number: 1, action: ^logon}"):                           "must be one of login",
		in("agents", "^{id: a, endpoint: user/1, shifts: [mon 9-17]}"):         `needs "time_zone"`,
		in("agents", "{id: a, endpoint: user/1, retry_delays: {^fault: 1s}}"):  "must be one of no_answer",
		in("agents", "{id: a, endpoint: user/1, tiers: {q: {level: ^101}}}"):   "from 1 to 100",

		site(`lookup: {url: ^"ftp://h/{number}"}`):                  "http or https",
		site(`lookup: {url: ^"https://{number}.example/"}`):         "http or https",
		site(`lookup: {url: ^"https://u:secret@h/{number}"}`):       "must not hold a user name",
		site(`lookup: {url: ^"https://h/?key=secret"}`):             "must hold {number}",
		site(`callback: {allow: ^"1)|(.*", dial: "user/{number}"}`): "must be a regular expression",
		site(`callback: {allow: "1", dial: ^"user/1"}`):             "must hold {number}",
		site(`callback: {allow: "1", dial: ^"{a=b}user/{number}"}`): "must be one dial string",

		nestedMenus(1, "back: ^true"):                                                    "a menu within a menu",
		nestedMenus(1, "menu: ^{prompt: p, options: {1: {back: true}}}"):                 `needs "default"`,
		nestedMenus(1, "menu: {prompt: p, options: {1: sales}, default: {back: ^true}}"): "an option of a menu",
		nestedMenus(maxMenuDepth, "menu: ^{prompt: p, options: {1: sales}}"):             "nest at most 8 deep",
	} {
		t.Run(want, func(t *testing.T) {
			before, after, _ := strings.Cut(text, "^")
			_, err := Parse("f", []byte(before+after))
			var wrong *Error
			require.ErrorAs(t, err, &wrong)
			require.Len(t, wrong.Faults, 1, "one mistake is one fault")
			require.Contains(t, wrong.Faults[0].Cause, want)
			require.Equal(t, Position{1 + strings.Count(before, "\n"), len(before) - strings.LastIndex(before, "\n")}, wrong.Faults[0].Position)
			require.NotContains(t, err.Error(), "secret", "faults are logged")
		})
	}
}

func TestTheDeepestMenuSurvivesExport(t *testing.T) {
	file := mustParse(t, nestedMenus(maxMenuDepth, "queue: sales, skills: {a: 1}"))
	require.Equal(t, file, mustParse(t, string(Marshal(file))))
}

func TestNestedDefaultsCannotOutgrowAFile(t *testing.T) {
	text := nestedMenus(maxMenuDepth, "skills: {"+repeat(1000, strings.Repeat("s", 120)+"%d: 1, ")+"}")
	text = strings.Replace(text, "[{number: 1", "[&n {number: 1", 1)
	_, err := Parse("f", []byte(strings.TrimSuffix(text, "]")+", {<<: *n, number: 2}, {<<: *n, number: 3}]"))
	require.ErrorContains(t, err, "give this one a default")
}

func TestATierOutsideTheFileIsNamed(t *testing.T) {
	require.Equal(t, []string{"sails"}, mustParse(t, oneQueue+"agents: [{id: a, endpoint: user/1, tiers: {sales: {}, sails: {}}}]").StrayTiers())
}
