package testswitch_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testswitch"
	"holdfast/internal/testswitch/eslpeer"
)

// plainLoop is the least dialplan that reconnects: it has no timers to cancel.
func plainLoop(n *nodes) string {
	return `<extension name="loop"><condition field="destination_number" expression="^5">
		<action application="set" data="socket_resume=true"/>
		<action application="socket" data="` + n.addresses[0] + ` async full"/>
		<action application="transfer" data="5000"/>
	</condition></extension>`
}

// bench is a switch with one caller, whom a scripted node has taken.
type bench struct {
	*socket
	sw     telephony.Switch
	nodes  *nodes
	caller telephony.Leg
}

func newBench(t *testing.T, site testswitch.Site, options testswitch.Options) *bench {
	b := &bench{nodes: listen(t, 1)}
	options.Dialplan = plainLoop(b.nodes)
	b.sw = site.Start(options)
	b.redial()
	return b
}

func (b *bench) redial() {
	b.caller = dial(b.nodes.t, b.sw, "5000")
	b.socket = b.nodes.accept().take()
}

func TestCommandsGiveTheSameAnswers(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		prompt := site.Sound(900, time.Second)
		b := newBench(t, site, testswitch.Options{})
		const gone = "-ERR No such channel!\n"
		for _, step := range [][2]string{
			{"echo a  b", "a  b"},
			{"eval ${echo()}", "-ERR no reply\n"},
			{"unheard_of", "-ERR unheard_of Command not found!\n"},
			{`eval ${unheard_of(x)}|${unset}|$x|\${echo(y)}|${echo(f(x))}|${echo a b}`, "||$x|${echo(y)}|f(x)|a b"},
			{"eval ${cond(a == a ? y : n)}${cond(a != a ? y : n)}${cond(a == b ? y : )}${cond(2 < 10 ? y : n)}", "yny"},
			{"cond '' == a ? y : n", "n"},
			{"eval ${cond( == a ? y : n)}", "-ERR"},
			{"cond 2 == ab ? y : n", "y"},
			{"cond a == a ? http://x : n", "http"},
			{"eval ${cond(${uuid_getvar(none x)} == a ? y : n)}", "-ERR"},
			{"eval ${url_decode(a+b%20%24%7Becho(x)%7D%2541)}", "a+b ${echo(x)}%41"},
			{"uuid_getvar <U> destination_number", "5000"},
			{"uuid_getvar <U> current_application", "answer"},
			{"uuid_getvar <U> x", "_undef_"},
			{"uuid_setvar <U> x a b 'c'", "+OK\n"},
			{"uuid_getvar <U> X", "a b c"},
			{`uuid_setvar_multi <U> x=;y=1=2 3;z=a\;b;w=${x}`, "+OK\n"},
			{"eval ${uuid_getvar(<U> x)}|${uuid_getvar(<U> y)}|${uuid_getvar(<U> z)}|${uuid_getvar(<U> w)}", "_undef_|1=2 3|a;b|_undef_"},
			{"eval ${uuid_setvar(<U> y)}${uuid_getvar(<U> y)}", "+OK\n_undef_"},
			{"eval ${uuid_exists(<U>)} ${uuid_exists(none)}", "true false"},
			{"eval ${uuid_getvar(none x)}${uuid_setvar(none x y)}${uuid_kill(none)}", gone + gone + gone},
			{"eval ${uuid_break(none all)}${uuid_transfer(none 5000)}", gone + gone},
			{"uuid_setvar_multi none x=y", gone + "-USAGE: <uuid> <var>=<value>;<var>=<value>...\n"},
			{"uuid_bridge none <U>", "-ERR Invalid uuid\n"},
			{"hupall USER_BUSY x y", "+OK hangup all channels matching [x]=[y] with cause: USER_BUSY\n"},
			{"sched_del nobody", "+OK Deleted: 0\n"},
			{"eval ${file_exists(" + prompt + ")} ${file_exists(/missing.wav)}", "true false"},
			{"hupall USER_BUSY x", "+OK hangup all channels with cause USER_BUSY\n"},
			{"uuid_exists <U>", "false"},
		} {
			require.Equal(t, step[1], b.api(step[0]), step[0])
		}
		require.Contains(t, b.api("xml_locate dialplan"), `application="socket" data="`+b.nodes.addresses[0]+` async full"`)
		require.Equal(t, "-ERR command not found", b.send("unheard_of").Get("Reply-Text"))
	})
}

