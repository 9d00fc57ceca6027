package testswitch

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
)

// A Deployment is a switch as a site would run it, from a copy of deploy/freeswitch.
type Deployment struct {
	Source string            // the path of deploy/freeswitch
	Files  map[string]string // the site's own, by path within the copy
	Env    []string          // FS_ variables, other than the ports
	// Password is FS_ESL_PASSWORD; random if empty.
	Password string
	// Realtime leaves the switch its own default priority, which is real-time where it is allowed that.
	Realtime bool
}

// Deploy runs another switch.
func (s *RealSite) Deploy(d Deployment) *FreeSWITCH {
	t := s.t
	t.Helper()
	f := &FreeSWITCH{site: s, dir: plainTempDir(t), password: cmp.Or(d.Password, rand.Text())}
	f.sip, f.esl = netip.MustParseAddrPort(testserver.FreeAddr(t)), netip.MustParseAddrPort(testserver.FreeAddr(t))
	conf := filepath.Join(f.dir, "conf")
	require.NoError(t, os.CopyFS(conf, os.DirFS(d.Source)))
	for name, text := range d.Files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(conf, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(conf, name), []byte(text), 0o600))
	}

	f.process = testserver.NewProcess(t, "FreeSWITCH "+f.SIP(), s.binary, strings.Fields("-nf -nc -nonat -nosql -nocal")...)
	if !d.Realtime {
		f.process.Args = append(f.process.Args, "-np")
	}
	// The switch creates these folders, by default where it is installed.
	for name := range strings.FieldsSeq("conf log db run temp scripts htdocs storage cache recordings grammar certs sounds") {
		f.process.Args = append(f.process.Args, "-"+name, filepath.Join(f.dir, name))
	}
	require.NoError(t, os.Mkdir(filepath.Dir(f.LogFile()), 0o700))
	f.process.LogFile = f.LogFile()
	// Settings from the test's own environment must not take the switch off loopback.
	rtp := claimRTP(t)
	f.process.Env = append([]string{
		"FS_SIP_IP=127.0.0.1", "FS_ESL_IP=127.0.0.1", "FS_PROXY=" + testserver.FreeAddr(t),
		fmt.Sprint("FS_SIP_PORT=", f.sip.Port()), fmt.Sprint("FS_ESL_PORT=", f.esl.Port()),
		fmt.Sprint("FS_RTP_FROM=", rtp), fmt.Sprint("FS_RTP_TO=", rtp+rtpBlock-2),
		"FS_ESL_PASSWORD=" + f.password, "FS_LOG_LEVEL=" + cmp.Or(os.Getenv("FREESWITCH_LOG"), "warning"),
	}, d.Env...)
	t.Cleanup(f.Kill)
	require.NoError(t, f.Start())
	return f
}
