package main

import (
	"bufio"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/esl"
	"holdfast/internal/simswitch"
	"holdfast/internal/telephony"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
)

func printed(t *testing.T, plan esl.Dialplan) string {
	var text strings.Builder
	require.NoError(t, plan.Write(&text))
	return text.String()
}

func switchFlag(sw telephony.Switch) string {
	address, password := sw.ESL()
	return "--switch=esl://:" + password + "@" + address
}

func tellSwitch(t *testing.T, sw telephony.Switch, command string) {
	require.NotContains(t, testswitch.Ask(t, sw, command), "-ERR")
}

// scripted is a server that greets each peer, and gives the replies in turn, each after an empty line.
func scripted(t *testing.T, greeting string, replies ...string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var serving sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	serving.Go(func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			_, _ = socket.Write([]byte(greeting))
			for lines, left := bufio.NewScanner(socket), replies; len(left) > 0 && lines.Scan(); {
				if lines.Text() == "" {
					_, _ = socket.Write([]byte(left[0]))
					left = left[1:]
				}
			}
			_ = socket.Close()
		}
	})
	return listener.Addr().String()
}

func withSounds(sounds ...string) string {
	yaml := "queues:\n"
	for i, sound := range sounds {
		yaml += fmt.Sprintf("  - {name: q%d, music: %q}\n", i, sound)
	}
	return yaml
}

func TestDoctorPassesAHealthySiteAndLeavesNoCall(t *testing.T) {
	testswitch.Each(t, func(t *testing.T, site testswitch.Site) {
		sound := site.Sound(500, time.Second)
		yaml := withSounds(sound, "tone_stream://%(100,0,400)") + "numbers:\n  - {number: '5000', queue: q0}\n" +
			"  - {number: '+15550100', menu: {prompt: " + sound + ", options: {'1': q1}}}\n"
		node := testcluster.New(t, "node")
		node.Start()
		plan := printed(t, esl.Dialplan{Nodes: []string{node.ESL}, Numbers: `^(?P<n>5000|\+1555\d{4})$|^a&'b$`, Fallback: "9000", OutageLimit: time.Minute})
		first, second := site.Start(testswitch.Options{Dialplan: plan, Password: doctorSecret}), site.Start(testswitch.Options{Dialplan: plan})
		c := runDoctor(t, yaml, switchFlag(first), switchFlag(second)).passes().
			says(passed, "found 2 of 2 sounds").says(passed, "match 2 configured numbers").says(passed, "node "+node.ESL)
		require.Contains(t, c.out, "0 failures and 0 warnings in 14 checks")
		t.Log("\n" + c.out)
		node.AwaitMetric("holdfast_calls", 0)
		require.Zero(t, node.Metric("holdfast_calls_ended_total"))
	})
}

func TestDoctorFindsEachFaultOfADialplan(t *testing.T) {
	node := scripted(t, "connect\r\n\r\n")
	plan := func(tenant, context, numbers string) string {
		return printed(t, esl.Dialplan{Nodes: []string{node}, Numbers: numbers, Tenant: tenant, Context: context})
	}
	const demo = `<extension name="ivr_demo"><condition field="destination_number" expression="^6000$"><action application="answer"/></condition></extension>`
	dialplan := demo + plan("narrow", "", "^5001$") + plan("astray", "default", "^5000$") + plan("late", "", "^6000$") +
		strings.Replace(plan("partial", "", "^5000$"), `name="holdfast_partial-fallback"`, `name="other"`, 1) +
		strings.Replace(plan("edited", "", "^7000$"), "socket_resume=true", "socket_resume=false", 1)
	testswitch.Each(t, func(t *testing.T, site testswitch.Site) {
		sw := switchFlag(site.Start(testswitch.Options{Dialplan: dialplan}))
		run := func(tenant, number string) checkUp {
			return runDoctor(t, strings.Replace(doctorConfig, "5000", number, 1), sw, "--tenant", tenant)
		}
		run("default", "5000").says(failed, "no extensions for tenant default", "reloadxml")
		run("narrow", "5000").says(failed, "do not match", "5000", "widen --numbers")
		run("astray", "5000").says(failed, `printed for context "default"`, "--context public")
		run("partial", "5000").says(failed, "incomplete")
		run("late", "6000").passes().says(warned, `"ivr_demo" takes 6000`)
		run("edited", "7000").passes().says(warned, "were edited")
	})
}