func TestPipelinedCommandsAreAnsweredInOrder(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{})
		require.NoError(t, b.Write("api echo 1\r\n\r\nfilter delete Job-UUID 2\r\n\r\napi echo 3\n\n"))
		for _, want := range []string{"1", "+OK filter deleted. [Job-UUID][2]", "3"} {
			reply, err := b.Take(eslpeer.Frame.IsReply)
			require.NoError(t, err)
			require.Equal(t, want, reply.Get("Reply-Text")+reply.Body)
		}
	})
}

func TestAScheduledCommandRunsUnlessDeleted(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{})
		b.api("eval ${sched_api(+2 early uuid_kill <U> USER_BUSY)}${sched_api(+2 early uuid_kill <U> USER_BUSY)}")
		require.Equal(t, "+OK Deleted: 2\n", b.api("sched_del early"))
		require.Contains(t, b.api("sched_api +3 late uuid_kill <U> CALL_REJECTED"), "+OK Added: ")
		require.Equal(t, "CALL_REJECTED", b.await("Event-Name", "CHANNEL_HANGUP").Get("Hangup-Cause"))
	})
}

func TestPlaybackReportsHowItEnded(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		prompt := site.Sound(900, 500*time.Millisecond)
		b := newBench(t, site, testswitch.Options{})
		fenced := func(owner string) string {
			return "${url_decode(${cond(${holdfast_owner} == " + owner + " ? " + encode(prompt) + " : )})}"
		}
		started, id := time.Now(), b.execute("playback", fenced(token))
		testswitch.HearsTone(t, b.caller, 900)
		require.Equal(t, "FILE PLAYED", b.completed(id))
		require.Greater(t, time.Since(started), 400*time.Millisecond)
		testswitch.Hears(t, b.caller, telephony.Audio.Silent)

		require.Equal(t, "PLAYBACK ERROR", b.completed(b.execute("playback", fenced("node-b"))))
		require.Equal(t, "FILE NOT FOUND", b.completed(b.execute("playback", "/missing.wav")))
		require.Equal(t, "FILE NOT FOUND", b.completed(b.execute("playback", "local_stream://moh")))
		require.Equal(t, "FILE PLAYED", b.completed(b.execute("playback", "tone_stream://%(40,40,500);loops=2")))
		b.api("uuid_setvar <U> holdfast_owner")
		require.Equal(t, "FILE NOT FOUND", b.completed(b.execute("playback", fenced(token))))
	})
}

func TestBreakAllAlsoDropsWhatIsQueued(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{})
		b.api("uuid_break <U> all")
		playing, queued := b.execute("playback", music), b.execute("playback", music)
		testswitch.HearsTone(t, b.caller, musicHz)
		b.api("uuid_break <U> all")
		require.Equal(t, "FILE PLAYED", b.completed(playing))
		b.completed(b.execute("answer", ""))
		for _, frame := range b.Unread() {
			require.NotEqual(t, queued, frame.Get("Application-UUID"))
		}
	})
}

func TestOnlyStarStopsAPlayback(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{})
		id := b.execute("playback", music)
		for _, digit := range []byte("1#*") {
			testswitch.HearsTone(t, b.caller, musicHz)
			require.NoError(t, b.caller.Press(digit))
			b.await("Event-Name", "DTMF", "DTMF-Digit", string(digit))
		}
		require.Equal(t, "FILE PLAYED", b.completed(id))
	})
}

func TestASocketEndsWithTheCallUnlessItLingers(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{})
		b.caller.Hangup()
		b.await("Content-Type", "text/disconnect-notice", "Content-Disposition", "linger")
		b.await("Event-Name", "CHANNEL_HANGUP", "Hangup-Cause", "NORMAL_CLEARING")
		b.await("Event-Name", "CHANNEL_EXECUTE_COMPLETE", "Application", "socket")
		require.Equal(t, "false", b.api("uuid_exists <U>"))

		caller, s := dial(t, b.sw, "5000"), b.nodes.accept()
		s.send("connect")
		caller.Hangup()
		s.await("Content-Type", "text/disconnect-notice", "Content-Disposition", "disconnect")
	})
}

