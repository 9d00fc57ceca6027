package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/config"
	"holdfast/routing"
)

var site = []string{"testdata/conf/autoload_configs/callcenter.conf.xml", "testdata/lists.txt", "testdata/conf/vars.xml"}

// save writes files, given as name, text, name, text, into a new working directory.
func save(t *testing.T, files ...string) (names []string) {
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		require.NoError(t, os.MkdirAll(filepath.Dir(file[0]), 0o700))
		require.NoError(t, os.WriteFile(file[0], []byte(file[1]), 0o600))
		names = append(names, file[0])
	}
	return names
}

func convert(t *testing.T, options CallcenterOptions, paths ...string) (config.File, string) {
	t.Helper()
	result, err := Callcenter(paths, options)
	require.NoError(t, err)
	for _, note := range result.Notes {
		require.Contains(t, string(result.YAML), "# "+note+"\n")
	}
	file, err := config.Parse("imported", result.YAML)
	require.NoError(t, err)
	return file, strings.Join(result.Notes, "\n")
}

func convertXML(t *testing.T, xml string) (config.File, string) {
	t.Helper()
	return convert(t, CallcenterOptions{}, save(t, "cc.xml", xml)...)
}

func TestASiteIsCarriedOverWhateverTheOrderOfItsFiles(t *testing.T) {
	const refunds, orders = "refunds@pbx.example", "orders@pbx.example"
	want := routing.Config{
		Queues: []routing.Queue{{
			Name: refunds, Skills: routing.Skills{refunds: 1}, Strategy: routing.RingProgressively, RingStep: 7 * time.Second,
			RingTimeout: 25 * time.Second, RetryDelay: 2 * time.Second, MaxWait: 10 * time.Minute, Resume: 90 * time.Second,
			Music: "local_stream://moh", Record: "/calls/{date}/{caller}.{uuid}.wav", CountMenuTime: true,
			Announce: routing.Announcement{Every: 45 * time.Second, Sounds: []string{"/sounds/pbx.example/busy.wav"}},
			Tiers:    routing.TierRules{Wait: 30 * time.Second, Multiply: true},
			Overflow: []routing.Overflow{{On: routing.OnNoAgents, After: 25 * time.Second}},
		}, {
			Name: orders, Skills: routing.Skills{orders: 1}, Strategy: routing.LongestIdle, RingStep: 10 * time.Second,
			RingTimeout: 25 * time.Second, RetryDelay: 2 * time.Second, MaxWait: 24 * time.Hour,
		}},
		Agents: []routing.Profile{{
			ID: "1002@pbx.example", Endpoint: "user/2002", OnDemand: true, MaxMisses: new(0),
			Skills: routing.Skills{orders: 1}, Tiers: map[string]routing.Tier{orders: {Level: 1, Position: 5}},
			RetryDelays: map[routing.Ring]time.Duration{
				routing.NoAnswer: 4 * time.Second, routing.Busy: shortestRest, routing.Rejected: shortestRest, routing.Unreachable: 5 * time.Second,
			},
		}, {
			ID: "1001@pbx.example", Endpoint: "[leg_timeout=10]user/1001@pbx.example", MaxMisses: new(3), WrapUp: new(10 * time.Second),
			Skills: routing.Skills{refunds: 1}, Tiers: map[string]routing.Tier{refunds: {Level: 2, Position: 3}},
			RetryDelays: map[routing.Ring]time.Duration{
				routing.NoAnswer: shortestRest, routing.Busy: time.Minute, routing.Rejected: 20 * time.Second, routing.Unreachable: 5 * time.Second,
			},
		}},
	}
	for i := range site {
		file, notes := convert(t, CallcenterOptions{}, slices.Concat(site[i:], site[:i])...)
		require.Equal(t, want, file.Config)
		require.Contains(t, notes, "callcenter.conf.xml:4: odbc-dsn is left out")
		require.Contains(t, notes, "callcenter.conf.xml:10: max-wait-time is off")
		require.Contains(t, notes, "callcenter.conf.xml:15: this agent is defined twice, and its row in testdata/lists.txt is used")
		require.Contains(t, notes, "queues/refunds.xml:8: in the names of recordings")
		require.NotContains(t, notes, "secret")
	}
}

