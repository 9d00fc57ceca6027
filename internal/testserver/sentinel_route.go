package testserver

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
)

// Route returns a URL whose user reaches each server through a proxy, whichever
// of them is the master. Its Sentinels give the proxies' ports for the servers'.
func (s *Sentinel) Route() (url string, proxies []*Proxy) {
	s.t.Helper()
	// Every test port has five digits, so a reply's lengths stay true.
	lines := map[string]string{}
	for _, server := range s.Servers {
		proxy := StartProxy(s.t, server.Addr)
		_, port, _ := strings.Cut(proxy.Addr, ":")
		lines[fmt.Sprintf("%d\r\n", server.port)], proxies = port+"\r\n", append(proxies, proxy)
	}
	var addrs []string
	for _, sentinel := range s.Sentinels {
		listener, err := net.Listen("tcp", FreeAddr(s.t))
		require.NoError(s.t, err)
		s.t.Cleanup(func() { _ = listener.Close() })
		addrs = append(addrs, listener.Addr().String())
		go func() {
			for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
				go translate(client, sentinel.Addr, lines)
			}
		}()
	}
	return "redis+sentinel://" + strings.Join(addrs, ",") + "/" + masterName, proxies
}

// translate joins a client to a server, and replaces whole lines of the replies, until either leaves.
func translate(client net.Conn, target string, lines map[string]string) {
	var requests sync.WaitGroup
	defer requests.Wait()
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	requests.Go(func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	})
	for in, out := bufio.NewReader(server), bufio.NewWriter(client); err == nil; {
		var line string
		line, err = in.ReadString('\n')
		_, _ = out.WriteString(cmp.Or(lines[line], line)) // Flush has the error.
		if err == nil && in.Buffered() == 0 {
			err = out.Flush()
		}
	}
}
