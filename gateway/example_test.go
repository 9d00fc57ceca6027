package gateway

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
)

func TestTheDocumentedBridgeWorks(t *testing.T) {
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Skip("python3 is not installed")
	}
	page, err := os.ReadFile("../docs/gateways.md")
	require.NoError(t, err)
	example := regexp.MustCompile("(?s)```python\n(# bridge.py.*?)```").FindSubmatch(page)
	require.NotNil(t, example)

	address := testserver.FreeAddr(t)
	_, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	s := newSite(t, (&bridge{url: "http://" + address}).gateway("app", "support"))
	s.sender(loopback...)
	cmd := exec.CommandContext(t.Context(), python, "-u", "-c", string(example[1]))
	cmd.Env, cmd.Stderr = []string{"GATEWAY=" + s.b.url + "app", "SECRET=" + secret, "PORT=" + port, "PYTHONUTF8=1"}, t.Output()
	keyboard, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test has killed it.
	screen := bufio.NewScanner(output)
	shows := func(want string) {
		require.True(t, screen.Scan())
		require.Equal(t, want, screen.Text())
	}

	_, err = io.WriteString(keyboard, "我的包裹在哪里？\n")
	require.NoError(t, err)
	shows("(waiting)")
	id := s.only().Channel
	require.Equal(t, []string{"我的包裹在哪里？"}, s.transcript(id))
	s.reply(id, "明天送达。")
	shows("agent: 明天送达。")
}