func TestAGivenGlobalWinsOverTheFiles(t *testing.T) {
	file, _ := convert(t, CallcenterOptions{Vars: map[string]string{"domain": "other"}}, site...)
	require.Equal(t, []string{"/sounds/other/busy.wav"}, file.Queues[0].Announce.Sounds)
}

func TestAQueuesSettingThatIsNotCarriedOverIsNamedWithItsLine(t *testing.T) {
	for param, note := range map[string]string{
		"strategy=fastest":                           `strategy "fastest" is unknown`,
		"moh-sound=$${hold_music}":                   "moh-sound is left out: it needs a global that is not known; add vars.xml to the files, or give --var hold_music=VALUE",
		"moh-sound=${music}":                         "moh-sound is left out",
		"moh-sound=shell_stream://radio":             "moh-sound is left out",
		"moh-sound=/caf\xe9.wav":                     "moh-sound is left out: it is not readable text",
		"announce-sound=/a.wav":                      "announce-sound is left out",
		"record-template=/r/${sip_call_id}.wav":      "record-template, and with it all recording of this queue, is left out: Holdfast has no placeholder for ${sip_call_id}",
		"record-template=/${strftime(%b)}/a.wav":     "record-template, and with it all recording of this queue, is left out",
		"max-wait-time=5m":                           `max-wait-time "5m" is not a whole number`,
		"max-wait-time=90000":                        "max-wait-time is cut from 90000 to 86400 seconds",
		"tier-rules-apply=ture":                      `tier-rules-apply "ture" is neither true nor false`,
		"time-base-score=call":                       `time-base-score "call"`,
		"agent-no-answer-status=Logged Out":          "agent-no-answer-status is left out",
		"skip-agents-with-external-calls=false":      "skip-agents-with-external-calls is left out",
		"odbc-dsn=calls":                             `"odbc-dsn" is left out: mod_callcenter has no such setting for a queue`,
		"two&#10;lines=would end a comment if shown": `"two\nlines" is left out`,
	} {
		name, value, _ := strings.Cut(param, "=")
		_, notes := convertXML(t, "<queue name=\"q\">\n<!-- a\nb -->\n<param name=\""+name+"\" value=\""+value+"\"/>\n</queue>")
		require.Contains(t, notes, "cc.xml:4: "+note)
	}
}

func TestAContactIsKeptAsFarAsAnEndpointAllows(t *testing.T) {
	for _, c := range []struct{ contact, endpoint, note string }{
		{"{originate_timeout=9,alert_info='q'}[leg_timeout=5]user/1", "[alert_info=q,leg_timeout=5]user/1", ""},
		{"{sip_auth_password=secret,accountcode=${a}}sofia/gateway/g/555", "sofia/gateway/g/555", `"sip_auth_password" is left out`},
		{"[absolute_codec_string='PCMU,PCMA',leg_timeout=5]user/1", "[leg_timeout=5]user/1", `"absolute_codec_string" is left out`},
		{"user/1,[leg_delay_start=5]user/2", "user/1", "only the contact's first leg"},
		{"${sofia_contact(*/1@pbx)}", "user/1@pbx", "sofia_contact becomes user/"},
		{"user/1@$${domain}", "user/1", "domain is not known"},
		{"user/1@$${other}", "", "--var other=VALUE"},
		{"loopback/app=echo", "", "runs an application"},
		{"", "", "it is empty"},
	} {
		file, notes := convertXML(t, `<queue name="q"/><tier agent="a" queue="q"/><agent name="a" type="callback" contact="`+c.contact+`"/>`)
		require.Contains(t, notes, c.note)
		require.NotContains(t, notes, "secret")
		if c.endpoint != "" {
			require.Equal(t, c.endpoint, file.Agents[0].Endpoint)
			continue
		}
		require.Empty(t, file.Agents)
		require.Contains(t, notes, `this tier is left out: agent "a" was not imported`)
	}
}