func TestDeletingTheLastFilterLetsEveryCallIn(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{})
		first := b.socket
		b.redial()
		b.completed(b.execute("answer", ""))
		first.completed(first.execute("answer", ""))
		for _, frame := range first.Unread() {
			require.Equal(t, first.uuid, frame.Get("Unique-ID"))
		}
		first.send("filter delete Unique-ID <U>")
		first.completed(b.execute("answer", ""))
	})
}

func TestATransferSupersedesTheSocket(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{})
		playing, queued := b.execute("playback", music), b.execute("playback", music)
		testswitch.HearsTone(t, b.caller, musicHz)
		b.api("uuid_transfer <U> 5001")
		require.Equal(t, "PLAYBACK ERROR", b.completed(playing))
		require.Equal(t, "PLAYBACK ERROR", b.completed(queued))
		b.await("Event-Name", "CHANNEL_EXECUTE_COMPLETE", "Application", "socket")
		require.Equal(t, "5001", b.nodes.accept().connect().call.Get("Caller-Destination-Number"))

		b.execute("playback", music)
		testswitch.HearsTone(t, b.caller, musicHz)
	})
}

func TestWithoutResumeTheMusicOutlivesTheSocket(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{})
		b.api("uuid_setvar <U> socket_resume false")
		b.execute("playback", music)
		testswitch.HearsTone(t, b.caller, musicHz)
		b.Close()
		staysUp(t, b.caller)
		require.Empty(t, b.nodes.sockets)
		login(t, b.sw).api("uuid_break " + b.uuid)
		require.Equal(t, b.uuid, b.nodes.accept().connect().uuid)
	})
}

func TestACrashLosesCallsAndARestartHasANewIdentity(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{Password: `p&<"'$${x} é%41`})
		address, _ := b.sw.ESL()
		_, err := eslpeer.Login(address, "wrong")
		require.ErrorContains(t, err, "-ERR invalid")
		before := login(t, b.sw).api("global_getvar core_uuid")

		b.sw.Kill()
		require.Equal(t, telephony.Lost, testswitch.Ends(t, b.caller).By)
		_, err = b.Await("Event-Name", "CHANNEL_HANGUP")
		require.Error(t, err)
		_, err = b.sw.Dial(jane, "5000")
		require.ErrorIs(t, err, telephony.ErrDown)

		require.NoError(t, b.sw.Start())
		b.redial()
		require.NotEqual(t, before, login(t, b.sw).api("global_getvar core_uuid"))
	})
}

func TestCallerIdentitiesArriveAsTheSwitchMangledThem(t *testing.T) {
	parallel(t, func(t *testing.T, site testswitch.Site) {
		b := newBench(t, site, testswitch.Options{})
		for sent, want := range map[string]telephony.Party{
			"张三 José, O'Neil}": {Number: "张三 José, O'Neil}", Name: "张三 José, O'Neil}"},
			"+1 555":           {Number: "+1 555", Name: "+1 555"},
			"${echo(x)}":       {Number: "%{echo(x)}", Name: "%{echo(x)}"},
			`Jo "X" \`:         {Number: "X", Name: `Jo \"X\" \\`},
			"50%41;x":          {Number: "50A", Name: "50A;x"},
			"":                 {Name: "unknown"},
		} {
			_, err := b.sw.Dial(telephony.Party{Number: sent, Name: sent}, "5000")
			require.NoError(t, err)
			call := b.nodes.accept().connect().call
			require.Equal(t, want, telephony.Party{Number: call.Get("Caller-Caller-ID-Number"), Name: call.Get("Caller-Caller-ID-Name")})
		}
		b.api("uuid_setvar <U> x " + strings.Repeat("%41%4g+é,/", 2))
		require.Equal(t, strings.Repeat("%41%254g%2B%C3%A9,/", 2), b.send("connect").Headers["variable_x"])
	})
}
