package api_test

import (
	"context"
	"net"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"holdfast/api"
	"holdfast/api/client"
)

func TestOnlyAStreamsConnectionGivesUpOnASilentClient(t *testing.T) {
	server, conns := httptest.NewUnstartedServer(api.Handler(newSite(t).Options)), make(chan *net.TCPConn, 2)
	server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		conns <- conn.(*net.TCPConn)
		return api.ConnContext(ctx, conn)
	}
	server.Start()
	t.Cleanup(server.Close)
	limit := func() (ms int) {
		require.NoError(t, must((<-conns).SyscallConn()).Control(func(socket uintptr) {
			ms = must(unix.GetsockoptInt(int(socket), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT))
		}))
		return ms
	}
	c := &client.Client{URL: server.URL, Token: admin, HTTP: server.Client()}
	must(c.DeskStream(t.Context(), "a"))
	require.Equal(t, 20_000, limit())
	must(c.Agents(t.Context()))
	require.Zero(t, limit())
}