func TestDoctorTriesEachNodeInTheDialplan(t *testing.T) {
	t.Parallel()
	choosy, frozen := testcluster.New(t, "choosy", "--esl-allow", "127.0.0.2"), testcluster.New(t, "frozen")
	choosy.Start()
	frozen.Start()
	frozen.Freeze()
	down, stranger := testserver.FreeAddr(t), scripted(t, "220 ready\r\n")
	plan := printed(t, esl.Dialplan{Nodes: []string{choosy.ESL, frozen.ESL, down, stranger}, Numbers: "^5000$"})
	runDoctor(t, doctorConfig, switchFlag(testswitch.Simulated(t).Start(testswitch.Options{Dialplan: plan}))).
		says(warned, choosy.ESL, "--esl-allow").says(failed, frozen.ESL, "says nothing").says(failed, down, "refused").says(failed, stranger, "not a node")
}

func TestDoctorFindsMissingSoundsModulesAndPasswords(t *testing.T) {
	testswitch.Each(t, func(t *testing.T, site testswitch.Site) {
		sound := site.Sound(500, time.Second)
		absent := filepath.Join(filepath.Dir(sound), "absent.wav")
		sw := site.Start(testswitch.Options{})
		runDoctor(t, withSounds(absent, "local_stream://moh", "file_string://"+sound+"!"+absent, "https://u:"+doctorSecret+"@127.0.0.1/a.wav",
			"{key="+doctorSecret+"}"+absent, "{timeout=1000}"+sound, strings.TrimSuffix(sound, ".wav"), sound+"@@800"), switchFlag(sw)).
			says(failed, "queue q0", "no file "+absent).says(failed, "queue q1", "stream").says(failed, "queue q2", absent).
			says(skipped, "queue q3").says(failed, "queue q4").says(passed, "found 3 of 8")

		tellSwitch(t, sw, "unload mod_tone_stream")
		tellSwitch(t, sw, "unload mod_sndfile")
		runDoctor(t, withSounds(sound), switchFlag(sw)).says(failed, "load mod_tone_stream").says(failed, "queue q0", "load mod_sndfile")

		address, _ := sw.ESL()
		runDoctor(t, doctorConfig, "--switch=esl://:"+doctorSecret+"@"+address).says(failed, "refused the password", "event_socket.conf.xml")
	})
}

func TestDoctorFindsSoundsUnderTheirRates(t *testing.T) {
	sw, err := simswitch.New(simswitch.Options{Sounds: map[string]simswitch.Sound{"local_stream://moh/8000": {}, "/ivr/16000/menu.wav": {}}})
	require.NoError(t, err)
	t.Cleanup(sw.Kill)
	runDoctor(t, withSounds("local_stream://moh", "/ivr/menu.wav", "local_stream://mo"), switchFlag(sw)).
		says(passed, "found 2 of 3").says(failed, `no stream "mo"`)
}

func TestDoctorExplainsASwitchThatWillNotCooperate(t *testing.T) {
	const hello, accepted = "Content-Type: auth/request\n\n", "Content-Type: command/reply\nReply-Text: +OK accepted\n\n"
	body := func(text string) string {
		return fmt.Sprintf("Content-Type: api/response\nContent-Length: %d\n\n%s", len(text), text)
	}
	run := func(greeting string, replies ...string) checkUp {
		return runDoctor(t, doctorConfig, "--switch=esl://:"+doctorSecret+"@"+scripted(t, greeting, replies...))
	}
	yes := body("true")
	run("Content-Type: text/rude-rejection\n\n").says(failed, "does not allow this host", "reloadacl")
	run(hello, accepted, body("-ERR module_exists Command not found!\n")).says(failed, "load mod_commands")
	run(hello, accepted, yes, yes, yes, yes, body("<API execute Permission Denied>"), body("can't find anything\n")).
		says(failed, "API expansion is off").says(warned, "dialplan goes unchecked")
	run(hello, accepted, yes, yes, yes, yes, body("on"), "Content-Type: api/response\nContent-Length: 2000000\n\n").passes().says(warned, "over 1 MB")
	require.NotContains(t, run(hello, accepted, yes, yes).says(failed, "stopped answering").out, "not loaded")
}
