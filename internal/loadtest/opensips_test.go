//go:build real

package loadtest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
)

// A proxy is OpenSIPS, set up as docs/opensips.md says.
type proxy struct {
	*testserver.Process
	t    *testing.T
	addr string
}

// newProxy prepares a proxy that takes calls from trunkIP.
func newProxy(t *testing.T) *proxy {
	command := []string{program(t, "opensips")}
	// Only on SIGTERM does OpenSIPS end its workers, so ask for that if the test's process dies.
	if setpriv, err := exec.LookPath("setpriv"); err == nil {
		command = append([]string{setpriv, "--pdeathsig", "TERM"}, command...)
	}
	p := &proxy{testserver.NewProcess(t, "OpenSIPS", command[0], command[1:]...), t, testserver.FreeAddr(t)}
	p.Args = append(p.Args, "-F", "-f", filepath.Join(p.Dir, "opensips.cfg"))
	t.Cleanup(p.stop)
	p.site("init", p.addr)
	p.site("trunk", trunkIP)
	return p
}

func (p *proxy) site(command, value string) string {
	p.t.Helper()
	output, err := exec.Command(deploy("opensips/site"), p.Dir, command, value).CombinedOutput()
	require.NoError(p.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

func (p *proxy) start(switches ...string) {
	for _, address := range switches {
		p.site("switch", address)
	}
	p.Start()
	prober := newPeer(p.t, strangerIP)
	p.Await("it answers", func() error { return prober.probe(p.addr) })
}

func (p *proxy) stop() {
	if p.Running() {
		p.Terminate()
		p.Wait()
	}
}

func (p *proxy) uri(user string) string { return "sip:" + user + "@" + p.addr }

func (p *proxy) invite(from, to string) request {
	return request{method: "INVITE", uri: p.uri(to), user: from}
}

func (p *proxy) registration(user string) request {
	return request{method: "REGISTER", uri: "sip:" + p.addr, user: user, to: "<" + p.uri(user) + ">"}
}

// plugIn adds a user, and returns their registered phone and its password.
func (p *proxy) plugIn(user string, headers ...string) (*peer, string) {
	p.t.Helper()
	phone, password := newPeer(p.t, phoneIP), p.site("phone", user)
	require.Equal(p.t, 200, phone.ask(p.addr, phone.signed(p.addr, p.registration(user).with(headers...), user, password)).status())
	return phone, password
}

// finds waits until the probes have found a switch to be active or inactive.
func (p *proxy) finds(address, status string) {
	p.t.Helper()
	p.Await(address+" is "+status, func() error {
		reports := strings.Split(p.Log(), "switch sip:"+address+" is ")
		if last := reports[len(reports)-1]; len(reports) == 1 || !strings.HasPrefix(last, status) {
			return fmt.Errorf("the log ends %q", last)
		}
		return nil
	})
}
