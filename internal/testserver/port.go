package testserver

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// The ports lie below RTP's, and below those that the kernel gives to outgoing
// connections, one of which could take a killed server's port.
const firstPort, lastPort = 10240, 16383

// FreePort returns a loopback port, free for TCP and UDP. No test in any
// process gets it again until this one ends, even while nothing listens on it.
func FreePort(t testing.TB) int {
	t.Helper()
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("holdfast-test-ports-%d", os.Getuid()))
	require.NoError(t, os.MkdirAll(dir, 0o700))
	for range 1000 {
		port := firstPort + rand.IntN(lastPort-firstPort+1)
		claim := flock.New(filepath.Join(dir, strconv.Itoa(port)))
		claimed, err := claim.TryLock()
		require.NoError(t, err)
		if claimed && unused(port) {
			t.Cleanup(func() { require.NoError(t, claim.Unlock()) })
			return port
		}
		require.NoError(t, claim.Unlock())
	}
	t.Fatal("found no free port")
	return 0
}

// FreeAddr returns FreePort as an address.
func FreeAddr(t testing.TB) string {
	t.Helper()
	return loopback(FreePort(t))
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func unused(port int) bool {
	tcp, err := net.Listen("tcp", loopback(port))
	if err != nil {
		return false
	}
	udp, err := net.ListenPacket("udp", loopback(port))
	if err == nil {
		err = udp.Close()
	}
	return errors.Join(err, tcp.Close()) == nil
}

func listening(addr string) error {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return err
	}
	return conn.Close()
}
