//go:build real

package parity

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testcluster"
	"holdfast/internal/testswitch"
)

// A seat is an agent of one queue.
type seat struct {
	name            string
	level, position int
}

// staff is every queue's, in the order of logging in. The alphabet gives another order, so it cannot pass for a strategy.
var staff = []seat{{"C", 1, 1}, {"A", 1, 2}, {"D", 1, 3}, {"B", 2, 1}}

// A trial is a queue with its own agents, a script, and the rings that each system must give.
type trial struct {
	name string
	// params are the queue's, as "name=value name=value", and attributes are the XML of each agent's.
	params, attributes string
	// own replaces attributes for some agents.
	own map[string]string
	// prefix goes before each agent's contact.
	prefix string
	// shared has each system told of the other's calls, as docs/migration.md says.
	shared bool
	script func(*floor)
	// rings lists the phones in the order rung. Letters together ring together, and "-" is a silence.
	rings string
	// ours replaces rings where Holdfast differs on purpose.
	ours string
}

func (tr trial) queue() string            { return tr.name + "@parity" }
func (tr trial) agent(name string) string { return name + "." + tr.name + "@parity" }

// dialplan enters both systems as docs/migration.md says.
const dialplan = `
<extension name="theirs"><condition field="destination_number" expression="^mod_callcenter\.(.+)$">
  <action application="answer"/>
  <action application="callcenter" data="$1@parity"/>
</condition></extension>
<extension name="ours"><condition field="destination_number" expression="^Holdfast\.(.+)$">
  <action application="set" data="holdfast_queue=$1@parity"/>
  <action application="transfer" data="holdfast XML public"/>
</condition></extension>`

// A site is one switch that runs both systems, with the same phones.
type site struct {
	sw       *testswitch.FreeSWITCH
	holdfast *testcluster.Holdfast
	// conf is the path of callcenter.conf.xml.
	conf string
	// rung yields the rings of each floor, by the number that its callers call from.
	rung map[string]chan ring
}

type ring struct {
	telephony.Leg
	agent string
}

func callerOf(system string, tr trial) string { return system + "." + tr.name }

func newSite(t *testing.T, trials []trial) *site {
	real := testswitch.Real(t)
	s := &site{holdfast: testcluster.New(t, "holdfast"), conf: filepath.Join(t.TempDir(), "callcenter.conf.xml"), rung: map[string]chan ring{}}
	for _, tr := range trials {
		for _, system := range []string{theirs, ours} {
			s.rung[callerOf(system, tr)] = make(chan ring, telephony.Backlog)
		}
	}
	var queues, agents, tiers strings.Builder
	users := map[string][]string{}
	for _, tr := range trials {
		fmt.Fprintf(&queues, `<queue name=%q><param name="moh-sound" value="silence_stream://-1"/>`, tr.queue())
		for _, param := range strings.Fields(tr.params) {
			name, value, _ := strings.Cut(param, "=")
			fmt.Fprintf(&queues, "\n<param name=%q value=%q/>", name, value)
		}
		queues.WriteString("</queue>\n")
		for _, seat := range staff {
			phone, err := real.AddPhone(seat.name + "." + tr.name)
			require.NoError(t, err)
			s.watch(t, phone, seat.name)
			contact := tr.prefix + phone.Endpoint()
			if user := seat.name + "." + tr.name; tr.shared {
				users[user] = []string{"{execute_on_answer='callcenter_track " + tr.agent(seat.name) + "'}" + phone.Endpoint()}
				contact = "[holdfast_track=" + tr.agent(seat.name) + "]user/" + user
			}
			fmt.Fprintf(&agents, "<agent name=%q type=\"callback\" contact=%q %s/>\n", tr.agent(seat.name), contact, cmp.Or(tr.own[seat.name], tr.attributes))
			fmt.Fprintf(&tiers, "<tier agent=%q queue=%q level=\"%d\" position=\"%d\"/>\n", tr.agent(seat.name), tr.queue(), seat.level, seat.position)
		}
	}
	conf := fmt.Sprintf(`<configuration name="callcenter.conf">
<queues>%s</queues><agents>%s</agents><tiers>%s</tiers></configuration>`, &queues, &agents, &tiers)
	require.NoError(t, os.WriteFile(s.conf, []byte(conf), 0o600))

	s.sw = real.StartWith(
		testswitch.Options{Users: users, Dialplan: dialplan + testcluster.Dialplan(t, `^5000$`, []string{s.holdfast.ESL})},
		testswitch.Extras{Modules: []string{"mod_callcenter"}, Configuration: conf})
	if dialCallcenter(t, s).api("module_exists mod_callcenter") != "true" {
		t.Skip("this FreeSWITCH has no mod_callcenter")
	}
	s.holdfast.WithConfig(imported(t, s.conf))
	s.holdfast.WithSwitches(s.sw).Start()
	return s
}

// watch passes each of a phone's rings to the floor whose caller it shows.
func (s *site) watch(t *testing.T, phone telephony.Phone, agent string) {
	var watching sync.WaitGroup
	t.Cleanup(watching.Wait)
	watching.Go(func() {
		for {
			select {
			case leg := <-phone.Incoming():
				select {
				case s.rung[leg.Caller().Number] <- ring{leg, agent}:
				default:
					t.Errorf("%s has a ring from %q that no script can take", phone.Endpoint(), leg.Caller().Number)
				}
			case <-t.Context().Done():
				return
			}
		}
	})
}

// imported returns what "holdfast import callcenter" prints.
func imported(t *testing.T, paths ...string) string {
	var notes bytes.Buffer
	cmd := exec.Command(testcluster.Binary(t), append([]string{"import", "callcenter"}, paths...)...)
	cmd.Stderr = &notes
	yaml, err := cmd.Output()
	require.NoError(t, err, "%s", &notes)
	return string(yaml)
}

// play runs every trial on both systems. The scripts mostly wait, so all run at once, whatever -parallel says.
func play(t *testing.T, trials []trial) {
	s := newSite(t, trials)
	var running sync.WaitGroup
	for _, tr := range trials {
		for _, system := range []string{theirs, ours} {
			running.Go(func() {
				t.Run(tr.name+"/"+system, func(t *testing.T) { newFloor(t, s, tr, system).run() })
			})
		}
	}
	running.Wait()
}
