//go:build real

package deploy

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/api/client"
	"holdfast/internal/telephony"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch/sipphone"
	"holdfast/routing"
)

// startTopology runs every service but Prometheus, whose targets are names that only Docker resolves.
// PostgreSQL is a test's own, since its image does more than run a command.
func startTopology(t *testing.T) map[string]standIn {
	tool(t, "opensips")
	tool(t, "redis-server")
	services, err := composeConfig(t, composeVariables)
	require.NoError(t, err)
	delete(services, "prometheus")
	delete(services, "postgres")
	services["api"].Environment["HOLDFAST_DATABASE"] = testserver.StartPostgres(t).URL
	volumes, running := t.TempDir(), map[string]standIn{}
	for name, s := range services {
		one := newStandIn(t, name, s, volumes)
		switch {
		case name == "kafka":
			one.becomeKafka(t, s.Environment)
		case strings.HasPrefix(name, "switch"): // It would create these where it is installed.
			for folder := range strings.FieldsSeq("temp scripts htdocs storage cache recordings grammar certs sounds") {
				one.Args = append(one.Args, "-"+folder, one.Dir)
			}
		}
		running[name] = one
	}
	running["dialplan"].Start()
	require.Zero(t, running["dialplan"].Wait())
	proxy := running["opensips"]
	t.Cleanup(func() { // Its children outlive a kill.
		if proxy.Running() {
			proxy.Terminate()
			proxy.Wait()
		}
	})
	for name, one := range running {
		if name != "dialplan" {
			one.Start()
		}
	}
	return running
}

func TestTheComposeCommandLinesCarryACall(t *testing.T) {
	running := startTopology(t)
	awaitHealth := func() {
		t.Helper()
		running["api"].Await("doctor is content", func() error {
			doctor := exec.Command(testcluster.Binary(t), "doctor")
			doctor.Env = append(os.Environ(), running["api"].Env...)
			output, _ := doctor.CombinedOutput() // The summary says more than the status.
			// Only the first call creates the events' topic.
			if text := string(output); strings.Count(text, "to mend") > strings.Count(text, "holdfast.events: the topic does not exist") || !strings.Contains(text, "0 failures") {
				return fmt.Errorf("it says:\n%s", text)
			}
			return nil
		})
	}
	awaitHealth()
	running["redis-2"].Await("it has a copy", func() error { return logged(running["redis-2"], "sync: Finished with success") })
	for _, name := range []string{"sentinel-1", "sentinel-2", "sentinel-3"} { // They look for replicas every 10 s.
		running[name].Await("it knows the replica", func() error { return logged(running[name], "+slave") })
	}

	// The first master must come back as a replica, whatever its command line says.
	running["redis-1"].Kill()
	running["redis-2"].Await("it is promoted", func() error { return logged(running["redis-2"], "MASTER MODE enabled") })
	running["redis-2"].Kill()
	running["redis-2"].Start()
	running["redis-1"].Start()
	running["redis-1"].Await("it follows", func() error { return logged(running["redis-1"], "Connecting to MASTER "+composeNet+".72") })
	awaitHealth()

	proxy := running["opensips"]
	proxy.Terminate()
	proxy.Wait()
	succeed(t, proxy.local("/proxy/site"), proxy.local("/site"), "trunk", "127.0.0.1")
	proxy.Start()
	phones, err := sipphone.NewNetwork()
	require.NoError(t, err)
	t.Cleanup(phones.Close)
	phone, err := phones.AddPhone("1001")
	require.NoError(t, err)
	api := &client.Client{URL: "http://" + composeNet + ".60:8080", Token: testcluster.Token}
	testserver.Until(t, "the agent is ready", func() error {
		if _, err = api.PutAgent(t.Context(), routing.Profile{ID: "agent-1001", Endpoint: phone.Endpoint()}); err == nil {
			_, err = api.SetState(t.Context(), "agent-1001", routing.Ready, "")
		}
		return err
	})
	_, err = phones.Dial(netip.MustParseAddrPort(composeNet+".10:5060"), telephony.Party{Number: "100"}, "5000")
	require.NoError(t, err)
	testserver.Until(t, "the agent talks", func() error {
		select {
		case leg := <-phone.Incoming():
			require.NoError(t, leg.Answer())
		default:
		}
		agent, err := api.Agent(t.Context(), "agent-1001")
		if err == nil && agent.Activity != "talking" {
			err = fmt.Errorf("the agent is %s", agent.Activity)
		}
		return err
	})
	testserver.Until(t, "history has the call", func() error {
		contacts, err := api.History(t.Context(), "100")
		if err == nil && len(contacts) != 1 {
			err = fmt.Errorf("it has %+v", contacts)
		}
		return err
	})
}

func logged(s standIn, text string) error {
	if !strings.Contains(s.Log(), text) {
		return fmt.Errorf("its log does not say %q", text)
	}
	return nil
}
