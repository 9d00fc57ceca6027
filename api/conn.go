package api

import (
	"context"
	"crypto/tls"
	"net"
	"time"
)

// deadAfter is how long a stream's client may acknowledge nothing. A laptop that has gone to sleep closes no
// connection, and the kernel would go on trying for a quarter of an hour, while its agent counted as present.
const deadAfter = 20 * time.Second

type connKey struct{}

// ConnContext is for the http.Server's field of that name. It lets a stream notice that its client has vanished.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	if secure, is := conn.(*tls.Conn); is {
		conn = secure.NetConn()
	}
	return context.WithValue(ctx, connKey{}, conn)
}

// expectAcks has the request's connection fail once what is written to it has gone unacknowledged for deadAfter.
func expectAcks(ctx context.Context) {
	if conn, is := ctx.Value(connKey{}).(*net.TCPConn); is {
		if raw, err := conn.SyscallConn(); err == nil {
			_ = raw.Control(limitSilence) // If the connection has gone, the first write says so.
		}
	}
}
