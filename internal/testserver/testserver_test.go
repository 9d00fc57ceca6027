package testserver

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// With ECHO_ADDR set, the test binary is the server under test.
func TestMain(m *testing.M) {
	if addr := os.Getenv("ECHO_ADDR"); addr != "" {
		os.Exit(echo(addr))
	}
	goleak.VerifyTestMain(m)
}

const terminated = 7

func echo(addr string) int {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	fmt.Println("started")
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return 1
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				_, _ = io.Copy(conn, conn)
				_ = conn.Close()
			}()
		}
	}()
	<-signals
	return terminated
}

func startEcho(t *testing.T) (*Process, string) {
	self, err := os.Executable()
	require.NoError(t, err)
	addr := FreeAddr(t)
	p := NewProcess(t, "echo", self)
	p.Env = []string{"ECHO_ADDR=" + addr}
	p.Start()
	p.Await("it listens", func() error { return listening(addr) })
	return p, addr
}

func dial(t *testing.T, addr string) net.Conn {
	conn, err := net.Dial("tcp", addr)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// ping sends a byte, and waits for one.
func ping(conn net.Conn, wait time.Duration) error {
	if err := conn.SetDeadline(time.Now().Add(wait)); err != nil {
		return err
	}
	if _, err := conn.Write([]byte{1}); err != nil {
		return err
	}
	_, err := conn.Read(make([]byte, 1))
	return err
}

func TestAProcessCanBeFrozenKilledRestartedAndTerminated(t *testing.T) {
	p, addr := startEcho(t)
	conn := dial(t, addr)
	p.Freeze()
	require.Eventually(t, func() bool { return os.IsTimeout(ping(conn, 50*time.Millisecond)) }, patience, time.Millisecond)
	p.Thaw()
	require.NoError(t, ping(conn, patience))

	p.Kill()
	require.Equal(t, -1, p.Wait())
	require.Error(t, listening(addr))

	p.Start()
	p.Await("it listens again", func() error { return listening(addr) })
	p.Terminate()
	require.Equal(t, terminated, p.Wait())
	require.Equal(t, 2, strings.Count(p.Log(), "started"))
}

func TestAProcessEndsWithItsTest(t *testing.T) {
	var p *Process
	t.Run("start", func(t *testing.T) { p, _ = startEcho(t) })
	require.False(t, p.Running())
}

func TestAProxySlowsStallsCutsAndRecovers(t *testing.T) {
	_, addr := startEcho(t)
	proxy := StartProxy(t, addr)
	conn := dial(t, proxy.Addr)

	proxy.Slow(30 * time.Millisecond)
	start := time.Now()
	require.NoError(t, ping(conn, patience))
	require.GreaterOrEqual(t, time.Since(start), 60*time.Millisecond)

	proxy.Stall()
	require.ErrorIs(t, ping(conn, 150*time.Millisecond), os.ErrDeadlineExceeded)
	proxy.Restore()
	require.NoError(t, ping(conn, patience))

	idle := dial(t, proxy.Addr)
	require.NoError(t, ping(idle, patience))
	proxy.Cut()
	require.Error(t, ping(idle, patience))
	require.ErrorIs(t, listening(proxy.Addr), syscall.ECONNREFUSED)
	proxy.Restore()
	require.NoError(t, ping(dial(t, proxy.Addr), patience))
}

func TestAPortIsHandedOutOnceEvenWhileNothingListens(t *testing.T) {
	seen := map[int]bool{}
	for range 200 { // enough for chance alone to repeat one
		port := FreePort(t)
		require.False(t, seen[port])
		require.Less(t, port, 16384)
		seen[port] = true
	}
}
