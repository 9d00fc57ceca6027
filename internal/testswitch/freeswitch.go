package testswitch

import (
	"bytes"
	"cmp"
	"crypto/rand"
	_ "embed"
	"fmt"
	"html"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"text/template"

	"github.com/stretchr/testify/require"

	"holdfast/internal/telephony"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch/eslpeer"
)

const (
	// rtpFrom and rtpTo keep audio clear of the servers' ports and of the ephemeral ones.
	rtpFrom, rtpTo = 16384, 29999
	// rtpBlock is one switch's share, enough for 680 legs.
	rtpBlock = 1360
)

var (
	//go:embed freeswitch.xml.tmpl
	configText     string
	configTemplate = template.Must(template.New("freeswitch.xml").Funcs(template.FuncMap{
		"join": strings.Join,
		// The switch expands $${...} before it parses the XML.
		"xml": func(text string) string { return strings.ReplaceAll(html.EscapeString(text), "$", "&#36;") },
	}).Parse(configText))
)

// Extras configure what only the real switch has.
type Extras struct {
	Modules       []string // such as "mod_callcenter"
	Configuration string   // <configuration> elements
	Directory     string   // <user> elements, for the domain 127.0.0.1
	SQL           bool     // keep the core database, which "show channels" needs
}

// FreeSWITCH is a real switch.
type FreeSWITCH struct {
	site     *RealSite
	dir      string
	sip, esl netip.AddrPort
	password string

	mu      sync.Mutex
	process *testserver.Process
}

// StartWith runs another switch. FREESWITCH_LOG sets its log level, and a
// test that fails prints the end of the log.
func (s *RealSite) StartWith(options Options, extras Extras) *FreeSWITCH {
	t := s.t
	t.Helper()
	f := &FreeSWITCH{
		site: s, dir: plainTempDir(t),
		sip:      netip.MustParseAddrPort(testserver.FreeAddr(t)),
		esl:      netip.MustParseAddrPort(testserver.FreeAddr(t)),
		password: cmp.Or(options.Password, rand.Text()),
	}
	args := []string{"-nf", "-nc", "-nonat", "-nonatmap", "-nocal", "-np"}
	if !extras.SQL {
		args = append(args, "-nosql")
	}
	for _, name := range []string{"conf", "log", "db", "run", "temp", "scripts", "htdocs", "storage", "cache", "recordings", "grammar", "certs", "sounds"} {
		require.NoError(t, os.Mkdir(filepath.Join(f.dir, name), 0o700))
		args = append(args, "-"+name, filepath.Join(f.dir, name))
	}
	rtp := claimRTP(t)
	var config bytes.Buffer
	require.NoError(t, configTemplate.Execute(&config, map[string]any{
		"Dialplan": options.Dialplan, "Users": options.Users, "Password": f.password,
		"Modules": extras.Modules, "Configuration": extras.Configuration, "Directory": extras.Directory,
		"SIPPort": f.sip.Port(), "ESLPort": f.esl.Port(), "RTPFrom": rtp, "RTPTo": rtp + rtpBlock - 2,
		"LogLevel": cmp.Or(os.Getenv("FREESWITCH_LOG"), "warning"),
	}))
	require.NoError(t, os.WriteFile(filepath.Join(f.dir, "conf", "freeswitch.xml"), config.Bytes(), 0o600))
	f.process = testserver.NewProcess(t, "FreeSWITCH", s.binary, args...)
	f.process.LogFile = f.LogFile()
	t.Cleanup(f.Kill)
	require.NoError(t, f.Start())
	return f
}

// claimRTP returns the first port of a block that no other test, in any
// process, is using. The claim is a TCP listener on that port, which is out of
// RTP's way and which the kernel releases however the test ends.
func claimRTP(t testing.TB) int {
	t.Helper()
	for port := rtpFrom; port+rtpBlock <= rtpTo; port += rtpBlock {
		if claim, err := net.Listen("tcp4", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			t.Cleanup(func() { _ = claim.Close() })
			return port
		}
	}
	t.Fatal("every block of RTP ports is taken: too many switches are running")
	return 0
}

// SIP is where the switch takes calls, over UDP and TCP.
func (f *FreeSWITCH) SIP() string { return f.sip.String() }

// LogFile is the path of the switch's log.
func (f *FreeSWITCH) LogFile() string { return filepath.Join(f.dir, "log", "freeswitch.log") }

// Recordings is the switch's recordings_dir.
func (f *FreeSWITCH) Recordings() string { return filepath.Join(f.dir, "recordings") }

// ESL implements telephony.Switch.
func (f *FreeSWITCH) ESL() (address, password string) { return f.esl.String(), f.password }

// AddPhone implements telephony.Switch.
func (f *FreeSWITCH) AddPhone(name string) (telephony.Phone, error) { return f.site.AddPhone(name) }

// Dial implements telephony.Switch.
func (f *FreeSWITCH) Dial(from telephony.Party, number string) (telephony.Leg, error) {
	return f.whileUp(func() (telephony.Leg, error) { return f.site.phones.Dial(f.sip, from, number) })
}

// DialAs implements telephony.Switch.
func (f *FreeSWITCH) DialAs(user, number string) (telephony.Leg, error) {
	return f.whileUp(func() (telephony.Leg, error) { return f.site.phones.DialAs(f.sip, user, number) })
}

func (f *FreeSWITCH) whileUp(dial func() (telephony.Leg, error)) (telephony.Leg, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.process.Running() {
		return nil, telephony.ErrDown
	}
	return dial()
}

// Kill implements telephony.Switch.
func (f *FreeSWITCH) Kill() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.process.Kill()
	f.site.phones.Lose(f.sip)
}

// Start implements telephony.Switch. It returns once the switch takes calls,
// or fails the test, so call it from the test's goroutine.
func (f *FreeSWITCH) Start() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.process.Running() {
		f.process.Start()
		f.process.Await("it takes calls", f.ready)
	}
	return nil
}

func (f *FreeSWITCH) ready() error {
	conn, err := eslpeer.Login(f.ESL())
	if err != nil {
		return err
	}
	defer conn.Close()
	reply, err := conn.Command("api eval ${fsctl(ready_check)} ${sofia(status)}")
	if err == nil && (!strings.HasPrefix(reply.Body, "true") || !strings.Contains(reply.Body, "RUNNING")) {
		return fmt.Errorf("FreeSWITCH is not ready: %s", reply.Body)
	}
	return err
}