func TestLevelsAndPositionsFromZeroKeepTheirOrder(t *testing.T) {
	xml := `<queue name="q"/>`
	for i, tier := range []string{`level="0" position="0"`, `level="0"`, `level="500"`} {
		xml += fmt.Sprintf("\n<agent name='%d' type='callback' contact='user/1'/><tier queue='q' agent='%[1]d' %s/>", i, tier)
	}
	file, notes := convertXML(t, xml)
	for i, want := range []routing.Tier{{Level: 1, Position: 1}, {Level: 1, Position: 2}, {Level: 2, Position: 2}} {
		require.Equal(t, want, file.Agents[i].Tiers["q"])
	}
	require.Contains(t, notes, "cc.xml:2,3,4: a level must be from 1 to 100")
}

func TestDirectivesAreObeyedAsOnTheSwitchButRunNothing(t *testing.T) {
	file, notes := convertXML(t, `<!-- <X-PRE-PROCESS cmd="set" data="name = commented"/> -->
<X-PRE-PROCESS cmd="exec" data="touch ran"/>
<X-PRE-PROCESS cmd="include" data="missing/*.xml"/>
<document><section name="dialplan"><queue name="no"/></section><section name="configuration">
<configuration name="fifo.conf"><queues><queue name="no"/></queues></configuration>
<configuration name="callcenter.conf"><queues><queue name="$${name}"/>
<qeue name="misspelt"/></queues></configuration></section></document>`)
	require.Len(t, file.Queues, 1)
	require.Equal(t, "commented", file.Queues[0].Name)
	require.Contains(t, notes, `cc.xml:2: the directive "exec" is not run`)
	require.Contains(t, notes, `cc.xml:3: no file matches the include "missing/*.xml"`)
	require.Contains(t, notes, "cc.xml:7: <qeue> is not read")
	require.NoFileExists(t, "ran")
}

func TestFilesThatCannotBeReadAreRefusedWithTheCause(t *testing.T) {
	big := `<X-PRE-PROCESS cmd="set" data="a=` + strings.Repeat("x", 4000) + `"/>` + "\n"
	for text, cause := range map[string]string{
		`<X-PRE-PROCESS cmd="include" data="*.xml"/>`: "cc.xml:1: includes nest more than 16 deep",
		big + strings.Repeat("$${a}", 10_000):         "cc.xml:2: with their includes and variables, the files are larger than 32 MB",
		"<queues>\n<queue name=\"q\">":                "cc.xml:2: this is not valid XML",
		"<queues/>":                                   "the files define no queue",
		"":                                            "cc.xml is neither XML nor",
		"-ERR no reply":                               "cc.xml is neither XML nor",
		"queue|agent|state|level|position\nq|a|Ready": "cc.xml:2: this row has 3 columns and its header has 5",
	} {
		result, err := Callcenter(save(t, "cc.xml", text), CallcenterOptions{})
		require.ErrorContains(t, err, cause)
		require.Empty(t, result.YAML)
	}
}

func TestListsAloneGiveQueuesWithTheDefaults(t *testing.T) {
	file, notes := convert(t, CallcenterOptions{}, save(t,
		"tiers", "freeswitch@pbx> callcenter_config tier list\r\nqueue|agent|state|level|position\r\nq|a|Ready|1|1\r\n",
		"agents", "name|system|type|contact|status\na|single_box|uuid-standby|(null)|Logged Out\n+OK\n")...)
	require.Equal(t, time.Minute, file.Queues[0].RingTimeout)
	require.Equal(t, "user/a", file.Agents[0].Endpoint)
	for _, note := range []string{"tiers:1: this line is not read", `tiers:3: no file defines queue "q"`, "tiers:3: the list does not end in +OK", "agents:2: a uuid-standby agent"} {
		require.Contains(t, notes, note)
	}
}

func FuzzAnImportGivesAValidConfigurationOrNamesItsInput(f *testing.F) {
	for _, path := range append(site, "testdata/conf/queues/refunds.xml") {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		// An include would read whatever path was made up.
		path := filepath.Join(t.TempDir(), "input")
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(strings.ToLower(text), "include", "inclose")), 0o600))
		if _, err := Callcenter([]string{path}, CallcenterOptions{}); err != nil {
			require.NotContains(t, err.Error(), "the result:")
		}
	})
}
